import * as fc from "fast-check";
import { expect, test } from "vitest";
import { linesOf, pairLines } from "./rows";

const hunk = (...lines: string[]) => linesOf({ old: 10, new: 20, heading: "", lines });

test("each side counts its own lines", () => {
  expect(hunk(" a", "-b", "+c", " d\r")).toEqual([
    { kind: "same", old: 10, new: 20, text: "a" },
    { kind: "removed", old: 11, text: "b" },
    { kind: "added", new: 21, text: "c" },
    { kind: "same", old: 12, new: 22, text: "d" },
  ]);
});

test("git's remark about a missing line break marks the line before it", () => {
  expect(hunk("+a", "\\ No newline at end of file")).toEqual([{ kind: "added", new: 20, text: "a", unended: true }]);
});

test("added lines stand beside the removed ones, but never across an unchanged line", () => {
  const rows = pairLines(hunk("-a", "-b", "+A", " c", "+d"));
  expect(rows.map((row) => row.map((line) => line?.text))).toEqual([
    ["a", "A"],
    ["b", undefined],
    ["c", "c"],
    [undefined, "d"],
  ]);
});

test("the left column is the old text and the right column the new, in order", async () => {
  const property = fc.property(fc.array(fc.constantFrom(" x", "-x", "+x"), { maxLength: 30 }), (raw) => {
    const lines = hunk(...raw);
    const rows = pairLines(lines);
    expect(rows.flatMap(([left]) => left ?? [])).toEqual(lines.filter(({ kind }) => kind !== "added"));
    expect(rows.flatMap(([, right]) => right ?? [])).toEqual(lines.filter(({ kind }) => kind !== "removed"));
  });
  await fc.assert(property);
});
