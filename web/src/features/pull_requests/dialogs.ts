// Opening the dialog of this feature, whose code comes when it is first needed.
import { openDialog } from "../../state/dialog";
import { gitOf, useView } from "../../state/view";
import { lazyComponent } from "../../ui/lazyComponent";

const PullDialog = lazyComponent("The pull request", async () => (await import("./PullDialog")).PullDialog);

export function openPull(workspace: number, path: string) {
  const worktree = gitOf(useView.getState(), workspace)?.places.find((one) => one.path === path)?.worktree;
  if (worktree) openDialog(PullDialog, { workspace, worktree });
}
