// The page's words about pull requests.
import type { PullView } from "../../api/types";

export const FIX_LABEL = "Have its agent fix it";
export const FIX_SENTENCE =
  "Failed checks and comments by people with write access go to the agent, and its fixes are pushed without " +
  "asking: three tries at most, and it never merges.";

/** Whether a refusal is one that a fork would get round. Its code is that of any refusal by a forge. */
export const advisesFork = (text: string) => text.endsWith("; make your fork first.");

export const pushLabel = (pull: PullView | undefined) =>
  pull?.state === "open" ? `Update #${pull.number}…` : "Pull request…";

export const isFixing = (pull: Pick<PullView, "fix"> | undefined) => pull?.fix === "on" || pull?.fix === "working";

export function fixState({ fix, tries_left }: Pick<PullView, "fix" | "tries_left">) {
  const left = `${tries_left === 1 ? "1 try" : `${tries_left} tries`} left`;
  return { off: "", on: left, working: `the agent is at it, ${left}`, stopped: "it has stopped" }[fix];
}
