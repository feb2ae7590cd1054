import { GitPullRequest, GitPullRequestArrow, RefreshCw } from "lucide-react";
import type { Action } from "../../actions/action";
import type { PaneView, WorktreeView } from "../../api/types";
import type { Feature } from "../../app/feature";
import { openDialog } from "../../state/dialog";
import { counted } from "../../state/format";
import { attempt, showDone } from "../../state/notices";
import { gitOf, useView, type View } from "../../state/view";
import { lazyComponent } from "../../ui/lazyComponent";
import { openPull } from "./dialogs";
import { pullAt, worktreeOfPane } from "./lookup";
import { PanePull } from "./PullMarks";
import { refreshPulls } from "./requests";
import { pushLabel } from "./wording";

const AddWorktreeDialog = lazyComponent(
  "The dialog",
  async () => (await import("../worktrees/AddWorktreeDialog")).AddWorktreeDialog,
);

const pushAction = (view: View, workspace: number, { path }: WorktreeView): Action => ({
  title: pushLabel(pullAt(view, workspace, path)),
  icon: GitPullRequest,
  run: () => openPull(workspace, path),
});

function paneRows({ pane }: PaneView) {
  const view = useView.getState();
  const found = worktreeOfPane(view, pane);
  return [found?.worktree.present && pushAction(view, found.workspace, found.worktree)];
}

async function refresh(workspace: number) {
  const pulls = await refreshPulls(workspace);
  showDone(`This workspace's worktrees have ${counted(pulls.length, "pull request")}.`);
}

function paletteRows(view: View): Action[] {
  const git = gitOf(view, view.workspace);
  if (!git) return [];
  const { workspace, places } = git;
  const isSelected = ({ panes }: { panes: number[] }) => Number(panes.some((pane) => pane === view.selected));
  const pushes = places
    .toSorted((a, b) => isSelected(b) - isSelected(a))
    .flatMap(({ worktree }) => (worktree?.present ? [worktree] : []))
    .map((worktree) => {
      const pull = pullAt(view, workspace, worktree.path);
      const what = pull?.state === "open" ? `Update pull request #${pull.number} from` : "Pull request for";
      return { ...pushAction(view, workspace, worktree), title: `${what} ${worktree.name}…` };
    });
  return [
    ...pushes,
    {
      title: "Check out a pull request…",
      icon: GitPullRequestArrow,
      run: () => openDialog(AddWorktreeDialog, { workspace: String(workspace), fromPull: true }),
    },
    { title: "Refresh pull requests", icon: RefreshCw, run: () => attempt(refresh(workspace)) },
  ];
}

/** Opening pull requests and following them. The Git panel and the sidebar show more of this feature. */
export const pullRequests: Feature = {
  paletteRows: [{ order: 60, heading: "Pull requests", list: paletteRows }],
  paneMenu: [{ order: 90, group: "use", list: paneRows }],
  paneButtons: [{ order: 5, component: PanePull }],
};
