import { expect, test } from "vitest";
import { advisesFork, fixState, forThePage } from "./wording";

test("advice on options gives way to the page's controls, and other advice stays", () => {
  expect(forThePage("Run `git merge abc` in one, or push elsewhere with --branch.")).toBe(
    "Run `git merge abc` in one, or push to another branch.",
  );
  expect(forThePage("a/b has no branch dev; choose one with --base.")).toBe("a/b has no branch dev; choose one above.");
  expect(forThePage("Run `gh auth login`.")).toBe("Run `gh auth login`.");
});

test("only a lack of the right to push calls for a fork", () => {
  const refusal = "You may not push to a/b; `covey pr fork` makes your fork and adds its remote.";
  expect([advisesFork(refusal), forThePage(refusal)]).toEqual([true, "You may not push to a/b."]);
  expect(advisesFork("github.com refused the push.")).toBe(false);
});

test("the state of fixing counts the tries", () => {
  expect(fixState({ fix: "on", tries_left: 3 })).toBe("3 tries left");
  expect(fixState({ fix: "working", tries_left: 1 })).toBe("the agent is at it, 1 try left");
});
