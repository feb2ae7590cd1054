import { expect, test } from "vitest";
import { actionAfterLeader, directAction, keyName, shortcutOf, withShortcut } from "./keymap";

const press = (key: string, code: string, held: Partial<KeyboardEvent> = {}) =>
  ({ key, code, ...held }) as KeyboardEvent;
const CTRL_SHIFT = { ctrlKey: true, shiftKey: true };

test("a Latin letter counts as what it types, and any other key by its position", () => {
  expect(keyName(press("a", "KeyQ"))).toBe("A");
  expect(keyName(press("ф", "KeyA"))).toBe("A");
  expect(keyName(press("{", "BracketLeft"))).toBe("[");
  expect(keyName(press("&", "Digit1"))).toBe("1");
});

test("a direct shortcut needs Ctrl and Shift, and nothing more", () => {
  expect(directAction(press(" ", "Space", CTRL_SHIFT))).toBe("palette");
  expect(directAction(press(" ", "Space", { ctrlKey: true }))).toBeUndefined();
  expect(directAction(press(" ", "Space", { ...CTRL_SHIFT, altKey: true }))).toBeUndefined();
});

test("copy, paste and find are left to the terminal", () => {
  for (const key of ["C", "V", "F"]) expect(directAction(press(key, `Key${key}`, CTRL_SHIFT))).toBeUndefined();
});

test("after the leader, Shift chooses another action", () => {
  expect(actionAfterLeader(press("w", "KeyW"))).toBe("close-pane");
  expect(actionAfterLeader(press("W", "KeyW", { shiftKey: true }))).toBe("close-tab");
  expect(actionAfterLeader(press("Escape", "Escape"))).toBeUndefined();
});

test("a shortcut is shown as its presses in order", () => {
  expect(shortcutOf("next-pane")).toEqual(["Ctrl+Shift+]"]);
  expect(withShortcut("New tab", "new-tab")).toBe("New tab (Ctrl+Shift+X, then T)");
});
