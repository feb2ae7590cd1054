// Joining a room's tasks with what is under way, into the cards of each column.
import type { AttemptView, BoardTask, BoardView, RaceView } from "../../api/types";
import { STAGE_ORDER, type Stage } from "./stages";
import { leadingAttempt } from "./waiting";

export interface Card {
  task: BoardTask;
  stage: Stage;
  /** The attempts that are under way. Only a race has several. */
  attempts: AttemptView[];
  race?: RaceView;
}

export type Columns = Record<Stage, Card[]>;

export function cardOf(task: BoardTask, board: Pick<BoardView, "attempts" | "races"> | undefined): Card {
  const attempts = board?.attempts.filter((one) => one.task === task.task) ?? [];
  const race = attempts.length > 0 ? board?.races.find((one) => one.task === task.task) : undefined;
  const atRest = task.status === "done" ? "done" : "backlog";
  const stage = race?.status === "judging" ? "review" : (leadingAttempt(attempts)?.stage ?? atRest);
  return { task, stage, attempts, race };
}

/**
 * Returns the cards of the tasks that the board is not at work on. The list comes later than the attempts, so a task
 * whose attempt has just ended is left out until the list says how. Otherwise it would flash in the backlog.
 */
export function restingCards(tasks: BoardTask[], underWay: ReadonlySet<number>) {
  const cards = tasks
    .filter(({ task, stage, status }) => !underWay.has(task) && (stage === null || status === "done"))
    .map((task) => cardOf(task, undefined));
  return {
    backlog: cards.filter(({ stage }) => stage === "backlog"),
    done: cards.filter(({ stage }) => stage === "done"),
  };
}

/** Returns every column. In those of the attempts, the card that has been there longest is first. */
export function columnsOf(
  resting: Pick<Columns, "backlog" | "done">,
  tasks: ReadonlyMap<number, BoardTask>,
  board: BoardView | undefined,
) {
  const oldestFirst = board?.attempts.toSorted((a, b) => a.since - b.since) ?? [];
  const live = [...new Set(oldestFirst.map(({ task }) => task))].flatMap((number) => {
    const task = tasks.get(number);
    return task ? [cardOf(task, board)] : [];
  });
  const columns = STAGE_ORDER.map((stage) => [stage, live.filter((card) => card.stage === stage)]);
  return { ...Object.fromEntries(columns), ...resting } as Columns;
}

/** Returns the tasks that have all of some words in their number or their title. */
export function matching(tasks: BoardTask[], filter: string) {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return tasks;
  return tasks.filter(({ task, title }) => {
    const text = `#${task} ${title.toLowerCase()}`;
    return words.every((word) => text.includes(word));
  });
}

export type Relation = "before" | "after";

/** Returns whether a task must be done before another, or comes after it. */
export function relationTo(other: BoardTask | undefined, { task, after }: BoardTask): Relation | undefined {
  if (!other) return undefined;
  if (other.after.includes(task)) return "before";
  return after.includes(other.task) ? "after" : undefined;
}
