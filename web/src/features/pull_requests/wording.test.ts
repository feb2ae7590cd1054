import { expect, test } from "vitest";
import { advisesFork, fixState } from "./wording";

test("only a lack of the right to push calls for a fork", () => {
  expect(advisesFork("You may not push to a/b; make your fork first.")).toBe(true);
  expect(advisesFork("github.com refused the push.")).toBe(false);
});

test("the state of fixing counts the tries", () => {
  expect(fixState({ fix: "on", tries_left: 3 })).toBe("3 tries left");
  expect(fixState({ fix: "working", tries_left: 1 })).toBe("the agent is at it, 1 try left");
});
