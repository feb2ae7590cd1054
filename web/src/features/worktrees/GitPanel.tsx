import "../review/diff.css";
import "./git.css";
import { BrushCleaning, GitBranch, GitBranchPlus, GitMerge, Plus, ShieldCheck } from "lucide-react";
import { call } from "../../api/http";
import type { GitView, Workplace, WorkspaceView } from "../../api/types";
import { closeDialog, openDialog } from "../../state/dialog";
import { attempt } from "../../state/notices";
import { gitOf, useView } from "../../state/view";
import { Button, IconButton } from "../../ui/Button";
import { Empty } from "../../ui/Empty";
import { Switch } from "../../ui/form";
import { openFinish } from "../landing/dialogs";
import { LandingPanel } from "../landing/LandingPanel";
import { NewPaneDialog } from "../panes/NewPaneDialog";
import { pullAt } from "../pull_requests/lookup";
import { PullButton, PullPanel } from "../pull_requests/PullPanel";
import { ReviewButton } from "../review/AskForReview";
import { Changes, DiffOptions } from "../review/Changes";
import { useGitOptions } from "../review/state";
import { AddWorktreeDialog } from "./AddWorktreeDialog";
import { chooseWorkingTree } from "./choosing";
import { CleanUpDialog } from "./CleanUpDialog";
import { Conflicts, SetupProblem, WorktreeList } from "./WorktreeList";

/** Returns the working tree to show: the selected pane's, unless another was chosen since that pane was. */
function useWorkingTree(workspace: number, git: GitView | undefined) {
  const pane = useView((view) => view.selected);
  const chosen = useGitOptions(({ chosen }) => chosen[workspace]);
  const places = git?.places ?? [];
  const picked = places.find(({ path }) => path === chosen?.path);
  const selected = places.find(({ panes }) => pane !== undefined && panes.includes(pane));
  const choose = ({ path }: Workplace) => chooseWorkingTree(workspace, path);
  return [(chosen?.pane === pane ? picked : undefined) ?? selected ?? picked ?? places[0], choose] as const;
}

/** The side panel with a repository's working trees, their conflicts and the changes in one of them. */
export function GitPanel({ workspace: { workspace, folder } }: { workspace: WorkspaceView }) {
  const git = useView((view) => gitOf(view, workspace));
  const [place, choose] = useWorkingTree(workspace, git);
  const hasPull = useView((view) => place && pullAt(view, workspace, place.path)?.state === "open");
  const rangeOption = hasPull ? "pullRange" : "range";
  const against = useGitOptions((options) => (options[rangeOption] === "uncommitted" ? undefined : "base"));

  if (!git || !place) {
    return (
      <Empty icon={<GitBranch />} title="No repository">
        <p className="muted" tabIndex={-1} data-keyboard>
          Run <code>git init</code> in {folder} to see its changes here, and to give agents their own worktrees.
        </p>
      </Empty>
    );
  }

  const isolate = (on: boolean) => attempt(call("isolate", { workspace: String(workspace), state: on ? "on" : "off" }));
  const start = () =>
    openDialog(NewPaneDialog, { place: { workspace: String(workspace), cwd: folder, worktree: true } });
  const add = () => openDialog(AddWorktreeDialog, { workspace: String(workspace) });
  const distrust = () => attempt(call("trust", { workspace: String(workspace), state: "off" }));
  const cleanUp = () => openDialog(CleanUpDialog, { workspace: String(workspace), onClose: closeDialog });
  return (
    <div className="git-panel">
      <div className="git-head">
        <h2 className="caption">Git</h2>
        <label title="Give each agent that starts in this workspace its own worktree and branch">
          <Switch label="Isolate new agents" on={git.isolates} onChange={isolate} /> Isolate new agents
        </label>
        {git.trusted && (
          <IconButton icon={ShieldCheck} label="Stop trusting this repository's hooks and filters" onClick={distrust} />
        )}
        <IconButton icon={Plus} label="Start an agent in a new worktree…" onClick={start} />
        <IconButton icon={GitBranchPlus} label="Add, adopt or restore a worktree…" onClick={add} />
        <IconButton
          icon={BrushCleaning}
          label="Clean up worktrees…"
          disabled={!git.places.some(({ worktree }) => worktree)}
          onClick={cleanUp}
        />
      </div>
      <WorktreeList git={git} current={place} onChoose={choose} />
      <Conflicts git={git} />
      <LandingPanel git={git} />
      {place.worktree && <SetupProblem workspace={workspace} worktree={place.worktree} />}
      <PullPanel workspace={workspace} path={place.path} />
      <div className="git-bar">
        <DiffOptions rangeOption={rangeOption} />
        <div className="git-actions">
          <ReviewButton workspace={workspace} place={place} />
          {place.worktree?.present && <PullButton workspace={workspace} path={place.path} />}
          {place.worktree?.present && (
            <Button onClick={() => openFinish(workspace, place.path)}>
              <GitMerge /> Finish…
            </Button>
          )}
        </div>
      </div>
      {place.worktree?.present === false ? (
        <p className="git-omitted muted">Its folder is gone. Cleaning up forgets it, and keeps any unmerged commits.</p>
      ) : (
        <Changes
          key={`${place.path} ${against ?? ""} ${String(git.trusted)}`}
          workspace={workspace}
          place={place}
          against={against}
        />
      )}
    </div>
  );
}
