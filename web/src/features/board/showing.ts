// Going to a board or to one of its tasks, and away again.
import { showScreen } from "../../state/device";
import { hideBoard, uncoverPanes, usePanels } from "../../state/panels";
import { focusSelected, goTo, useView } from "../../state/view";
import { setOpened, useBoard } from "./state";
import { machineOf } from "./waiting";

/** Shows a room's board, in a workspace that it can belong to, with a task open or with none. */
export function showBoard(room: string, task?: number) {
  const view = useView.getState();
  if (view.device) {
    showScreen({ board: room, task });
    return;
  }
  const found = view.rooms.find(({ name }) => name === room);
  if (!found) return;
  const onItsMachine = [view.workspace, ...view.workspaces.map(({ workspace }) => workspace)].find(
    (id) => id !== undefined && machineOf(id) === machineOf(found.room),
  );
  const workspace = found.workspace ?? onItsMachine;
  if (workspace === undefined) return;
  useBoard.setState(({ chosen }) => ({ chosen: { ...chosen, [workspace]: room } }));
  setOpened(room, task);
  usePanels.setState({ board: true });
  uncoverPanes();
  if (workspace === view.workspace) focusSelected();
  else goTo({ workspace });
}

export function leaveBoard() {
  hideBoard();
  focusSelected();
}

export function toggleBoard() {
  usePanels.setState(({ board }) => ({ board: !board }));
  uncoverPanes();
  focusSelected();
}
