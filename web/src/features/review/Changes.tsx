// The changes in a working tree, and the choice of how to compare and lay them out.
import { useMemo } from "react";
import type { Workplace } from "../../api/types";
import { counted } from "../../state/format";
import { Button } from "../../ui/Button";
import { Problem, Segments } from "../../ui/form";
import { useNarrow } from "../../ui/hooks";
import { Counts } from "./Counts";
import { FileChange } from "./FileChange";
import { SyntaxStyle } from "./highlight";
import { Note, NoteEditor } from "./Notes";
import { SendBar } from "./SendBar";
import { keyOf, useDrafts, useGitOptions } from "./state";
import { useDiff } from "./useDiff";

export function DiffOptions({ rangeOption }: { rangeOption: "range" | "pullRange" }) {
  const { [rangeOption]: range, layout } = useGitOptions();
  return (
    <div className="git-options">
      <Segments
        label="Compare"
        options={["uncommitted", "against base"]}
        value={range}
        onChange={(range) => useGitOptions.setState({ [rangeOption]: range })}
      />
      <span className="if-wide">
        <Segments
          label="Layout"
          options={["unified", "side by side"]}
          value={layout}
          onChange={(layout) => useGitOptions.setState({ layout })}
        />
      </span>
    </div>
  );
}

/** The live diff of one working tree, with its notes. */
export function Changes({ workspace, place, against }: { workspace: number; place: Workplace; against?: string }) {
  const worktree = place.worktree?.name;
  const target = useMemo(() => ({ workspace: String(workspace), worktree, against }), [workspace, worktree, against]);
  const { diff, problem, retry } = useDiff(target);
  const layout = useGitOptions(({ layout }) => layout);
  const narrow = useNarrow();
  const split = layout === "side by side" && !narrow;
  const drafted = useDrafts((drafts) => (drafts[keyOf(target)]?.id ? undefined : drafts[keyOf(target)]?.path));
  const paths = new Set(diff?.files.map(({ path }) => path));
  const apart = diff?.notes.filter(({ path }) => !paths.has(path)) ?? [];
  const total = (count: "added" | "removed") => diff?.files.reduce((sum, file) => sum + file[count], 0) ?? 0;
  const whatShows = against ? "Edits" : "Commits show against the base, and edits";

  return (
    <>
      <SyntaxStyle />
      <div className="git-files" data-split={split}>
        {problem && (
          <div className="git-omitted">
            <Problem text={problem} />
            <Button onClick={retry}>Look again</Button>
          </div>
        )}
        {!diff && !problem && <p className="git-omitted muted if-it-lasts">Asking git…</p>}
        {diff && (
          <>
            <p className="git-omitted muted" role="status">
              {diff.files.length > 0
                ? `${counted(diff.files.length + diff.more_files, "file")} changed since ${diff.against}`
                : `Nothing has changed since ${diff.against}. ${whatShows} show here as they are saved.`}
              <Counts added={total("added")} removed={total("removed")} />
            </p>
            {/* A reviewer's comment would be missed below a long diff. */}
            {apart.map((note) => note.url && <Note key={note.id} target={target} note={note} lineHidden />)}
            {diff.files.map((file) => (
              <FileChange
                key={file.path}
                target={target}
                top={diff.path}
                file={file}
                notes={diff.notes}
                split={split}
              />
            ))}
            {diff.more_files > 0 && (
              <p className="git-omitted muted">{counted(diff.more_files, "more file")} not shown</p>
            )}
            {apart.map((note) => !note.url && <Note key={note.id} target={target} note={note} lineHidden />)}
            {drafted && !paths.has(drafted) && <NoteEditor target={target} />}
          </>
        )}
      </div>
      {diff && <SendBar target={target} place={place} notes={diff.notes} />}
    </>
  );
}
