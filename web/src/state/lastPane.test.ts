import { expect, test } from "vitest";
import { samplePane } from "../testing/samples";
import { mayTakeOver, trackLastPane } from "./lastPane";

const last = { pane: 1, handle: "shell-1", machine: null, awaited: false };

test("a pane that closes in plain sight is not awaited", () => {
  expect(trackLastPane(last, [samplePane(1)], []).awaited).toBe(false);
});

test("a pane that is missing after a reconnection is awaited", () => {
  expect(trackLastPane(last, undefined, []).awaited).toBe(true);
  expect(trackLastPane(last, undefined, [samplePane(1)]).awaited).toBe(false);
});

test("a pane that goes while its machine's link is down is awaited", () => {
  expect(trackLastPane(last, [samplePane(1, { machine: "box", state: "unknown" })], []).awaited).toBe(true);
});

test("the keyboard passes by itself only on one machine, and never from an awaited pane", () => {
  expect(mayTakeOver(samplePane(2), last)).toBe(true);
  expect(mayTakeOver(samplePane(2, { machine: "box" }), last)).toBe(false);
  expect(mayTakeOver(samplePane(2), { ...last, awaited: true })).toBe(false);
});
