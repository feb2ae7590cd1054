// The top of the Git panel: the working trees, their conflicts, and a set-up that went wrong.
import { Folder, GitBranch, TriangleAlert } from "lucide-react";
import { call } from "../../api/http";
import type { GitView, Workplace, WorktreeView } from "../../api/types";
import { firstFew } from "../../state/format";
import { attempt } from "../../state/notices";
import { Button } from "../../ui/Button";
import { arrowKeys } from "../../ui/keyboard";
import { WithCode } from "../../ui/WithCode";
import { WorktreePull } from "../pull_requests/PullMarks";
import { titleOf } from "../review/state";
import { CommandOutput } from "./CommandOutput";
import { conflictCaveat } from "./conflicts";

const SETUP: Partial<Record<WorktreeView["setup"], string>> = {
  waiting: "set-up needs approval",
  running: "setting up",
  failed: "set-up failed",
  denied: "not set up",
};

export function WorktreeList(props: { git: GitView; current: Workplace; onChoose: (place: Workplace) => void }) {
  const { git, current, onChoose } = props;
  return (
    <ul className="git-places" aria-label="Worktrees" onKeyDown={arrowKeys("ArrowUp", "ArrowDown", "li > button")}>
      {git.places.map((place) => {
        const { worktree, path, branch, agents } = place;
        const state = worktree && (worktree.present ? SETUP[worktree.setup] : "gone from the disk");
        return (
          <li key={path}>
            <button
              type="button"
              title={worktree ? `${path}\nFrom ${worktree.base}, with port ${worktree.port}` : path}
              aria-current={place === current}
              data-keyboard={place === current || undefined}
              onClick={() => onChoose(place)}
            >
              {worktree ? <GitBranch /> : <Folder />}
              <span className="clip">{titleOf(place)}</span>
              <span className="clip muted">{branch}</span>
              {git.conflicts.some(({ paths }) => paths.includes(path)) && (
                <TriangleAlert className="git-warning" role="img" aria-label="Would conflict" />
              )}
              <small className="clip muted">
                {[state, ...agents.map(({ handle }) => handle)].filter(Boolean).join(" · ")}
              </small>
            </button>
            <WorktreePull workspace={git.workspace} path={path} />
          </li>
        );
      })}
    </ul>
  );
}

export function Conflicts({ git }: { git: GitView }) {
  if (git.conflicts.length === 0) return null;
  return (
    <ul className="git-alerts" aria-label="Conflicts">
      {git.conflicts.map((one) => (
        <li key={[...one.worktrees, one.undecided].join()} title={one.files.join("\n")}>
          <TriangleAlert className="git-warning" />
          <span>
            <b>{one.worktrees[0]}</b> and <b>{one.worktrees[1]}</b> would conflict in <code>{firstFew(one.files)}</code>
            {conflictCaveat(one)}
          </span>
        </li>
      ))}
    </ul>
  );
}

export function SetupProblem({ workspace, worktree }: { workspace: number; worktree: WorktreeView }) {
  if (!worktree.trouble) return null;
  const again = () => attempt(call("worktree setup", { workspace: String(workspace), name: worktree.name }));
  return (
    <div className="git-alerts" role="status">
      <p>
        <WithCode text={worktree.trouble} />
      </p>
      {worktree.setup_output && <CommandOutput text={worktree.setup_output} />}
      {["failed", "denied"].includes(worktree.setup) && !worktree.foreign && (
        <Button onClick={again}>Run the set-up again</Button>
      )}
      {worktree.foreign && <Button onClick={again}>Trust this code and run the set-up</Button>}
    </div>
  );
}
