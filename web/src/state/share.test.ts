import * as fc from "fast-check";
import { expect, test } from "vitest";
import { reuseUnchanged } from "./share";

test("the result always equals the new value", async () => {
  await fc.assert(
    fc.property(fc.jsonValue(), fc.jsonValue(), (before, next) => {
      expect(JSON.stringify(reuseUnchanged(before, next))).toBe(JSON.stringify(next));
    }),
  );
});

test("an equal value gives back the old object", async () => {
  await fc.assert(
    fc.property(fc.jsonValue(), (value) => Object.is(reuseUnchanged(value, structuredClone(value)), value)),
  );
});

test("the unchanged parts of a changed value keep their identity", () => {
  const before = [{ id: 1 }, { id: 2 }];
  const shared = reuseUnchanged(before, [{ id: 1 }, { id: 3 }]);
  expect(shared).not.toBe(before);
  expect(shared[0]).toBe(before[0]);
});
