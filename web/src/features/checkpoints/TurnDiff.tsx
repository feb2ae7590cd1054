import "../review/diff.css";
import { useMemo } from "react";
import { counted, firstFew, revealHidden } from "../../state/format";
import { useToolQuery } from "../../state/queries";
import { FileChange } from "../review/FileChange";
import { SyntaxStyle } from "../review/highlight";

/** The diff of one turn. It never changes, so it is asked for once. */
export function TurnDiff({ turn, workspace }: { turn: number; workspace: number }) {
  const target = useMemo(() => ({ workspace: String(workspace), turn }), [workspace, turn]);
  const diff = useToolQuery("diff", target);
  if (!diff) return <p className="muted if-it-lasts">Asking git…</p>;
  return (
    <div className="git-files" tabIndex={0} role="group" aria-label={`Diff of turn ${turn}`}>
      <SyntaxStyle />
      {diff.files.map((file) => (
        <FileChange key={file.path} target={target} top={diff.path} file={file} notes={diff.notes} split={false} />
      ))}
      {diff.more_files > 0 && <p className="git-omitted muted">{counted(diff.more_files, "more file")} not shown</p>}
      {diff.left_out.length > 0 && (
        <p className="git-omitted muted">Too large or unreadable to keep: {revealHidden(firstFew(diff.left_out))}</p>
      )}
    </div>
  );
}
