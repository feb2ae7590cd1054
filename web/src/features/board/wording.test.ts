import { expect, test } from "vitest";
import { costOf, timeOf, tokensOf } from "./wording";

test("what is unknown is never a zero", () => {
  expect([costOf(null), costOf({ input: 5, cost: null }), tokensOf(null)]).toEqual([undefined, undefined, undefined]);
  expect([costOf({ cost: 0.001 }), costOf({ cost: 1.234 })]).toEqual(["<$0.01", "~$1.23"]);
  expect(tokensOf({ input: 1000, cache_read: 11_000 })).toBe("12K");
});

test("times have two units", () => {
  expect([5, 65, 3720].map(timeOf)).toEqual(["5s", "1m 5s", "1h 2m"]);
});
