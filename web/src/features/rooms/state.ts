// What the Rooms panel is showing.
import { create } from "zustand";
import { persist } from "zustand/middleware";
import type { RoomView } from "../../api/types";
import type { View } from "../../state/view";

/** The id of the side panel. */
export const ROOMS_PANEL = "rooms";

export const SECTIONS = ["Discussion", "Members", "Tasks", "Notes"] as const;
export type Section = (typeof SECTIONS)[number];

interface Rooms {
  /** The room that was chosen in each workspace. A workspace with none shows its main room. */
  chosen: Record<number, number>;
  section: Section;
  /** The words being searched for, while the search is open. */
  search: string | null;
  /** The message at which the discussion is about to open, in place of its end. */
  place?: number;
}

export const useRooms = create(
  persist((): Rooms => ({ chosen: {}, section: "Discussion", search: null }), {
    name: "covey.rooms",
    partialize: ({ chosen, section }) => ({ chosen, section }),
  }),
);

export const roomNamed = (view: Pick<View, "rooms">, name: string | null) =>
  view.rooms.find((room) => room.name === name);

export function shownRoom(view: View, { chosen } = useRooms.getState()): RoomView | undefined {
  const wanted = chosen[view.workspace ?? 0];
  return view.rooms.find(({ room }) => room === wanted) ?? view.rooms.find((one) => one.workspace === view.workspace);
}

export const unreadByOwner = (view: View) => view.rooms.reduce((sum, room) => sum + room.for_owner, 0);
