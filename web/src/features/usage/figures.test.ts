import { expect, test } from "vitest";
import type { UsageRow } from "../../api/types";
import { barsOf, costInWords, lastDays, scaleTop } from "./figures";

function row(name: string, cost: number, more: Partial<UsageRow> = {}): UsageRow {
  const tokens = { input: 1, output: 2, cache_read: 3, cache_write: 4 };
  return { name, detail: null, days: null, ...tokens, cost, known_cost: cost, ...more };
}

test("a cost is never shown as less than it may be", () => {
  const figures = [row("", 1234.5), row("", 0.001), row("", 2, { cost: null }), row("", 0, { cost: null })];
  expect(figures.map(costInWords)).toEqual(["$1,234.50", "<$0.01", "$2.00 + unknown", "unknown"]);
});

test("the days cross the end of a month", () => {
  expect(lastDays(3, new Date(2027, 2, 1, 23))).toEqual(["2027-02-27", "2027-02-28", "2027-03-01"]);
});

test("a bar has its series and the rest, and a day with nothing has an empty one", () => {
  const series = [row("claude", 3, { days: { "2027-01-02": row("", 3) } })];
  const bars = barsOf(["2027-01-01", "2027-01-02"], [row("2027-01-02", 5), row("2027-01-03", 1)], series, "cost");
  expect(bars.map(({ parts }) => parts)).toEqual([
    [0, 0],
    [3, 2],
    [0, 1],
  ]);
});

test("a scale ends at a round number", () => {
  expect([0, 7, 20, 81, 1100].map(scaleTop)).toEqual([1, 8, 20, 100, 2000]);
});
