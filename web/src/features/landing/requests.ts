// The forms of `finish`, each with the one kind of answer that it has.
import { call } from "../../api/http";
import type { CheckLog, EntryView, Finished, FinishedSeveral, Tools } from "../../api/types";

export type FinishArgs = Omit<Tools["finish"]["args"], "name" | "workspace">;
export type Strategy = Finished["strategy"];
/** One worktree, or its entry in the queue. */
export interface Subject {
  workspace: number;
  name: string;
}

export const STRATEGIES: Strategy[] = ["merge", "squash", "rebase"];

const about = ({ workspace, name }: Subject) => ({ workspace: String(workspace), name: [name] });

export function checkArguments(check: string | undefined) {
  // A command that the person has not touched is left to the host, which knows whether it needs approval.
  if (check === undefined) return {};
  return check.trim() ? { check } : { no_check: true };
}

export const finishOne = async (subject: Subject, args: FinishArgs, signal?: AbortSignal) =>
  (await call("finish", { ...about(subject), ...args }, signal)) as Finished;

/** Puts worktrees in the queue, and returns how each one stands at once. */
export async function finishSeveral(workspace: number, name: string[], args: FinishArgs) {
  const answer = await call("finish", { workspace: String(workspace), name, ...args, no_wait: true });
  return name.length > 1 ? (answer as FinishedSeveral).results : [answer as Finished];
}

/** Takes an entry out of the queue, or dismisses one that has stopped. */
export const cancelEntry = (subject: Subject) => call("finish", { ...about(subject), cancel: true });

export const readLog = async (subject: Subject) => (await call("finish", { ...about(subject), log: true })) as CheckLog;

export const isInQueue = (entry: EntryView | undefined) => entry !== undefined && !entry.needs_you;
