import type { Terminal } from "@xterm/xterm";
import { keyName } from "../actions/keymap";
import { FIND_EVENT } from "../ui/keyboard";
import { belongsToIme, holdsMod, onMac } from "../ui/platform";
import { copySelection } from "./clipboard";
import { followProtocols } from "./protocols";

/** The letter of Ctrl+Shift+letter, or of Cmd+letter on macOS. Programs cannot tell these from other keys. */
export function commandKey(event: KeyboardEvent) {
  if (!holdsMod(event) || event.altKey || event.shiftKey === onMac) return undefined;
  return keyName(event);
}

function isShiftEnter({ key, shiftKey, ctrlKey, altKey, metaKey }: KeyboardEvent) {
  return key === "Enter" && shiftKey && !ctrlKey && !altKey && !metaKey;
}

/** Takes the terminal's own shortcuts, and Shift+Enter: left alone, xterm.js sends a CR for it, which submits. */
export function handleKeys(terminal: Terminal) {
  const shiftEnter = followProtocols(terminal);

  function actionOf(event: KeyboardEvent) {
    if (isShiftEnter(event)) return () => terminal.input(shiftEnter());
    if (commandKey(event) === "F") return () => terminal.textarea?.dispatchEvent(new CustomEvent(FIND_EVENT));
    if (commandKey(event) === "C" && !onMac) return () => copySelection(terminal);
    return undefined;
  }

  terminal.attachCustomKeyEventHandler((event) => {
    if (belongsToIme(event)) return true;
    // The browser pastes by itself, and so needs no permission.
    if (commandKey(event) === "V") return false;
    const action = actionOf(event);
    if (!action) return true;
    event.preventDefault();
    if (event.type === "keydown") action();
    return false;
  });
}
