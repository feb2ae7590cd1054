import { expect, test } from "vitest";
import { inWords } from "./marks";

const quiet = { state: "open", draft: false, checks: "none", review: "none", conflicts: false } as const;

test("the worst mark comes first, since a narrow pane shows only that", () => {
  expect(inWords(quiet)).toBe("open");
  expect(inWords({ ...quiet, checks: "passed", review: "requested", conflicts: true })).toBe(
    "open, conflicts, review requested, checks passed",
  );
  expect(inWords({ ...quiet, draft: true, checks: "failed", review: "changes requested" })).toBe(
    "draft, checks failed, changes requested",
  );
});

test("a pull request that has ended says only how", () => {
  expect(inWords({ ...quiet, state: "merged", checks: "failed" })).toBe("merged");
  expect(inWords({ ...quiet, state: "closed", draft: true, review: "approved" })).toBe("closed");
});
