import "./git.css";
import { useEffect, useState, type ReactNode } from "react";
import { call, errorMessage } from "../../api/http";
import type { WorktreeList, WorktreeResult } from "../../api/types";
import { closeDialog } from "../../state/dialog";
import { showDone } from "../../state/notices";
import { Age } from "../../ui/Age";
import { Button } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { DialogForm } from "../../ui/DialogForm";
import { Field, literalInput, Problem, useRequest } from "../../ui/form";
import { chooseWorkingTree, showInGitPanel } from "./choosing";
import { TrustCards } from "./TrustCards";

/**
 * The dialog that makes a worktree without a pane, adopts one that Covey did not make, or restores a removed one.
 * With `fromPull`, the keyboard starts in the field for a pull request.
 */
export function AddWorktreeDialog({ workspace, fromPull }: { workspace: string; fromPull?: boolean }) {
  const [listed, setListed] = useState<WorktreeList>();
  const [listProblem, setListProblem] = useState<string>();
  const { busy, problem, send } = useRequest();
  useEffect(() => {
    call("worktree list", { workspace, removed: true }).then(setListed, (error: unknown) =>
      setListProblem(errorMessage(error)),
    );
  }, [workspace]);

  function show({ name, path, branch }: WorktreeResult) {
    if (fromPull) showInGitPanel(Number(workspace), path);
    else chooseWorkingTree(Number(workspace), path);
    showDone(`The worktree ${name} is on ${branch ?? "no branch"}.`);
  }
  async function make(filled: (field: string) => string | undefined) {
    const [name, branch, pull] = ["name", "branch", "pull"].map(filled);
    if (branch && pull) throw new Error("Give either a branch or a pull request.");
    show(
      await (pull ? call("pr checkout", { workspace, name, pull }) : call("worktree new", { workspace, name, branch })),
    );
  }
  const bring = (request: () => Promise<WorktreeResult>) => () => {
    if (!busy) send(() => request().then(show).then(closeDialog));
  };

  const removed = listed?.removed ?? [];
  return (
    <Dialog title="Add a worktree" description="Make one without a pane, or bring one in." onClose={closeDialog}>
      <DialogForm button="Make worktree" onSubmit={make}>
        <Field label="Name">
          <input name="name" placeholder="Optional" {...literalInput} />
        </Field>
        <Field label="Existing branch">
          <input name="branch" placeholder="Leave empty for a new branch" {...literalInput} />
        </Field>
        <Field label="Or a pull request">
          <input name="pull" placeholder="Its number or address" autoFocus={fromPull} {...literalInput} />
        </Field>
      </DialogForm>
      {listed && listed.others.length + removed.length > 0 && (
        <ul className="git-spares git-offers" aria-label="Worktrees to bring in" aria-busy={busy}>
          {listed.others.map((path) => (
            <Offer
              key={path}
              name={path.slice(path.lastIndexOf("/") + 1)}
              button="Adopt"
              onClick={bring(() => call("worktree adopt", { workspace, path }))}
            >
              Not made by Covey, in {path}
            </Offer>
          ))}
          {removed.map(({ name, path, saved, removed }) => (
            <Offer
              key={removed}
              name={name}
              button="Restore"
              onClick={bring(() => call("worktree restore", { workspace, name: saved ?? path }))}
            >
              Removed <Age since={removed} /> ago{saved && ", with its uncommitted work saved"}
            </Offer>
          ))}
        </ul>
      )}
      <Problem text={problem ?? listProblem} />
      <TrustCards />
    </Dialog>
  );
}

function Offer(props: { name: string; button: string; onClick: () => void; children: ReactNode }) {
  const { name, button, onClick, children } = props;
  return (
    <li>
      <b className="clip">{name}</b>
      <small className="muted">{children}</small>
      <Button aria-label={`${button} ${name}`} onClick={onClick}>
        {button}
      </Button>
    </li>
  );
}
