// What on a board waits for the person.
import { IDS_PER_MACHINE } from "../../api/machine";
import type { ApprovalView, AttemptView, BoardView } from "../../api/types";

export interface Waiting {
  ready: number[];
  stuck: number[];
  /** The tasks whose races have finished, and wait for a pick. */
  races: number[];
  count: number;
}

// As in covey/features/board/views.py.
const LEADING_FIRST = ["landing", "working", "checking", "review", "ready", "stuck"];
const rank = ({ stage }: AttemptView) => LEADING_FIRST.indexOf(stage ?? "stuck");

/** Returns the attempt whose stage stands for a task. Only a race has several. */
export const leadingAttempt = (attempts: AttemptView[]) => attempts.toSorted((a, b) => rank(a) - rank(b))[0];

export function waitingOn(board: BoardView | undefined): Waiting {
  const alone = board?.attempts.filter(({ is_in_race }) => !is_in_race) ?? [];
  const at = (stage: AttemptView["stage"]) => alone.filter((one) => one.stage === stage).map(({ task }) => task);
  const ready = at("ready");
  const stuck = at("stuck");
  const races = board?.races.filter(({ status }) => status === "finished").map(({ task }) => task) ?? [];
  return { ready, stuck, races, count: ready.length + stuck.length + races.length };
}

export function waitingWords({ ready, stuck, races }: Waiting) {
  const parts = { stuck, ready, "to pick": races };
  return Object.entries(parts)
    .filter(([, tasks]) => tasks.length > 0)
    .map(([words, tasks]) => `${tasks.length} ${words}`)
    .join(", ");
}

export const boardsThatWait = (boards: BoardView[]) => boards.filter((board) => waitingOn(board).count > 0);

export const isBoardNotice = ({ tool, kind }: ApprovalView) => tool === "task" && kind === "notice";

export const machineOf = (id: number) => Math.floor(id / IDS_PER_MACHINE);

/**
 * Returns the board that a notice is about, and its task if it has just one. A notice has these only in its sentence,
 * so where that does not help, it is any board that waits.
 */
export function subjectOf({ id, sentence }: Pick<ApprovalView, "id" | "sentence">, boards: BoardView[]) {
  const near = boards.filter(({ workspace }) => workspace === null || machineOf(workspace) === machineOf(id));
  const [, plural, number] = /^(?:Task|The race for task)(s?) (\d+)/.exec(sentence) ?? [];
  const task = Number(number);
  const holding = near.find(({ attempts }) => attempts.some((one) => one.task === task));
  if (holding) return { room: holding.room, task: plural ? undefined : task };
  const board = near.find(({ run }) => run?.paused) ?? boardsThatWait(boards)[0];
  return board && { room: board.room, task: undefined };
}
