import type { Terminal } from "@xterm/xterm";

// As deep as the host's own stack of kitty keyboard flags.
const STACK_DEPTH = 8;
const MODIFY_OTHER_KEYS = 4;
const ADD_FLAGS = 2;
const REMOVE_FLAGS = 3;

/**
 * Follows the keyboard protocols that the program asks for. The host grants them, and xterm.js knows neither.
 * Returns a function that gives Shift+Enter as the program expects it now.
 */
export function followProtocols({ parser, buffer }: Terminal) {
  let stacks: Record<"normal" | "alternate", number[]> = { normal: [], alternate: [] };
  let modifyOtherKeys = 0;
  const stack = () => stacks[buffer.active.type];

  const on = (prefix: string, final: string, apply: (first: number, second: number) => void) =>
    parser.registerCsiHandler({ prefix, final }, ([first = 0, second = 0]) => {
      apply(Number(first), Number(second));
      return true;
    });

  on(">", "u", (flags) => {
    if (stack().push(flags) > STACK_DEPTH) stack().shift();
  });
  on("<", "u", (count) => stack().splice(-(count || 1)));
  on("=", "u", (flags, how) => {
    const before = stack().pop() ?? 0;
    if (how === ADD_FLAGS) stack().push(before | flags);
    else if (how === REMOVE_FLAGS) stack().push(before & ~flags);
    else stack().push(flags);
  });
  on(">", "m", (resource, level) => {
    if (resource === MODIFY_OTHER_KEYS || resource === 0) modifyOtherKeys = level;
  });
  parser.registerEscHandler({ final: "c" }, () => {
    stacks = { normal: [], alternate: [] };
    modifyOtherKeys = 0;
    return false; // xterm.js does the rest of the reset
  });

  return function shiftEnter() {
    if (stack().at(-1)) return "\x1b[13;2u";
    return modifyOtherKeys === 2 ? "\x1b[27;2;13~" : "\x1b\r";
  };
}
