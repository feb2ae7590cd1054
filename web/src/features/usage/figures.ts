// A report's figures as the person reads them, and as the chart draws them.
import type { Figures, UsageReport, UsageRow } from "../../api/types";

export type Measure = "cost" | "tokens";

const DOLLARS = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });
const NAMELESS = { worktree: "No worktree", task: "No task" } as Partial<Record<UsageReport["by"], string>>;

export const dollars = (amount: number) => (amount > 0 && amount < 0.005 ? "<$0.01" : DOLLARS.format(amount));

export const tokensIn = (one: Figures) => one.input + one.output + one.cache_read + one.cache_write;

export const amountOf = (one: Figures, measure: Measure) => (measure === "cost" ? one.known_cost : tokensIn(one));

/** Returns as much of a cost as is known. Tokens with no price are never shown as free. */
export function costInWords({ cost, known_cost }: Figures) {
  if (cost !== null) return dollars(cost);
  return known_cost > 0 ? `${dollars(known_cost)} + unknown` : "unknown";
}

export function nameOf({ name }: UsageRow, by: UsageReport["by"]) {
  if (name === null) return NAMELESS[by] ?? "Not recorded";
  return by === "task" ? `#${name}` : name;
}

const twoDigits = (number: number) => String(number).padStart(2, "0");

/** Returns some days that end with today, oldest first, as the host names them. */
export function lastDays(count: number, today = new Date()) {
  return Array.from({ length: count }, (_, index) => {
    const day = new Date(today.getFullYear(), today.getMonth(), today.getDate() - (count - 1 - index));
    return `${day.getFullYear()}-${twoDigits(day.getMonth() + 1)}-${twoDigits(day.getDate())}`;
  });
}

export interface Bar {
  day: string;
  total: Figures | undefined;
  /** The amount of each series, and then of all the rest. */
  parts: number[];
}

/** Returns a bar for each day. The host may be in another time zone, so its own days are added. */
export function barsOf(days: string[], totals: UsageRow[], series: UsageRow[], measure: Measure): Bar[] {
  const byDay = new Map(totals.map((row) => [row.name ?? "", row]));
  return [...new Set([...days, ...byDay.keys()])].toSorted().map((day) => {
    const total = byDay.get(day);
    const parts = series.map((row) => (row.days?.[day] ? amountOf(row.days[day], measure) : 0));
    const rest = (total ? amountOf(total, measure) : 0) - parts.reduce((sum, part) => sum + part, 0);
    return { day, total, parts: [...parts, rest > 1e-9 ? rest : 0] };
  });
}

/** Returns a round number for the top of a scale. */
export function scaleTop(most: number) {
  if (most <= 0) return 1;
  const power = 10 ** Math.floor(Math.log10(most));
  return power * ([1, 2, 3, 4, 6, 8].find((step) => step * power >= most) ?? 10);
}

/** Returns the colour of a row when the first few are series of their own. With none, all have the first colour. */
export function seriesOf(index: number, count: number) {
  if (count === 0) return 0;
  return index < count ? index : "rest";
}
