import { expect, test } from "vitest";
import type { BoardTask, BoardView, RaceView } from "../../api/types";
import { sampleAttempt, sampleBoard, sampleTask } from "../../testing/samples";
import { columnsOf, matching, relationTo, restingCards } from "./cards";

function placed(tasks: BoardTask[], board: BoardView) {
  const resting = restingCards(tasks, new Set(board.attempts.map(({ task }) => task)));
  const columns = columnsOf(resting, new Map(tasks.map((task) => [task.task, task])), board);
  const filled = Object.entries(columns).filter(([, cards]) => cards.length > 0);
  return Object.fromEntries(filled.map(([stage, cards]) => [stage, cards.map(({ task }) => task.task)]));
}

test("the attempts say where a task is, whatever the list last said", () => {
  const tasks = [
    sampleTask(1, { status: "claimed", stage: "working" }),
    sampleTask(2),
    sampleTask(3, { status: "claimed" }),
    sampleTask(4, { status: "waiting" }),
    sampleTask(5, { status: "done" }),
  ];
  const board = sampleBoard([
    sampleAttempt(1, "ready", { since: 9 }),
    sampleAttempt(2, "ready"),
    sampleAttempt(6, "working"),
  ]);
  expect(placed(tasks, board)).toEqual({ backlog: [3, 4], ready: [2, 1], done: [5] });
});

test("a task whose attempt has just ended does not pass through the backlog", () => {
  expect(placed([sampleTask(1, { status: "claimed", stage: "landing" })], sampleBoard([]))).toEqual({});
});

test("a race is one card, which is ready only when no entry is at work and the judge has spoken", () => {
  const race = (status: RaceView["status"], stage: "working" | "stuck") =>
    placed(
      [sampleTask(1)],
      sampleBoard([sampleAttempt(1, "ready"), sampleAttempt(1, stage)], {
        races: [{ task: 1, status, judge: null, verdict: null }],
      }),
    );
  expect(race("racing", "working")).toEqual({ working: [1] });
  expect(race("judging", "stuck")).toEqual({ review: [1] });
  expect(race("finished", "stuck")).toEqual({ ready: [1] });
});

test("a filter needs each of its words, in the number or the title", () => {
  const tasks = [sampleTask(7, { title: "Add the Schema" }), sampleTask(8, { title: "Add a client" })];
  expect(matching(tasks, " ")).toBe(tasks);
  expect(matching(tasks, "schema add")).toEqual([tasks[0]]);
  expect(matching(tasks, "#8")).toEqual([tasks[1]]);
});

test("dependencies are found both ways", () => {
  const first = sampleTask(1);
  const second = sampleTask(2, { after: [1] });
  expect(relationTo(second, first)).toBe("before");
  expect(relationTo(first, second)).toBe("after");
  expect(relationTo(first, sampleTask(3))).toBeUndefined();
});
