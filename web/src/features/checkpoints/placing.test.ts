import { expect, test } from "vitest";
import { placeTurns } from "./placing";

/** Places turns in a conversation in which `-` is an answer, and returns each one's place and its index. */
function places(texts: string[], prompts: string[]) {
  const items = texts.map((text) => ({ kind: text === "-" ? ("agent" as const) : ("user" as const), text }));
  const turns = prompts.map((prompt, index) => ({ prompt, index }));
  return Object.fromEntries([...placeTurns(items, turns)].map(([place, { index }]) => [place, index]));
}

test("a turn follows its last item, also when prompts repeat or words were added", () => {
  expect(places(["Go\non", "-", "Go on", "and this", "-"], ["Go on", "Go on"])).toEqual({ 1: 0, 4: 1 });
});

test("a turn of another conversation is not shown", () => {
  expect(places(["Second", "-"], ["First", "/clear", "Second", "Not recorded yet"])).toEqual({ 1: 2 });
});

test("a turn with no known prompt takes the nearest that is left", () => {
  expect(places(["One", "-", "Two", "-"], ["", "", "Two"])).toEqual({ 1: 1, 3: 2 });
});
