import { expect, test } from "vitest";
import type { PaneView } from "../api/types";
import { samplePane } from "../testing/samples";
import { byUrgency, mostUrgent, needsPerson, paneWithConversation, statusOf, statusWord } from "./status";

test("a sleeping pane says so, unless its answer is unseen", () => {
  expect(statusWord(samplePane(1, { state: "idle", asleep: true }))).toBe("asleep");
  expect(statusWord(samplePane(1, { state: "idle", asleep: true, unseen: true }))).toBe("done");
});

test.each<[Partial<PaneView>, string, boolean]>([
  [{ state: "idle" }, "idle", false],
  [{ state: "idle", unseen: true }, "done", true],
  [{ state: "idle", unseen: true, agent: "codex", reason: "usage limit" }, "failed", true],
  [{ state: "blocked" }, "blocked", true],
  [{ state: "idle", agent: "codex", failure: { turn: 1, reason: "Overloaded", held: 0 } }, "failed", true],
  [{ state: "exited", exit_code: 0 }, "exited", false],
  [{ state: "exited", exit_code: 1 }, "failed", false],
  [{ state: "exited", exit_code: 1, agent: "codex" }, "failed", true],
])("%o is %s", (fields, status, needed) => {
  expect(statusOf(samplePane(1, fields))).toBe(status);
  expect(needsPerson(samplePane(1, fields))).toBe(needed);
});

test("an exited pane's word has its exit code, if that is known", () => {
  expect(statusWord(samplePane(1, { state: "exited", exit_code: 3 }))).toBe("exited 3");
  expect(statusWord(samplePane(1, { state: "exited" }))).toBe("exited");
});

test("the longest wait comes first, and working panes keep their order", () => {
  const panes = [
    samplePane(1, { state: "working", since: 9 }),
    samplePane(2, { state: "working", since: 1 }),
    samplePane(3, { unseen: true }),
    samplePane(4, { state: "blocked", since: 9 }),
    samplePane(5, { state: "blocked", since: 1 }),
  ];
  expect(byUrgency(panes).map(({ pane }) => pane)).toEqual([5, 4, 3, 1, 2]);
  expect(mostUrgent(panes)).toBe("blocked");
  expect(mostUrgent(panes.slice(0, 2))).toBe("working");
  expect(mostUrgent([samplePane(1)])).toBeUndefined();
});

test("only a live agent holds a conversation", () => {
  const exited = samplePane(1, { agent: "codex", conversation: "a", state: "exited" });
  const live = samplePane(2, { agent: "codex", conversation: "a" });
  expect(paneWithConversation([exited, live], "a")).toBe(live);
  expect(paneWithConversation([samplePane(3, { agent: "codex" })], null)).toBeUndefined();
});
