import "../../review/diff.css";
import { RefreshCw } from "lucide-react";
import { useMemo } from "react";
import type { AttemptView } from "../../../api/types";
import { counted, firstFew, revealHidden } from "../../../state/format";
import { IconButton } from "../../../ui/Button";
import { Problem } from "../../../ui/form";
import { Counts } from "../../review/Counts";
import { FileChange } from "../../review/FileChange";
import { SyntaxStyle } from "../../review/highlight";
import { isLive, type AttemptDiff } from "./useAttemptDiff";

/** The files that an attempt has changed. */
export function DiffFiles(props: {
  room: string;
  attempt: AttemptView;
  diff: AttemptDiff;
  split?: boolean;
  takesKeyboard?: true;
}) {
  const { room, attempt, split = false } = props;
  const { answer: diff, problem, exists, askAgain } = props.diff;
  const { task, attempt: id } = attempt;
  const target = useMemo(() => ({ attempt: { room, task, attempt: id } }), [room, task, id]);
  const total = (count: "added" | "removed") => diff?.files.reduce((sum, file) => sum + file[count], 0) ?? 0;
  const nothing = attempt.stage === "working" ? "Nothing has changed yet." : "It has changed nothing.";
  return (
    <div
      className="git-files"
      data-split={split}
      data-keyboard={props.takesKeyboard}
      tabIndex={0}
      role="group"
      aria-label={`Diff of ${attempt.name}`}
    >
      <SyntaxStyle />
      <div className="git-omitted muted">
        <Problem text={problem} />
        {(!exists || diff?.files.length === 0) && nothing}
        {exists && !diff && !problem && <span className="if-it-lasts">Asking git…</span>}
        {!!diff?.files.length &&
          `${counted(diff.files.length + diff.more_files, "file")} changed against ${diff.against}`}
        <Counts added={total("added")} removed={total("removed")} />
        {exists && (isLive(attempt) || problem) && (
          <IconButton icon={RefreshCw} label="Look again" onClick={askAgain} />
        )}
      </div>
      {diff?.files.map((file) => (
        <FileChange key={file.path} target={target} top={diff.path} file={file} notes={diff.notes} split={split} />
      ))}
      {!!diff?.more_files && <p className="git-omitted muted">{counted(diff.more_files, "more file")} not shown</p>}
      {!!diff?.left_out.length && (
        <p className="git-omitted muted">Too large or unreadable to keep: {revealHidden(firstFew(diff.left_out))}</p>
      )}
    </div>
  );
}
