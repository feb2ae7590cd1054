import { Flag, Import, Play, Plus, SquareKanban } from "lucide-react";
import type { Action } from "../../actions/action";
import type { Feature } from "../../app/feature";
import { usePanels } from "../../state/panels";
import type { View } from "../../state/view";
import { openImport, openNewTask, openRace, openRun } from "./dialogs/open";
import { showBoard, toggleBoard } from "./showing";
import { shownRoom } from "./state";

function boardActions(view: View): Action[] {
  const room = shownRoom(view);
  if (!room) return [];
  const onBoard = (open: (room: string) => void) => () => {
    showBoard(room);
    open(room);
  };
  const toggleTitle = usePanels.getState().board ? "Hide the board" : "Show the board";
  return [
    { id: "toggle-board", title: toggleTitle, icon: SquareKanban, run: toggleBoard },
    { title: "New task…", icon: Plus, detail: room, run: () => openNewTask(room) },
    { title: "Import tasks…", icon: Import, detail: room, run: onBoard(openImport) },
    { title: "Run the board…", icon: Play, detail: room, run: onBoard(openRun) },
    { title: "Start a race…", icon: Flag, detail: room, run: onBoard(openRace) },
  ];
}

/** The board, which takes a room's tasks from a backlog to the base. The workbench shows it in place of the panes. */
export const board: Feature = {
  actions: [{ order: 300, heading: "Board", list: boardActions }],
};
