// The board's figures and states as the person reads them.
import type { BoardTask, RaceView, RunView, Spending } from "../../api/types";
import { compact, duration } from "../../state/format";
import { dollars } from "../usage/figures";

// A title can be as long as a message, and more than this fits nowhere but in the task's own view.
const SHOWN_TITLE = 300;

export const shortTitle = (title: string) => (title.length > SHOWN_TITLE ? `${title.slice(0, SHOWN_TITLE)}…` : title);

export const numbers = (tasks: number[]) => tasks.map((task) => `#${task}`).join(", ");

/** Returns an estimate at list prices, or undefined where none is known. */
export function costOf(spending: Spending | null) {
  const cost = spending?.cost;
  if (cost === undefined || cost === null) return undefined;
  return cost < 0.005 ? "<$0.01" : `~$${cost.toFixed(2)}`;
}

export function tokensOf(spending: Spending | null) {
  if (!spending) return undefined;
  const { input = 0, output = 0, cache_read = 0, cache_write = 0 } = spending;
  return compact(input + output + cache_read + cache_write);
}

/** Returns a time in two units, since entries of a race often differ by less than a minute. */
export function timeOf(seconds: number) {
  if (seconds < 60 || seconds >= 86400) return duration(seconds);
  return `${duration(seconds)} ${duration(seconds % (seconds < 3600 ? 60 : 3600))}`;
}

/** Returns how a task stands that the board is not at work on. */
export function standingOf({ status, holder, queued }: BoardTask) {
  if (status === "claimed") return `claimed by ${holder ?? "an agent"}`;
  return queued ? "queued" : status;
}

export const RACE_WORDS: Record<RaceView["status"], string> = {
  racing: "The entries are at work.",
  judging: "The judge is comparing the entries.",
  finished: "It has finished. Pick the entry to land.",
  landing: "The picked entry is landing.",
};

export function runSummary({ agents, parallel, review, land, base, machines, budget, spent }: RunView) {
  const landing = { ask: `you land on ${base}`, merge: `merges into ${base}`, pr: `pull requests for ${base}` }[land];
  const isSpread = machines.some((name) => name !== "here");
  return [
    agents.join(", "),
    `${parallel} at a time`,
    isSpread && `on ${machines.join(", ")}`,
    review && `${review} reviews`,
    landing,
    budget && `~${dollars(spent ?? 0)} of ${dollars(budget)}`,
  ]
    .filter(Boolean)
    .join(" · ");
}
