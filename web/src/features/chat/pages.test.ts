import * as fc from "fast-check";
import { expect, test } from "vitest";
import type { ChatResult, Item } from "../../api/types";
import { joinPage, keepLatest } from "./pages";

/** A page whose items come from these rows of the record. `before` is null if the page reaches back to the start. */
function page(rows: number[], before: number | null, conversation = "a"): ChatResult {
  return { conversation, before, items: rows.map((at) => ({ at }) as Item), usage: null, models: [] };
}

test("a newer page replaces what it overlaps, and keeps what came before", () => {
  expect(joinPage(page([1, 2, 3], null), page([3, 3, 4], 3))).toEqual(page([1, 2, 3, 3, 4], null));
});

test.each([
  ["is the first", undefined, page([5], 5)],
  ["is of another conversation", page([1, 2], null), page([2, 3], 2, "b")],
  ["leaves a gap", page([1, 2], null), page([8, 9], 8)],
  ["reaches further back", page([5, 6], 5), page([4, 5, 6], 4)],
  ["reaches the start", page([5, 6], 5), page([1, 5, 6], null)],
])("a page that %s is all there is", (_, known, newer) => expect(joinPage(known, newer)).toBe(newer));

test("trimming never parts the items of one row, and says where the rest begins", () => {
  expect(keepLatest(page([1, 2, 2, 3], null), 2)).toEqual(page([2, 2, 3], 2));
});

test("a short conversation is left as it is", () => {
  const chat = page([1, 2], null);
  expect(keepLatest(chat, 400)).toBe(chat);
});

test("reading from the last known row gives the whole conversation, with nothing twice", async () => {
  const rows = fc.array(fc.nat(20), { minLength: 1 }).map((all) => all.toSorted((a, b) => a - b));
  const property = fc.property(rows, fc.nat(), (all, cut) => {
    const known = all.slice(0, 1 + (cut % all.length));
    const since = Math.max(...known);
    const newer = all.filter((at) => at >= since);
    expect(joinPage(page(known, null), page(newer, since))).toEqual(page(all, null));
  });
  await fc.assert(property);
});
