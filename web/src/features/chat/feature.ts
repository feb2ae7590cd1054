import { History } from "lucide-react";
import type { MaybeAction } from "../../actions/action";
import type { Feature } from "../../app/feature";
import { openDialog } from "../../state/dialog";
import { currentWorkspace, type View } from "../../state/view";
import { lazyComponent } from "../../ui/lazyComponent";
import { ChatButton } from "./ChatButton";
import { chatAction } from "./toggle";

const HistoryDialog = lazyComponent("The history", async () => (await import("./HistoryDialog")).HistoryDialog);

function historyAction(view: View): MaybeAction[] {
  const workspace = currentWorkspace(view);
  return [
    workspace && {
      id: "history",
      title: "History…",
      icon: History,
      run: () => openDialog(HistoryDialog, { workspace }),
    },
  ];
}

/** Agents' conversations as chats, and the history of earlier ones. */
export const chat: Feature = {
  actions: [{ order: 130, heading: "Agents", list: historyAction }],
  paneMenu: [{ order: 120, group: "use", list: (pane) => [chatAction(pane)] }],
  paneButtons: [{ order: 20, component: ChatButton }],
};
