// What tools ask of the page.
import type { RunAction, ShowNotice, ShowPane } from "../api/types";
import { explorerPanel } from "../features/editor/feature";
import { stepPane, stepTab, stepToNeedingPane, stepWorkspace } from "../features/layout/stepping";
import { showProblem, toast } from "../state/notices";
import { toggleSide } from "../state/panels";
import type { PageCommand } from "../state/session";
import { deferWhileTyping, goTo, goToPane, isMaximised, lookAt, setMaximised, useView } from "../state/view";
import { LINE_EVENT, sendPaneEvent } from "../ui/keyboard";
import { toggleSidebarOrDrawer } from "./sidebar/actions";

/** The changes of the view that agents can ask for too. None of them moves the keyboard. */
const VIEW_ACTIONS: Record<RunAction["action"], () => void> = {
  "next-needing": stepToNeedingPane,
  "next-pane": () => stepPane(1),
  "previous-pane": () => stepPane(-1),
  "next-tab": () => stepTab(1),
  "previous-tab": () => stepTab(-1),
  "next-workspace": () => stepWorkspace(1),
  "previous-workspace": () => stepWorkspace(-1),
  maximise: () => setMaximised(!isMaximised(useView.getState())),
  "toggle-sidebar": toggleSidebarOrDrawer,
  "toggle-explorer": () => toggleSide(explorerPanel.id),
};

function showPane({ workspace, tab, pane, line, keyboard }: ShowPane) {
  const before = useView.getState();
  (keyboard ? goTo : lookAt)({ workspace, tab: tab ?? undefined, selected: pane ?? undefined });
  const after = useView.getState();
  // In a maximised tab the pane would take the place of the one being typed in, which would lose the keyboard.
  if (after.tab === before.tab && after.selected !== before.selected) setMaximised(false);
  if (pane && line) sendPaneEvent(pane, LINE_EVENT);
}

function showNotice({ text, sender, pane }: ShowNotice) {
  const buttons = pane === null ? [] : [{ label: "Show", run: () => goToPane({ pane }) }];
  if (sender === null) showProblem(text);
  else toast({ key: `${sender}: ${text}`, tone: "news", title: sender, text, buttons });
}

export function runPageCommand(command: PageCommand) {
  if (command.type === "notice") showNotice(command);
  else if (command.type === "action") deferWhileTyping(VIEW_ACTIONS[command.action]);
  else if (command.keyboard) showPane(command);
  else deferWhileTyping(() => showPane(command));
}
