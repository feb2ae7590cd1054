// What tools ask of the page.
import type { ShowNotice, ShowPane } from "../api/types";
import { notify, toast } from "../state/notices";
import type { PageCommand } from "../state/session";
import { goTo, goToPane, lookAt, deferWhileTyping, setMaximised, useView } from "../state/view";
import { LINE_EVENT, tellPane } from "../ui/keyboard";
import { act } from "../actions/viewActions";

function showPane({ workspace, tab, pane, line, keyboard }: ShowPane) {
  const before = useView.getState();
  (keyboard ? goTo : lookAt)({ workspace, tab: tab ?? undefined, selected: pane ?? undefined });
  const after = useView.getState();
  // In a maximised tab the pane would take the place of the one being typed in, which would lose the keyboard.
  if (after.tab === before.tab && after.selected !== before.selected) setMaximised(false);
  if (pane && line) tellPane(pane, LINE_EVENT);
}

function showNotice({ text, sender, pane }: ShowNotice) {
  const buttons = pane === null ? [] : [{ label: "Show", run: () => goToPane({ pane }) }];
  if (sender === null) notify(text);
  else toast({ key: `${sender}: ${text}`, tone: "news", title: sender, text, buttons });
}

export function runPageCommand(command: PageCommand) {
  if (command.type === "notice") showNotice(command);
  else if (command.type === "action") deferWhileTyping(() => act(command.action));
  else if (command.keyboard) showPane(command);
  else deferWhileTyping(() => showPane(command));
}
