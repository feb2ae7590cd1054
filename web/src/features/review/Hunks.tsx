import { Fragment, useMemo, type KeyboardEvent, type ReactNode } from "react";
import type { FileDiff, ReviewNote } from "../../api/types";
import { arrowKeys } from "../../ui/keyboard";
import { highlighted, useLanguage } from "./highlight";
import { Note, NoteEditor } from "./Notes";
import { linesOf, pairLines, type Line } from "./rows";
import { keyOf, setDraft, useDrafts, type DiffTarget, type Draft } from "./state";

type LinePosition = Pick<ReviewNote, "side" | "line">;
const SIGNS = { same: " ", removed: "-", added: "+" };
const walk = arrowKeys("ArrowUp", "ArrowDown", ".git-number:is(button)");
const isAt = (line: Line | undefined, spot: LinePosition) => line?.[spot.side] === spot.line;

function onKeyDown(event: KeyboardEvent<HTMLElement>) {
  if (event.target instanceof Element && event.target.matches(".git-number")) walk(event);
}

/** A file's lines with their notes. Notes whose lines are not among them come first. */
export function Hunks(props: { target: DiffTarget; file: FileDiff; notes: ReviewNote[]; split: boolean }) {
  const { target, file, notes, split } = props;
  const language = useLanguage(file.path);
  const hunks = useMemo(
    () =>
      file.hunks.map((hunk) => {
        const lines = linesOf(hunk);
        return { hunk, lines, parts: highlighted(lines, language) };
      }),
    [file.hunks, language],
  );
  // Only the place, so that typing a note does not draw the file again.
  const ofDraft = <T,>(read: (draft: Draft) => T) => {
    return (drafts: Record<string, Draft | undefined>) => {
      const draft = drafts[keyOf(target)];
      return draft?.path === file.path && !draft.id ? read(draft) : undefined;
    };
  };
  const side = useDrafts(ofDraft(({ side }) => side));
  const line = useDrafts(ofDraft(({ line }) => line));
  const writing = side && line ? { side, line } : undefined;
  const isShown = (spot: LinePosition) => hunks.some(({ lines }) => lines.some((one) => isAt(one, spot)));

  function number(one: Line | undefined, side: LinePosition["side"]) {
    const line = one?.[side];
    const takesNotes = line && side === (one.kind === "removed" ? "old" : "new") && file.new_mode !== "160000";
    if (!takesNotes || target.turn || target.attempt)
      return <span className="git-number" data-kind={one?.kind} data-number={line} />;
    const known = notes.find((note) => note.side === side && note.line === line && !note.outdated && !note.url);
    const blob = side === "old" ? file.old_blob : file.new_blob;
    return (
      <button
        type="button"
        className="git-number"
        data-kind={one.kind}
        data-number={line}
        data-place={`${file.path}:${side}:${line}`}
        tabIndex={one === hunks[0]?.lines[0] ? 0 : -1}
        aria-label={`${known ? "Edit the note" : "Add a note"} on ${side === "old" ? "removed " : ""}line ${line}`}
        onClick={() => setDraft(target, known ?? { path: file.path, side, line, blob, text: "" })}
      />
    );
  }

  const code = (one: Line | undefined, parts: Map<Line, ReactNode[]>) => (
    <code data-kind={one?.kind ?? "none"} data-sign={one && SIGNS[one.kind]} data-unended={one?.unended}>
      {one && (parts.get(one) ?? one.text)}
    </code>
  );

  const notesAt = (...lines: (Line | undefined)[]) => (
    <>
      {notes
        .filter((note) => lines.some((one) => isAt(one, note)))
        .map((note) => (
          <Note key={note.id} target={target} note={note} />
        ))}
      {writing && lines.some((one) => isAt(one, writing)) && <NoteEditor target={target} />}
    </>
  );

  return (
    <div className="git-lines" data-split={split} onKeyDown={onKeyDown}>
      {notes.map((note) => !isShown(note) && <Note key={note.id} target={target} note={note} lineHidden />)}
      {writing && !isShown(writing) && <NoteEditor target={target} />}
      {hunks.map(({ hunk, lines, parts }, index) => (
        <Fragment key={index}>
          {(hunk.new > 1 || hunk.old > 1) && <div className="git-gap clip">⋯ {hunk.heading}</div>}
          {(split ? pairLines(lines) : lines.map((one) => [one, one])).map(([left, right], row) => (
            <Fragment key={row}>
              {number(left, "old")}
              {split && code(left, parts)}
              {number(right, "new")}
              {code(right, parts)}
              {notesAt(left, right)}
            </Fragment>
          ))}
        </Fragment>
      ))}
    </div>
  );
}
