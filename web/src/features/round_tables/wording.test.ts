import { expect, test } from "vitest";
import type { TableView } from "../../api/types";
import { samplePane } from "../../testing/samples";
import { endingOf, progressOf } from "./wording";

const table: TableView = {
  table: 1,
  room: "talk",
  seats: [1, 2],
  speaker: 2,
  turns: 1,
  budget: 6,
  exchange: false,
  ended: null,
  why: "",
};

test.each<[Partial<TableView>, string | null]>([
  [{}, null],
  [{ ended: "agreed" }, "They agreed after 1 turn."],
  [{ ended: "no answer", turns: 3, why: "bob exited" }, "No answer came after 3 turns: bob exited."],
  [{ ended: "turn limit", exchange: true }, "Both have answered."],
  [{ ended: "stopped", exchange: true }, "You stopped it after 1 turn."],
])("the ending of %o is %j", (fields, text) => expect(endingOf({ ...table, ...fields })).toBe(text));

test("progress names the turn under way, and its speaker if that pane is known", () => {
  expect(progressOf({ panes: [samplePane(2, { handle: "bob" })] }, table)).toBe("Turn 2 of 6 · bob");
  expect(progressOf({ panes: [] }, table)).toBe("Turn 2 of 6");
});
