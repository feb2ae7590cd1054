// A page on a paired device shows one screen at a time. The host enforces its rights; they only decide what is drawn.
import { create } from "zustand";
import type { DeviceView } from "../api/types";

export type Right = DeviceView["rights"][number];

/** Returns whether this page has a right. The owner's own page has them all. */
export const may = ({ device }: { device: DeviceView | null }, right: Right) => device?.rights.includes(right) ?? true;

/** Whether the page came through the person's proxy. This is known before the host has said anything. */
export const throughProxy = location.protocol === "https:";

/** A screen of a paired device. With no pane, room or board, it is the list of them all. */
interface Screen {
  pane?: number;
  terminal?: boolean;
  room?: number;
  /** The name of the room whose board is shown, and the task that is open on it. */
  board?: string;
  task?: number;
}

// Screens are entries of the history, so that the system's back gesture works and a reload stays put.
const storedScreen = () => (history.state ?? {}) as Screen;
export const useScreen = create(storedScreen);
const restoreScreen = () => useScreen.setState(storedScreen(), true);
addEventListener("popstate", restoreScreen);

export function showScreen(screen: Screen) {
  const { pane, room } = storedScreen();
  // From a board, the way back leads through its task and the board itself.
  history[pane === undefined && room === undefined ? "pushState" : "replaceState"](screen, "");
  restoreScreen();
}
