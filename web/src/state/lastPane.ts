// The pane that last had the keyboard, and whether another may take over from it without the person choosing that.
import type { PaneView } from "../api/types";

export interface LastPane extends Pick<PaneView, "pane" | "handle" | "machine"> {
  /** Whether the pane went missing unseen, as in a restart, and the page has not returned to it since. */
  awaited: boolean;
}

const STORAGE_KEY = "covey.last-pane";

export const storedLastPane = () =>
  (JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "null") as LastPane | null) ?? undefined;

export const storeLastPane = (last: LastPane | undefined) =>
  sessionStorage.setItem(STORAGE_KEY, JSON.stringify(last ?? null));

/**
 * Brings `last` up to date with the host's panes.
 * `before` has the panes as they were, and is undefined for the first state of a connection.
 */
export function trackLastPane(last: LastPane, before: PaneView[] | undefined, next: PaneView[]): LastPane {
  const isLast = ({ pane }: PaneView) => pane === last.pane;
  const previous = before?.find(isLast);
  // While a link is down, the state of its machine's panes is unknown.
  const outOfSight = before === undefined || (!!previous?.machine && previous.state === "unknown");
  return outOfSight && !next.some(isLast) ? { ...last, awaited: true } : last;
}

/** Whether `target` may get the keyboard by itself. What is meant for one machine must never be typed on another. */
export const mayTakeOver = (target: PaneView, last: LastPane) => !last.awaited && last.machine === target.machine;
