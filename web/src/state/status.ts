// How a pane's state is put to the person.
import type { PaneView } from "../api/types";

export const MOST_URGENT_FIRST = ["blocked", "failed", "done", "working", "unknown", "idle", "exited"] as const;
export type Status = (typeof MOST_URGENT_FIRST)[number];

export function statusOf({ state, reason, unseen, exit_code, failure }: PaneView): Status {
  if (state === "exited") return exit_code ? "failed" : state;
  if (state === "idle" && failure) return "failed";
  if (state === "idle" && unseen) return reason === "error" || reason === "usage limit" ? "failed" : "done";
  return state;
}

/** An answer that the person has not seen counts for more than sleep. */
export const showsAsleep = (pane: PaneView) => pane.asleep && statusOf(pane) === "idle";

export function statusWord(pane: PaneView) {
  if (pane.state === "exited") return pane.exit_code === null ? "exited" : `exited ${pane.exit_code}`;
  return showsAsleep(pane) ? "asleep" : statusOf(pane);
}

export const statusAndReason = (pane: PaneView) => [statusWord(pane), pane.reason].filter(Boolean).join(": ");

export function needsPerson(pane: PaneView) {
  const status = statusOf(pane);
  return status === "blocked" || status === "done" || (status === "failed" && pane.agent !== null);
}

/** Sorts panes by urgency. Among those that need the person the longest wait is first, and others go by id. */
export function byUrgency(panes: PaneView[]) {
  const rank = (pane: PaneView) => MOST_URGENT_FIRST.indexOf(statusOf(pane));
  const waited = (pane: PaneView) => (needsPerson(pane) ? pane.since : Number.MAX_SAFE_INTEGER);
  return panes.toSorted((a, b) => rank(a) - rank(b) || waited(a) - waited(b) || a.pane - b.pane);
}

export const needingAttention = (panes: PaneView[]) => byUrgency(panes.filter(needsPerson));

/** The state that stands for a group of panes, unless all is quiet there. */
export function mostUrgent(panes: PaneView[]): Status | undefined {
  const [first] = needingAttention(panes);
  if (first) return statusOf(first);
  return panes.some(({ state }) => state === "working") ? "working" : undefined;
}

export const queuedPrompts = (pane: PaneView) => pane.prompts.filter(({ status }) => status === "queued");
export const isLiveAgent = (pane: PaneView) => pane.agent !== null && pane.state !== "exited";

/** The pane whose agent has a conversation open. A second agent that wrote to it would spoil it. */
export const paneWithConversation = (panes: PaneView[], conversation: string | null | undefined) =>
  conversation ? panes.find((pane) => isLiveAgent(pane) && pane.conversation === conversation) : undefined;
