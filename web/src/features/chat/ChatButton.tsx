import { withShortcut } from "../../actions/keymap";
import type { PaneView } from "../../api/types";
import { useView } from "../../state/view";
import { IconButton } from "../../ui/Button";
import { chatAction, showsChat } from "./toggle";

/** The button in a pane's header that switches between chat and terminal. */
export function ChatButton({ pane }: { pane: PaneView }) {
  // The setting can change the answer while the pane stays as it is.
  useView((view) => showsChat(view, pane));
  const action = chatAction(pane);
  if (!action) return null;
  const { icon, title, run } = action;
  return <IconButton icon={icon} label={title} title={withShortcut(title, "toggle-chat")} data-spare onClick={run} />;
}
