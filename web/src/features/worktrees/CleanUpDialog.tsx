import "./git.css";
import { useCallback, useEffect, useRef, useState } from "react";
import { call, errorMessage } from "../../api/http";
import type { ListedWorktree } from "../../api/types";
import { bytes, counted, firstFew } from "../../state/format";
import { Age } from "../../ui/Age";
import { Button } from "../../ui/Button";
import { Dialog, DialogActions } from "../../ui/Dialog";
import { Problem, useRequest } from "../../ui/form";
import { WithCode } from "../../ui/WithCode";
import { TrustCards, useTrusted } from "./TrustCards";

/** Forgets the worktrees whose folders are gone, and lists the others with their work. */
async function listWorktrees(workspace: string) {
  const { worktrees } = await call("worktree list", { workspace });
  const said: string[] = [];
  if (worktrees.some(({ present }) => !present)) said.push((await call("worktree prune", { workspace })).done);
  return { said, ...(await call("worktree list", { workspace, work: true })) };
}

interface Props {
  workspace: string;
  /** The path of the one worktree to list. */
  only?: string;
  onClose: () => void;
}

/** The dialog that lists a workspace's worktrees with the work left in them, and removes those that are ticked. */
export function CleanUpDialog({ workspace, only, onClose }: Props) {
  const [listed, setListed] = useState<ListedWorktree[]>();
  const [ticked, setTicked] = useState<string[]>([]);
  const [reports, setReports] = useState<string[]>([]);
  const [listProblem, setListProblem] = useState<string>();
  const { busy, problem, send } = useRequest();
  const trusted = useTrusted(Number(workspace));

  // A slow survey may end after one that began later.
  const listings = useRef(0);
  const refresh = useCallback(
    (tick: boolean) => {
      const mine = ++listings.current;
      return listWorktrees(workspace).then(
        ({ worktrees: all, said }) => {
          const worktrees = all.filter(({ path }) => !only || path === only);
          setReports((before) => [...before, ...said]);
          if (mine !== listings.current) return;
          setListed(worktrees);
          setTicked(worktrees.filter(({ work }) => tick && work?.spare).map(({ path }) => path));
          setListProblem(undefined);
        },
        (error: unknown) => {
          if (mine === listings.current) setListProblem(errorMessage(error));
        },
      );
    },
    [workspace, only],
  );
  useEffect(() => void refresh(true), [refresh, trusted]);

  const chosen = listed?.filter(({ path }) => ticked.includes(path)) ?? [];
  async function remove() {
    const refusals: string[] = [];
    for (const { path, work, panes } of chosen) {
      // The host looks again, and refuses whatever was not shown here.
      const consent = {
        force: !!(work?.uncommitted_count || work?.unfinished),
        close: panes.length > 0,
        named: work?.ignored,
      };
      await call("worktree remove", { workspace, name: path, ...consent }).then(
        ({ done }) => setReports((before) => [...before, done]),
        (error: unknown) => refusals.push(errorMessage(error)),
      );
    }
    await refresh(false);
    if (refusals.length > 0) throw new Error(refusals.join(" "));
  }
  const toggle = (path: string) => (on: boolean) =>
    setTicked([...ticked.filter((other) => other !== path), ...(on ? [path] : [])]);

  const description = "Only those with no work in them are ticked. A branch with unmerged commits is always kept.";
  return (
    <Dialog title="Clean up worktrees" description={description} wide onClose={onClose}>
      {!listed && !listProblem && <p className="muted">Asking git…</p>}
      {listed?.length === 0 && !only && <p className="muted">No worktrees are left.</p>}
      {!!listed?.length && (
        <ul className="git-spares">
          {listed.map((one) => (
            <Row key={one.path} worktree={one} on={ticked.includes(one.path)} onChange={toggle(one.path)} />
          ))}
        </ul>
      )}
      {reports.length > 0 && (
        <div className="git-said" role="status">
          {reports.map((text) => (
            <p key={text}>
              <WithCode text={text} />
            </p>
          ))}
        </div>
      )}
      <Problem text={problem ?? listProblem} />
      <TrustCards />
      {reports.length > 0 && chosen.length === 0 ? (
        <div className="dialog-actions">
          <Button onClick={onClose}>Done</Button>
        </div>
      ) : (
        <DialogActions>
          <Button
            kind="danger"
            disabled={chosen.length === 0}
            aria-busy={busy}
            onClick={busy ? undefined : () => send(remove)}
          >
            Remove {counted(chosen.length, "worktree")}
          </Button>
        </DialogActions>
      )}
    </Dialog>
  );
}

function Row({ worktree, on, onChange }: { worktree: ListedWorktree; on: boolean; onChange: (on: boolean) => void }) {
  const { name, created, panes, work } = worktree;
  const files = work?.uncommitted_count ?? 0;
  return (
    <li>
      <label>
        <input type="checkbox" aria-label={name} checked={on} onChange={(event) => onChange(event.target.checked)} />
        <b className="clip">{name}</b>
        <small className="muted">
          {bytes(work?.size ?? 0)} · <Age since={created} /> old{work?.merged && " · merged"}
        </small>
      </label>
      {work?.problem && <small className="problem">{work.problem}</small>}
      {work && files > 0 && (
        <small className="git-warning" title={work.uncommitted.join("\n")}>
          {counted(files, "uncommitted file")}
          {on && ", to be saved"}: {firstFew(work.uncommitted)}
        </small>
      )}
      {work?.unfinished && <small className="git-warning">In the middle of a {work.unfinished}</small>}
      {!!work?.unmerged && <small className="git-warning">{counted(work.unmerged, "unmerged commit")}</small>}
      {panes.length > 0 && (
        <small className="git-warning">
          {on ? "Will be closed first" : "Still open there"}: {panes.join(", ")}
        </small>
      )}
      {!!work?.ignored.length && (
        <small className="muted git-ignored">Ignored files that would go: {work.ignored.join(", ")}</small>
      )}
    </li>
  );
}
