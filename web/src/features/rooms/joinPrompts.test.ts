import { expect, test } from "vitest";
import type { MessageView } from "../../api/types";
import { joinPrompts } from "./joinPrompts";

const first: MessageView = {
  id: 1,
  kind: "prompt",
  from: "owner",
  role: "owner",
  to: "ann",
  text: "Go",
  answers: null,
  time: 10,
  repeat: false,
};
const second = { ...first, id: 2, to: "bob", time: 11 };

test("one prompt to several agents is one entry", () => {
  expect(joinPrompts([first, second])).toEqual([{ ...first, to: "ann, bob" }]);
});

test.each<Partial<MessageView>>([{ to: "ann" }, { text: "Stop" }, { time: 12 }, { from: "cat" }, { kind: "message" }])(
  "a second prompt with %o stays apart",
  (fields) => expect(joinPrompts([first, { ...second, ...fields }])).toHaveLength(2),
);
