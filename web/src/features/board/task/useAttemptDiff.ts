import type { AttemptView } from "../../../api/types";
import { useToolAnswer } from "../../../state/queries";
import { paneById, useView } from "../../../state/view";

/** The stages at which the diff is that of the worktree as it is now, and not one that the board has kept. */
export const isLive = ({ stage }: AttemptView) => stage === "working" || stage === "checking" || stage === "stuck";

/** Returns an attempt's diff. It is asked for again when the attempt moves on, or its agent starts or stops. */
export function useAttemptDiff(room: string, attempt: AttemptView) {
  const { task, stage, since, changed, added, removed } = attempt;
  const paneState = useView((view) => isLive(attempt) && paneById(view, attempt.pane)?.state);
  // Before its agent has a pane, an attempt has no worktree to look at.
  const exists = changed > 0 || (isLive(attempt) && attempt.pane !== null);
  const version = [stage, since, changed, added, removed, paneState].join();
  const query = useToolAnswer("task diff", { room, task, attempt: attempt.attempt }, { version, enabled: exists });
  return { ...query, exists };
}

export type AttemptDiff = ReturnType<typeof useAttemptDiff>;
