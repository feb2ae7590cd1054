// A page on a paired device shows one screen at a time. The host enforces its rights; they only decide what is drawn.
import { create } from "zustand";
import type { DeviceView } from "../api/types";

export type Right = DeviceView["rights"][number];

/** The owner's own page may do everything. */
export const may = ({ device }: { device: DeviceView | null }, right: Right) => device?.rights.includes(right) ?? true;

/** Only the person's proxy serves the page this way, so this holds before the host has said anything. */
export const throughProxy = location.protocol === "https:";

/** With neither a pane nor a room, it is the list of them all. */
interface Screen {
  pane?: number;
  terminal?: boolean;
  room?: number;
}

// Screens are entries of the history, so that the system's back gesture works and a reload stays put.
const remembered = () => (history.state ?? {}) as Screen;
export const useScreen = create(remembered);
const recall = () => useScreen.setState(remembered(), true);
addEventListener("popstate", recall);

export function visit(screen: Screen) {
  const { pane, room } = remembered();
  history[pane === undefined && room === undefined ? "pushState" : "replaceState"](screen, "");
  recall();
}
