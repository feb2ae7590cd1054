import type { SubmissionView } from "../../api/types";
import { useView } from "../../state/view";
import { ApprovalCard } from "../approvals/ApprovalCard";
import { CommandOutput } from "../worktrees/CommandOutput";

/** What a push is doing, with its check's output, or the card that the dialog would otherwise cover. */
export function Progress({ submission }: { submission: SubmissionView | undefined }) {
  const approval = useView((view) => view.approvals.find(({ id }) => id === submission?.approval));
  const sentence = approval ? "The repository's check waits for your approval." : submission?.sentence;
  return (
    <div className="pull-progress">
      <p role="status">{sentence ?? "Asking the forge…"}</p>
      {submission?.output && <CommandOutput text={submission.output} />}
      {approval && <ApprovalCard approval={approval} inline />}
    </div>
  );
}
