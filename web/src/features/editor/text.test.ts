import * as fc from "fast-check";
import { expect, test } from "vitest";
import { difference, indentOf } from "./text";

test("the difference leaves out the shared start and end", () => {
  expect(difference("one two three", "one 2 three")).toEqual({ from: 4, to: 7, insert: "2" });
});

test("applying the difference gives the new text", async () => {
  const text = fc.string({ unit: fc.constantFrom("a", "b", "\n", "😀", "😁") });
  const property = fc.property(text, text, (old, next) => {
    const { from, to, insert } = difference(old, next);
    return from <= to && old.slice(0, from) + insert + old.slice(to) === next;
  });
  await fc.assert(property);
});

test.each([
  ["a\n\tb", "\t"],
  ["/*\n * a\n */\nb\n  c", "  "],
  ["a\n        b", "    "],
  ["a", "    "],
])("the indent of %j is %j", (text, indent) => expect(indentOf(text)).toBe(indent));
