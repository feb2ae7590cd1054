import * as fc from "fast-check";
import { expect, test } from "vitest";
import { mentionsIn } from "./paths";

test.each([
  ["src/a.py:12:3: error", ["src/a.py:12"]],
  ["a.ts(12,3): error", ["a.ts:12"]],
  ['File "/x/a.py", line 7, in f', ["/x/a.py:7"]],
  ["Makefile:4", ["Makefile:4"]],
  ["See docs/été.md.", ["docs/été.md"]],
  ["at 12:30, and/or 1/2 of a.py", []],
  ["https://example.com/a.html", []],
])("%j mentions %j", (text, targets) => {
  expect(mentionsIn(text).map(({ target }) => target)).toEqual(targets);
});

test("a mention covers its line number, but not the end of the sentence", () => {
  const text = "in a.py:3:1 and b/c.py...";
  expect(mentionsIn(text).map(({ start, end }) => text.slice(start, end))).toEqual(["a.py:3:1", "b/c.py"]);
});

test("mentions do not overlap, and each begins with its path", async () => {
  const line = fc.string({ unit: fc.constantFrom("a", ".py", "/", ":", "1", " ", "(", ")", "."), maxLength: 30 });
  const property = fc.property(line, (text) => {
    let previousEnd = 0;
    for (const { start, end, target } of mentionsIn(text)) {
      expect(start).toBeGreaterThanOrEqual(previousEnd);
      expect(text.slice(start, end).startsWith(target.replace(/:\d+$/, ""))).toBe(true);
      previousEnd = end;
    }
  });
  await fc.assert(property);
});
