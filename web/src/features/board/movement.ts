// Moving the selection among the cards, and a task within the backlog.
import type { Card, Columns } from "./cards";
import { STAGE_ORDER } from "./stages";

const PAGE = 10;

/** A task's new place: just before another, or with null at the end. */
export interface Move {
  task: number;
  before: number | null;
}

const indexOf = (cards: Card[], task: number | undefined) => cards.findIndex((card) => card.task.task === task);

export function cardNumbered(columns: Columns, task: number | undefined) {
  for (const stage of STAGE_ORDER) {
    const card = columns[stage][indexOf(columns[stage], task)];
    if (card) return card;
  }
  return undefined;
}

/** Returns the card to begin with: one that waits for the person, or else the first. */
export const firstCard = (columns: Columns) =>
  columns.ready[0] ?? columns.stuck[0] ?? STAGE_ORDER.map((stage) => columns[stage][0]).find(Boolean);

/** Returns the row that a key leads to in a column, or undefined if it is no such key. */
function rowAfter(key: string, row: number, rows: number) {
  const steps: Partial<Record<string, number>> = {
    ArrowUp: -1,
    ArrowDown: 1,
    PageUp: -PAGE,
    PageDown: PAGE,
    Home: -rows,
    End: rows,
  };
  const step = steps[key];
  return step === undefined ? undefined : Math.min(rows - 1, Math.max(0, row + step));
}

export const isMovementKey = (key: string) => /^(Arrow|Page|Home$|End$)/.test(key);

/** Returns the card that a key leads to. Empty columns are passed over, and at an edge the selection stays. */
export function cardAfterKey(columns: Columns, selected: number | undefined, key: string) {
  const from = cardNumbered(columns, selected);
  if (!from) return firstCard(columns);
  const own = columns[from.stage];
  const row = indexOf(own, selected);
  const next = rowAfter(key, row, own.length);
  if (next !== undefined) return own[next];
  const filled = STAGE_ORDER.map((stage) => columns[stage]).filter((cards) => cards.length > 0);
  const beside = filled[filled.indexOf(own) + (key === "ArrowLeft" ? -1 : 1)] ?? own;
  return beside[Math.min(row, beside.length - 1)];
}

/** Returns the move that puts a task in the gap above a row of the backlog, unless it is there already. */
export function moveToGap(backlog: Card[], task: number, gap: number): Move | undefined {
  const row = indexOf(backlog, task);
  if (row < 0 || gap === row || gap === row + 1) return undefined;
  return { task, before: backlog[gap]?.task.task ?? null };
}

/** Returns the move that takes a task to where a key would take the selection. */
export function moveByKey(backlog: Card[], task: number, key: string) {
  const row = indexOf(backlog, task);
  const next = rowAfter(key, row, backlog.length);
  return next === undefined ? undefined : moveToGap(backlog, task, next > row ? next + 1 : next);
}

export function withMove<Task extends { task: number }>(tasks: Task[], { task, before }: Move) {
  const moved = tasks.find((one) => one.task === task);
  const others = tasks.filter((one) => one !== moved);
  const place = before === null ? others.length : others.findIndex((one) => one.task === before);
  return moved && place >= 0 ? others.toSpliced(place, 0, moved) : tasks;
}
