import { FileClock } from "lucide-react";
import type { MaybeAction } from "../../actions/action";
import type { PaneView } from "../../api/types";
import type { Feature } from "../../app/feature";
import { openDialog } from "../../state/dialog";
import { lazyComponent } from "../../ui/lazyComponent";

const TurnsDialog = lazyComponent("The turns", async () => (await import("./TurnsDialog")).TurnsDialog);

function turnsAction({ pane, handle, workspace, agent }: PaneView): MaybeAction {
  const run = () => openDialog(TurnsDialog, { pane, handle, workspace });
  return agent !== null && { title: "Turns and undo…", icon: FileClock, run };
}

/** What each turn of an agent changed, and undoing it. */
export const checkpoints: Feature = {
  paneMenu: [{ order: 125, group: "use", list: (pane) => [turnsAction(pane)] }],
};
