import { Terminal } from "@xterm/xterm";
import { expect, test } from "vitest";
import { followProtocols } from "./protocols";

const LEGACY = "\x1b\r";
const KITTY = "\x1b[13;2u";
const MODIFY_OTHER_KEYS = "\x1b[27;2;13~";

test.each([
  ["nothing", "", LEGACY],
  ["pushed flags", "\x1b[>1u", KITTY],
  ["popped flags", "\x1b[>1u\x1b[<u", LEGACY],
  ["added flags", "\x1b[=1u\x1b[=0;2u", KITTY],
  ["removed flags", "\x1b[=1u\x1b[=1;3u", LEGACY],
  ["flags left on the other screen", "\x1b[?1049h\x1b[>1u\x1b[?1049l", LEGACY],
  ["modifyOtherKeys", "\x1b[>4;2m", MODIFY_OTHER_KEYS],
  ["both protocols", "\x1b[>4;2m\x1b[>1u", KITTY],
  ["a reset", "\x1b[>4;2m\x1b[>1u\x1bc", LEGACY],
])("Shift+Enter after %s", async (_, output, expected) => {
  const terminal = new Terminal();
  const shiftEnter = followProtocols(terminal);
  await new Promise<void>((resolve) => terminal.write(output, resolve));
  expect(shiftEnter()).toBe(expected);
  terminal.dispose();
});
