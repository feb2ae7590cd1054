import { SquareKanban } from "lucide-react";
import { withShortcut } from "../../actions/keymap";
import { usePanels } from "../../state/panels";
import { useView } from "../../state/view";
import { toggleBoard } from "./showing";
import { boardOf, shownRoom, useBoard } from "./state";
import { waitingOn } from "./waiting";

/** The board's place among the tabs, with the count of what waits there for the person. */
export function BoardButton() {
  const isOpen = usePanels(({ board }) => board);
  const chosen = useBoard(({ chosen }) => chosen);
  const waiting = useView((view) => waitingOn(boardOf(view, shownRoom(view, { chosen }))).count);
  return (
    <button
      type="button"
      className="board-button"
      aria-label={waiting > 0 ? `Board, ${waiting} for you` : "Board"}
      aria-pressed={isOpen}
      title={withShortcut("Board", "toggle-board")}
      onClick={toggleBoard}
    >
      <SquareKanban /> <span className="if-wide">Board</span>
      {waiting > 0 && <span className="badge">{waiting}</span>}
    </button>
  );
}
