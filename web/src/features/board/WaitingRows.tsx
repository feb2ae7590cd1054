import { SquareKanban } from "lucide-react";
import type { BoardView } from "../../api/types";
import { closeDialog } from "../../state/dialog";
import { showBoard } from "./showing";
import { waitingOn, waitingWords } from "./waiting";

/** The sidebar's rows for boards on which something waits for the person. */
export function WaitingRows({ boards }: { boards: BoardView[] }) {
  return boards.map((board) => {
    const waiting = waitingOn(board);
    const status = waiting.stuck.length > 0 ? "failed" : "done";
    function go() {
      closeDialog();
      showBoard(board.room);
    }
    return (
      <li key={board.room}>
        <button type="button" className="sidebar-row pane-row" onClick={go}>
          <SquareKanban data-status={status} />
          <span className="pane-row-line">
            <span className="pane-row-name clip">Board</span>
            <span className="pane-row-place clip muted">{board.room}</span>
          </span>
          <small className="pane-row-detail clip">{waitingWords(waiting)}</small>
        </button>
      </li>
    );
  });
}
