import "./git.css";
import { useCallback, useEffect, useRef, useState } from "react";
import { call, sentenceOf } from "../../api/http";
import type { ListedWorktree } from "../../api/types";
import { bytes, counted, firstFew } from "../../state/format";
import { Age } from "../../ui/Age";
import { Button } from "../../ui/Button";
import { Dialog, DialogActions } from "../../ui/Dialog";
import { Problem, useRequest } from "../../ui/form";
import { TrustCards, useTrusted } from "./TrustCards";

/** `worktree` answers each action in its own way, and all but `list` with a sentence. */
const sentence = (answer: unknown) => (answer as { done: string }).done;

async function survey(workspace: string) {
  const { worktrees } = await call("worktree", { workspace });
  const pruned = worktrees.some(({ present }) => !present) && (await call("worktree", { workspace, action: "prune" }));
  return { said: pruned ? [sentence(pruned)] : [], ...(await call("worktree", { workspace, work: true })) };
}

export function CleanUpDialog({ workspace, onClose }: { workspace: string; onClose: () => void }) {
  const [listed, setListed] = useState<ListedWorktree[]>();
  const [ticked, setTicked] = useState<string[]>([]);
  const [said, setSaid] = useState<string[]>([]);
  const [unlisted, setUnlisted] = useState<string>();
  const { busy, problem, send } = useRequest();
  const trusted = useTrusted(Number(workspace));

  // A slow survey may end after one that began later.
  const surveys = useRef(0);
  const look = useCallback(
    (tick: boolean) => {
      const mine = ++surveys.current;
      return survey(workspace).then(
        ({ worktrees, said }) => {
          setSaid((before) => [...before, ...said]);
          if (mine !== surveys.current) return;
          setListed(worktrees);
          setTicked(worktrees.filter(({ work }) => tick && work?.spare).map(({ path }) => path));
          setUnlisted(undefined);
        },
        (error: unknown) => {
          if (mine === surveys.current) setUnlisted(sentenceOf(error));
        },
      );
    },
    [workspace],
  );
  useEffect(() => void look(true), [look, trusted]);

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
      await call("worktree", { workspace, action: "remove", name: path, ...consent }).then(
        (answer) => setSaid((before) => [...before, sentence(answer)]),
        (error: unknown) => refusals.push(sentenceOf(error)),
      );
    }
    await look(false);
    if (refusals.length > 0) throw new Error(refusals.join(" "));
  }
  const toggle = (path: string) => (on: boolean) =>
    setTicked([...ticked.filter((other) => other !== path), ...(on ? [path] : [])]);

  const description = "Only those with no work in them are ticked. A branch with unmerged commits is always kept.";
  return (
    <Dialog title="Clean up worktrees" description={description} wide onClose={onClose}>
      {!listed && !unlisted && <p className="muted">Asking git…</p>}
      {listed?.length === 0 && <p className="muted">No worktrees are left.</p>}
      {!!listed?.length && (
        <ul className="git-spares">
          {listed.map((one) => (
            <Row key={one.path} worktree={one} on={ticked.includes(one.path)} onChange={toggle(one.path)} />
          ))}
        </ul>
      )}
      {said.length > 0 && (
        <div className="git-said" role="status">
          {said.map((text) => (
            <p key={text}>
              {text.split("`").map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}
            </p>
          ))}
        </div>
      )}
      <Problem text={problem ?? unlisted} />
      <TrustCards />
      {said.length > 0 && chosen.length === 0 ? (
        <div className="dialog-actions">
          <Button onClick={onClose}>Done</Button>
        </div>
      ) : (
        <DialogActions>
          <Button kind="danger" disabled={chosen.length === 0} aria-busy={busy} onClick={() => busy || send(remove)}>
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
          {bytes(work?.size ?? 0)} · <Age since={created} /> old
        </small>
      </label>
      {work?.problem && <small className="problem">{work.problem}</small>}
      {work && files > 0 && (
        <small className="git-warning" title={work.uncommitted.join("\n")}>
          {counted(files, "uncommitted file")}
          {on && ", to be saved under a ref"}: {firstFew(work.uncommitted)}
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
