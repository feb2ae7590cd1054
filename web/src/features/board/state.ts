// What the board is showing. Each browser tab remembers its own.
import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import { usePanels } from "../../state/panels";
import { useView, type View } from "../../state/view";

interface Shown {
  /** The room that was chosen in each workspace. A workspace with none shows its main room. */
  chosen: Record<number, string>;
  /** The card that has the keyboard in each room. */
  selected: Record<string, number | undefined>;
  /** The task that is open in each room, in place of the columns. */
  opened: Record<string, number | undefined>;
}

export const useBoard = create(
  persist((): Shown => ({ chosen: {}, selected: {}, opened: {} }), {
    name: "covey.board",
    storage: createJSONStorage(() => sessionStorage),
  }),
);

/** Returns the name of the room whose board the current workspace shows. */
export function shownRoom(view: View, { chosen }: Pick<Shown, "chosen"> = useBoard.getState()) {
  const wanted = view.rooms.find(({ name }) => name === chosen[view.workspace ?? 0]);
  return (wanted ?? view.rooms.find(({ workspace }) => workspace === view.workspace))?.name;
}

/** Returns the name of the room whose board is on the screen, if one is. */
export function useRoomOnBoard() {
  const isOpen = usePanels(({ board }) => board);
  const chosen = useBoard(({ chosen }) => chosen);
  return useView((view) => (isOpen && !view.device ? shownRoom(view, { chosen }) : undefined));
}

/** Returns what is under way in a room. One that has had no run or race may have no entry. */
export const boardOf = (view: Pick<View, "boards">, room: string | undefined) =>
  view.boards.find((board) => board.room === room);

/** Returns the workspace in which a room's tasks are done. A room that belongs to none uses the current one. */
export const workspaceFor = (view: View, room: string) =>
  view.rooms.find(({ name }) => name === room)?.workspace ?? view.workspace;

export function selectTask(room: string, task: number | undefined) {
  useBoard.setState(({ selected }) => ({ selected: { ...selected, [room]: task } }));
}

export function setOpened(room: string, task: number | undefined) {
  useBoard.setState(({ opened }) => ({ opened: { ...opened, [room]: task } }));
  if (task !== undefined) selectTask(room, task);
}
