import type { ApprovalView } from "../../api/types";
import { useView } from "../../state/view";
import { Button } from "../../ui/Button";
import { showBoard } from "./showing";
import { isBoardNotice, subjectOf } from "./waiting";

/** The button on one of the board's notices that leads to what it is about. */
export function NoticeLink({ approval }: { approval: ApprovalView }) {
  const boards = useView((view) => (isBoardNotice(approval) ? view.boards : undefined));
  const subject = boards && subjectOf(approval, boards);
  return subject && <Button onClick={() => showBoard(subject.room, subject.task)}>Show on the board</Button>;
}
