import { Circle } from "lucide-react";
import { expect, test } from "vitest";
import { groupActions } from "../actions/action";
import { declared, installFeatures } from "./feature";

const source = (order: number) => ({ order, heading: "Pane", list: () => [] });
const action = (title: string) => ({ title, icon: Circle, run: () => undefined });

test("parts come in their own order, whichever feature declares them", () => {
  installFeatures([{ actions: [source(30), source(10)] }, {}, { actions: [source(20)] }]);
  expect(declared("actions").map(({ order }) => order)).toEqual([10, 20, 30]);
  expect(declared("sidePanels")).toEqual([]);
});

test("lists that share a heading are joined where the first stands, without what is not on offer", () => {
  const groups = groupActions([
    ["Pane", [action("a"), false]],
    ["Tab", [undefined]],
    ["Pane", [action("b")]],
  ]);
  const titles = Object.entries(groups).map(([heading, actions]) => [heading, actions.map(({ title }) => title)]);
  expect(titles).toEqual([
    ["Pane", ["a", "b"]],
    ["Tab", []],
  ]);
});
