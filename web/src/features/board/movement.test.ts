import * as fc from "fast-check";
import { expect, test } from "vitest";
import { sampleAttempt, sampleBoard, sampleTask } from "../../testing/samples";
import { columnsOf, restingCards } from "./cards";
import { cardAfterKey, moveByKey, moveToGap, withMove, type Move } from "./movement";

const tasks = [1, 2, 3, 4, 5].map((task) => sampleTask(task));
const columns = columnsOf(
  restingCards(tasks, new Set([4, 5])),
  new Map(tasks.map((task) => [task.task, task])),
  sampleBoard([sampleAttempt(4, "ready"), sampleAttempt(5, "ready")]),
);
const orderAfter = (move: Move | undefined) => move && withMove(tasks.slice(0, 3), move).map(({ task }) => task);

test.each([
  [undefined, "ArrowDown", 4],
  [1, "ArrowDown", 2],
  [1, "ArrowUp", 1],
  [1, "End", 3],
  [3, "ArrowRight", 5],
  [5, "ArrowLeft", 2],
  [5, "ArrowRight", 5],
  [2, "ArrowLeft", 2],
])("from %s, %s leads to %s", (from, key, to) => {
  expect(cardAfterKey(columns, from, key)?.task.task).toBe(to);
});

test.each([
  [1, "ArrowDown", [2, 1, 3]],
  [2, "ArrowDown", [1, 3, 2]],
  [3, "Home", [3, 1, 2]],
  [1, "ArrowUp", undefined],
  [3, "End", undefined],
  [1, "ArrowRight", undefined],
  [4, "ArrowDown", undefined],
])("moving %s with %s gives %s", (task, key, order) => {
  expect(orderAfter(moveByKey(columns.backlog, task, key))).toEqual(order);
});

test("a move that the list already shows changes nothing more", async () => {
  await fc.assert(
    fc.property(fc.integer({ min: 1, max: 3 }), fc.integer({ min: 0, max: 3 }), (task, gap) => {
      const move = moveToGap(columns.backlog, task, gap);
      if (move) expect(withMove(withMove(tasks, move), move)).toEqual(withMove(tasks, move));
    }),
  );
});
