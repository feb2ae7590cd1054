import { GitBranch } from "lucide-react";
import type { Feature } from "../../app/feature";
import { gitOf } from "../../state/view";
import { lazyComponent } from "../../ui/lazyComponent";
import { ConflictMark } from "./ConflictMark";
import { GIT_PANEL } from "./conflicts";

const GitPanel = lazyComponent("The Git panel", async () => (await import("./GitPanel")).GitPanel);

/** Git worktrees and the Git panel, which also shows the features `review` and `landing`. */
export const worktrees: Feature = {
  sidePanels: [
    {
      order: 20,
      id: GIT_PANEL,
      label: "Git",
      icon: GitBranch,
      action: { id: "toggle-git", title: "Show or hide Git: changes, worktrees and conflicts" },
      width: 600,
      aboutSelectedPane: true,
      count(view) {
        const git = gitOf(view, view.workspace);
        return git ? git.conflicts.length + git.breaks.length : 0;
      },
      component: GitPanel,
    },
  ],
  paneButtons: [{ order: 10, component: ConflictMark }],
};
