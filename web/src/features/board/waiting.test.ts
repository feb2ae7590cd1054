import { expect, test } from "vitest";
import { IDS_PER_MACHINE } from "../../api/machine";
import { sampleAttempt, sampleBoard } from "../../testing/samples";
import { subjectOf, waitingOn, waitingWords } from "./waiting";

test("a race waits once, when it has finished", () => {
  const entries = [3, 3, 4].map((task) => sampleAttempt(task, "ready", { is_in_race: true }));
  const board = sampleBoard([sampleAttempt(1, "ready"), sampleAttempt(2, "stuck"), ...entries], {
    races: [
      { task: 3, status: "finished", judge: null, verdict: null },
      { task: 4, status: "racing", judge: null, verdict: null },
    ],
  });
  expect(waitingOn(board).count).toBe(3);
  expect(waitingWords(waitingOn(board))).toBe("1 stuck, 1 ready, 1 to pick");
});

test("a notice leads to the board on its own machine, and to its task if it has only one", () => {
  const attempts = [sampleAttempt(7, "ready")];
  const boards = [sampleBoard(attempts), sampleBoard(attempts, { room: "box:api", workspace: IDS_PER_MACHINE + 1 })];
  const far = IDS_PER_MACHINE + 5;
  expect(subjectOf({ id: far, sentence: "Task 7 (A) is ready." }, boards)).toEqual({ room: "box:api", task: 7 });
  expect(subjectOf({ id: 5, sentence: "Tasks 7 and 8 are ready." }, boards)).toEqual({ room: "main" });
  expect(subjectOf({ id: 5, sentence: "Other words." }, boards)).toEqual({ room: "main" });
});
