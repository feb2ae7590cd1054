// Whether a pane is shown as a chat. This and the button are all of the chat that is in the main bundle.
import { MessageSquareText, SquareTerminal } from "lucide-react";
import type { Action } from "../../actions/action";
import { call } from "../../api/http";
import type { PaneView } from "../../api/types";
import { showScreen, useScreen } from "../../state/device";
import { attempt } from "../../state/notices";
import { goToPane, paneById, useView, waitForView, type View } from "../../state/view";

export const showsChat = (view: View, pane: PaneView) => pane.has_transcript && (pane.chat ?? view.settings.app.chat);

export function toggleChat(pane: PaneView) {
  // A device's choice is its own, and changes nothing on the computer.
  if (useView.getState().device) {
    showScreen({ pane: pane.pane, terminal: !useScreen.getState().terminal });
    return;
  }
  const chat = !showsChat(useView.getState(), pane);
  const shown = () => waitForView((view) => paneById(view, pane.pane)?.chat === chat);
  attempt(
    call("chat_show", { pane: pane.pane, chat })
      .then(shown)
      .then(() => goToPane(pane)),
  );
}

/** Returns the action that switches between chat and terminal. A pane with no transcript has none. */
export function chatAction(pane: PaneView): Action | undefined {
  if (!pane.has_transcript) return undefined;
  const run = () => toggleChat(pane);
  return showsChat(useView.getState(), pane)
    ? { id: "toggle-chat", title: "Show the terminal", icon: SquareTerminal, run }
    : { id: "toggle-chat", title: "Show as a chat", icon: MessageSquareText, run };
}
