// What others ask of the view waits for a pause in the person's typing, so that no word is split between two panes.
import { belongsToIme } from "../ui/platform";

const PAUSE_MS = 1500;

let pause: number | undefined;
const waiting: (() => void)[] = [];

function stopTyping() {
  clearTimeout(pause);
  pause = undefined;
  for (const work of waiting.splice(0)) work();
}

export const isTyping = () => pause !== undefined;

/** Runs now, or at the next pause, in the order asked. */
export function afterTyping(work: () => void) {
  if (isTyping()) waiting.push(work);
  else work();
}

function onKeyDown(event: KeyboardEvent) {
  const { target, key, shiftKey } = event;
  // Keys land on the body when the pane that they were meant for has gone.
  if (!(target instanceof Element) || (target !== document.body && !target.closest(".pane-body"))) return;
  if (!isTyping() && ["Shift", "Control", "Alt", "Meta"].includes(key)) return;
  // Enter ends a command or a prompt, and the page command is often its result.
  const finished = key === "Enter" && !shiftKey && !belongsToIme(event) && target.closest(".xterm");
  clearTimeout(pause);
  pause = setTimeout(stopTyping, finished ? 0 : PAUSE_MS);
}

// The app's own shortcuts stop at the window, so they do not count.
document.addEventListener("keydown", onKeyDown, { capture: true });
