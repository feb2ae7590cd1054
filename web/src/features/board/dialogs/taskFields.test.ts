import { expect, test } from "vitest";
import { sampleTask } from "../../../testing/samples";
import { addArguments, editArguments, fieldsOf } from "./taskFields";

const task = sampleTask(9, { body: "Why", after: [1, 2], agent: "coder", attachments: ["a.png"] });

test("an edit sends only what has changed", () => {
  expect(editArguments(task, { ...fieldsOf(task), after: "#1 #2" })).toBeUndefined();
  expect(editArguments(task, { ...fieldsOf(task), title: " New ", after: "3", detach: ["a.png", "gone"] })).toEqual({
    task: 9,
    title: "New",
    after: [3],
    detach: ["a.png"],
  });
});

test("an emptied field is cleared", () => {
  const emptied = { ...fieldsOf(task), body: " ", after: "", agent: "" };
  expect(editArguments(task, emptied)).toEqual({ task: 9, clear: ["body", "after", "agent"] });
});

test("a new task has no empty arguments, and words in place of numbers are refused", () => {
  expect(JSON.stringify(addArguments({ ...fieldsOf(undefined), title: "One" }))).toBe('{"title":"One"}');
  expect(() => addArguments({ ...fieldsOf(undefined), after: "the schema" })).toThrow("numbers");
});
