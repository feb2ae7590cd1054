// Review notes on the lines of a diff, and the box in which one is written.
import { Pencil, Trash2 } from "lucide-react";
import type { KeyboardEvent } from "react";
import { call } from "../../api/http";
import type { ReviewNote } from "../../api/types";
import { revealHidden } from "../../state/format";
import { attempt } from "../../state/notices";
import { Button, IconButton } from "../../ui/Button";
import { ExternalLink } from "../../ui/ExternalLink";
import { Problem, useRequest } from "../../ui/form";
import { belongsToIme } from "../../ui/platform";
import { keyOf, setDraft, useDrafts, type DiffTarget } from "./state";

/** A review note. With `lineHidden`, its line is not on show, so the note says which that is. */
export function Note({ target, note, lineHidden }: { target: DiffTarget; note: ReviewNote; lineHidden?: boolean }) {
  const editing = useDrafts((drafts) => drafts[keyOf(target)]?.id === note.id);
  if (editing) return <NoteEditor target={target} />;
  const remove = () => attempt(call("review remove", { ...target, note: String(note.id) }));
  const accept = () => attempt(call("review accept", { ...target, note: String(note.id) }));
  return (
    <div className="git-note" role="note" data-held={note.held || undefined}>
      <div>
        {(lineHidden || note.outdated) && <NotePlace note={note} />}
        <p>{note.url ? note.text.split("\n").map(revealHidden).join("\n") : note.text}</p>
        {(note.author || note.url) && (
          <small className="muted">
            From {note.author || "someone"}
            {note.url && (
              <>
                , <ExternalLink href={note.url}>on the pull request</ExternalLink>
              </>
            )}
            .{" "}
          </small>
        )}
        {note.held && (
          <small className="git-warning">
            Held: its author has no write access, so no agent gets it until you accept it.
          </small>
        )}
        {note.queued && <small className="muted">Queued for the agent</small>}
      </div>
      {note.held && <Button onClick={accept}>Accept</Button>}
      {!note.url && <IconButton icon={Pencil} label="Edit note" onClick={() => setDraft(target, note)} />}
      <IconButton icon={Trash2} label="Remove note" onClick={remove} />
    </div>
  );
}

function NotePlace({ note: { path, line, code, outdated } }: { note: ReviewNote }) {
  if (!path) return null;
  return (
    <small className="muted">
      {revealHidden(path)}
      {line > 0 && `:${line}`}
      {outdated && (code ? " has changed. It was" : " may have changed.")} <code>{code}</code>
    </small>
  );
}

export function NoteEditor({ target }: { target: DiffTarget }) {
  const draft = useDrafts((drafts) => drafts[keyOf(target)]);
  const { busy, problem, send } = useRequest();
  if (!draft) return null;
  const { id, path, line, side, blob, text } = draft;

  function leave() {
    const place = CSS.escape(`${path}:${side}:${line}`);
    document.querySelector<HTMLElement>(`.git-panel [data-place="${place}"]`)?.focus();
    setDraft(target);
  }
  function save() {
    if (busy || !text.trim()) return;
    send(async () => {
      if (id) await call("review edit", { ...target, note: String(id), text });
      else await call("review add", { ...target, note: `${path}:${line}`, old: side === "old", blob, text });
      // The person may have begun another note meanwhile.
      const now = useDrafts.getState()[keyOf(target)];
      if (now && now.id === id && now.path === path && now.side === side && now.line === line) leave();
    });
  }
  function onKeyDown(event: KeyboardEvent) {
    const saves = event.key === "Enter" && (event.ctrlKey || event.metaKey);
    if (belongsToIme(event.nativeEvent) || !(saves || event.key === "Escape")) return;
    event.preventDefault();
    if (saves) save();
    else leave();
  }

  return (
    <div className="git-note field" onKeyDown={onKeyDown}>
      <textarea
        autoFocus
        rows={2}
        aria-label={`Note on line ${line} of ${path}`}
        placeholder="What should change here?"
        value={text}
        onChange={(event) => setDraft(target, { ...draft, text: event.target.value })}
      />
      <Problem text={problem} />
      <div className="dialog-actions">
        <Button onClick={leave}>Cancel</Button>
        <Button kind="primary" title="Ctrl or ⌘ with Enter" disabled={!text.trim()} aria-busy={busy} onClick={save}>
          Save note
        </Button>
      </div>
    </div>
  );
}
