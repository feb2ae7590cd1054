// Names and numbers as the person reads them.
import type { PaneView, TabView } from "../api/types";

export const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

const COMPACT = new Intl.NumberFormat("en", { notation: "compact" });

export const compact = (count: number) => COMPACT.format(count);

const LISTED = 5;

export const firstFew = (names: string[]) =>
  names.slice(0, LISTED).join(", ") + (names.length > LISTED ? ` and ${names.length - LISTED} more` : "");

export const fileName = (path: string) => path.slice(path.lastIndexOf("/") + 1);

// All but the tab, and the joiners that emoji and some scripts need.
const HIDDEN = /(?![\t\u200c\u200d])[\p{Cc}\p{Cf}]/gu;
const numberOf = (char: string) => (char.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0");

/** Shows the characters that could hide or reorder a line under review, as the host does on a card. */
export const revealHidden = (line: string) => line.replace(HIDDEN, (char) => `⟨U+${numberOf(char)}⟩`);

export const shortPath = (path: string, home: string) =>
  path === home || path.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path;

/** Returns a pane's title, which is its handle. An editor goes by its file's name, unless it was given one. */
export const paneTitle = ({ kind, name, target, handle }: PaneView) =>
  (kind === "editor" && !name && target && fileName(target)) || handle;

export function tabTitle(tab: TabView, panes: PaneView[]) {
  const first = panes.find(({ pane }) => pane === tab.panes[0]);
  return tab.name ?? (first ? paneTitle(first) : "Empty tab");
}

export function duration(seconds: number) {
  if (seconds < 60) return `${Math.max(0, Math.floor(seconds))}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m`;
  return seconds < 86400 ? `${Math.floor(seconds / 3600)}h` : `${Math.floor(seconds / 86400)}d`;
}

export function bytes(size: number) {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(size, 1)) / 3));
  return `${(size / 1000 ** power).toFixed(power > 1 ? 1 : 0)} ${["bytes", "kB", "MB", "GB"][power] ?? ""}`;
}
