import { Circle } from "lucide-react";
import { expect, test } from "vitest";
import { matching } from "./search";

const row = (title: string, detail?: string) => ({ title, detail, icon: Circle, run: () => undefined });
const groups = {
  Pane: [row("Split right", "new tab"), row("Move to a new tab")],
  Tab: [row("Close tab"), row("New tab")],
};
const found = (search: string) =>
  matching(groups, search).flatMap(({ found }) => found.map(({ action }) => action.title));

test("an empty search keeps every row in its place", () => {
  expect(found("")).toEqual(["Split right", "Move to a new tab", "Close tab", "New tab"]);
});

test("the start of a title comes first, then the rest of it, then the detail", () => {
  expect(found("new tab")).toEqual(["New tab", "Move to a new tab", "Split right"]);
});

test("every word must match, in any order", () => {
  expect(found("tab close")).toEqual(["Close tab"]);
  expect(found("close right")).toEqual([]);
});
