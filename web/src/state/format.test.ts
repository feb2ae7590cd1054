import { expect, test } from "vitest";
import { samplePane, sampleTab } from "../testing/samples";
import { bytes, counted, duration, firstFew, paneTitle, revealHidden, shortPath, tabTitle } from "./format";

test.each([
  [-1, "0s"],
  [59.9, "59s"],
  [60, "1m"],
  [3600, "1h"],
  [86400 * 3, "3d"],
])("%d seconds are %s", (seconds, text) => expect(duration(seconds)).toBe(text));

test.each([
  [0, "0 bytes"],
  [999, "999 bytes"],
  [1000, "1 kB"],
  [1_500_000, "1.5 MB"],
  [2e12, "2000.0 GB"],
])("%d bytes are %s", (size, text) => expect(bytes(size)).toBe(text));

test("only a count of one is singular", () => {
  expect([0, 1, 2].map((count) => counted(count, "pane"))).toEqual(["0 panes", "1 pane", "2 panes"]);
});

test("a long list is cut after five names", () => {
  expect(firstFew(["a", "b"])).toBe("a, b");
  expect(firstFew("a b c d e f g".split(" "))).toBe("a, b, c, d, e and 2 more");
});

test("a path is shortened only inside the home folder", () => {
  const paths = ["/home/al", "/home/al/x", "/home/alice"];
  expect(paths.map((path) => shortPath(path, "/home/al"))).toEqual(["~", "~/x", "/home/alice"]);
});

test("characters that hide or reorder text are spelled out, but tabs and joiners are not", () => {
  expect(revealHidden("a\u202eb\x1b\t\u200d")).toBe("a⟨U+202E⟩b⟨U+001B⟩\t\u200d");
});

test("an unnamed editor goes by its file, and an unnamed tab by its first pane", () => {
  const editor = samplePane(1, { kind: "editor", target: "/a/b.py" });
  expect(paneTitle(editor)).toBe("b.py");
  expect(paneTitle({ ...editor, name: "notes", handle: "notes" })).toBe("notes");
  expect(tabTitle(sampleTab(1, [1]), [editor])).toBe("b.py");
  expect(tabTitle(sampleTab(1, [1], "work"), [editor])).toBe("work");
  expect(tabTitle(sampleTab(1, []), [editor])).toBe("Empty tab");
});
