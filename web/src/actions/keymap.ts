// Every shortcut. Terminals need Ctrl and Alt with any key, and browsers take Cmd and most letters with Ctrl+Shift.
// That leaves a few keys with Ctrl+Shift, on Linux and macOS alike. The rest follow a leader, as in tmux.
import { onMac } from "../ui/platform";

/** The keys that run an action when pressed with Ctrl+Shift. */
const DIRECT = {
  palette: "Space",
  leader: "X",
  "next-needing": "L",
  "previous-pane": "[",
  "next-pane": "]",
  "previous-tab": ",",
  "next-tab": ".",
};

/** The keys that run an action when pressed after the leader. */
const AFTER_LEADER = {
  "new-pane": "N",
  "split-right": "R",
  "split-down": "D",
  maximise: "Z",
  "rename-pane": "A",
  "move-pane": "M",
  "close-pane": "W",
  "undo-close": "U",
  "copy-handle": "C",
  "copy-id": "⇧C",
  find: "F",
  "toggle-chat": "I",
  "go-left": "←",
  "go-right": "→",
  "go-up": "↑",
  "go-down": "↓",
  "swap-left": "⇧←",
  "swap-right": "⇧→",
  "swap-up": "⇧↑",
  "swap-down": "⇧↓",
  prompt: "P",
  "prompt-pane": "⇧P",
  interrupt: "⇧I",
  approval: "G",
  history: "H",
  "catch-up": "⇧N",
  usage: "⇧D",
  "toggle-board": "L",
  "toggle-rooms": "⇧R",
  "show-room": "⇧S",
  "move-to-room": "⇧M",
  "leave-room": "⇧U",
  "round-table": "⇧Y",
  exchange: "⇧E",
  "bring-answer": "⇧B",
  "new-tab": "T",
  "rename-tab": "⇧A",
  "tidy-tab": "V",
  "tab-left": "⇧H",
  "tab-right": "⇧L",
  "close-tab": "⇧W",
  "new-workspace": "O",
  "rename-workspace": "⇧O",
  "close-workspace": "⇧Q",
  "previous-workspace": "K",
  "next-workspace": "J",
  "workspace-up": "⇧K",
  "workspace-down": "⇧J",
  "toggle-sidebar": "B",
  "focus-sidebar": "S",
  "toggle-git": "⇧G",
  "toggle-explorer": "E",
  settings: ",",
  theme: "⇧T",
  "larger-text": "=",
  "smaller-text": "-",
};

export type ActionId = keyof typeof DIRECT | keyof typeof AFTER_LEADER;

const BY_CODE: Record<string, string> = {
  Space: "Space",
  BracketLeft: "[",
  BracketRight: "]",
  Comma: ",",
  Period: ".",
  Equal: "=",
  Minus: "-",
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
};

/**
 * Returns a key's name as the tables above spell it. A Latin letter counts as what it types. Any other key counts by
 * its position, so that every layout has it.
 */
export function keyName({ key, code }: KeyboardEvent) {
  return /^[a-z]$/i.test(key) ? key.toUpperCase() : (BY_CODE[code] ?? code.replace(/^(Key|Digit)/, ""));
}

const find = (table: Record<string, string>, name: string) =>
  Object.keys(table).find((id) => table[id] === name) as ActionId | undefined;

export function directAction(event: KeyboardEvent) {
  const { ctrlKey, shiftKey, altKey, metaKey } = event;
  if (onMac && metaKey && !ctrlKey && !shiftKey && !altKey && keyName(event) === "K") return "palette";
  return ctrlKey && shiftKey && !altKey && !metaKey ? find(DIRECT, keyName(event)) : undefined;
}

export const actionAfterLeader = (event: KeyboardEvent) =>
  find(AFTER_LEADER, (event.shiftKey ? "⇧" : "") + keyName(event));

export const keyAfterLeader = (id: ActionId) => (AFTER_LEADER as Partial<Record<ActionId, string>>)[id];

/** The presses that run an action, in order. */
export function shortcutOf(id: ActionId): string[] {
  if (onMac && id === "palette") return ["⌘K"];
  const key = keyAfterLeader(id);
  return key ? [...shortcutOf("leader"), key] : [(onMac ? "⌃⇧" : "Ctrl+Shift+") + DIRECT[id as keyof typeof DIRECT]];
}

/** A label with its shortcut, for a tooltip. */
export const withShortcut = (label: string, id: ActionId) => `${label} (${shortcutOf(id).join(", then ")})`;
