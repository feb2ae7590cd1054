// Finding a worktree's pull request and its push in the host's state.
import { IDS_PER_MACHINE } from "../../api/machine";
import type { SubmissionView, Topics } from "../../api/types";

const machineOf = (workspace: number) => Math.floor(workspace / IDS_PER_MACHINE);

/** Workspaces of one repository share its worktrees, and another machine may have the same path. */
const isAt = (workspace: number, path: string) => (one: { workspace: number; path: string | null }) =>
  one.path === path && machineOf(one.workspace) === machineOf(workspace);

export const pullAt = (view: Pick<Topics, "pulls">, workspace: number, path: string) =>
  view.pulls.find(isAt(workspace, path));

export const submissionAt = (view: Pick<Topics, "submissions">, workspace: number, path: string) =>
  view.submissions.find(isAt(workspace, path));

/** Returns the worktree that a pane works in, with the workspace that lists it. */
export function worktreeOfPane(view: Pick<Topics, "git">, pane: number) {
  for (const { workspace, places } of view.git) {
    const worktree = places.find(({ panes }) => panes.includes(pane))?.worktree;
    if (worktree) return { workspace, worktree };
  }
  return undefined;
}

export function pullOfPane(view: Pick<Topics, "git" | "pulls">, pane: number) {
  const found = view.pulls.length > 0 && worktreeOfPane(view, pane);
  return found ? pullAt(view, found.workspace, found.worktree.path) : undefined;
}

export const isUnderWay = (submission: SubmissionView | undefined) => submission?.needs_you === false;
