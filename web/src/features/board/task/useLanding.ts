import { call } from "../../../api/http";
import type { AttemptView } from "../../../api/types";
import { counted } from "../../../state/format";
import { useView } from "../../../state/view";
import { useRequest } from "../../../ui/form";
import { askToConfirm } from "../../../ui/simpleDialogs";
import { useArmed } from "../../approvals/useArmed";
import { boardOf } from "../state";
import { waitsForPerson } from "../taskActions";
import type { AttemptDiff } from "./useAttemptDiff";

/** Returns the ways to land an attempt. They land the very revision whose diff is on the screen, or nothing. */
export function useLanding(room: string, attempt: AttemptView, { answer: diff, isOutdated, askAgain }: AttemptDiff) {
  const { busy, problem, send } = useRequest();
  const isRivalLanding = useView((view) =>
    boardOf(view, room)?.attempts.some(({ task, stage }) => task === attempt.task && stage === "landing"),
  );
  const isAlwaysPull = attempt.needs_pull_request;
  const isOffered = waitsForPerson(attempt) && !isRivalLanding && (attempt.changed > 0 || !!diff?.files.length);
  const isEnabled = useArmed(diff?.revision) && isOffered && !!diff?.files.length && !isOutdated && !busy;

  function land(pr: boolean) {
    if (!diff) return;
    const args = { room, task: attempt.task, attempt: attempt.attempt, seen: diff.revision, pr, no_wait: true };
    send(() =>
      call("task land", args).catch((error: unknown) => {
        askAgain();
        throw error;
      }),
    );
  }

  function askFirst(pr: boolean) {
    if (!diff?.files.length || isOutdated) return;
    const files = counted(diff.files.length + diff.more_files, "changed file");
    const byPull = pr || isAlwaysPull;
    const what = attempt.is_in_race ? attempt.name : `#${attempt.task}`;
    askToConfirm({
      title: byPull ? `Open a pull request for ${what}?` : `Land ${what} on ${diff.against}?`,
      description: `The diff on the screen, with ${files}, is ${byPull ? "pushed" : "merged"} if it passes the check.`,
      button: byPull ? "Push it" : "Land",
      kind: "primary",
      confirm: () => land(pr),
    });
  }

  /** What the button does. Whatever leaves the machine asks first, even after a click. */
  const press = () => (isAlwaysPull ? askFirst(true) : land(false));
  return { isOffered, isEnabled, isAlwaysPull, problem, press, askFirst };
}
