// The page's words about pull requests.
import type { PullView } from "../../api/types";

export const FIX_LABEL = "Have its agent fix it";
export const FIX_SENTENCE =
  "Failed checks and comments by people with write access go to the agent, and its fixes are pushed without " +
  "asking: three tries at most, and it never merges.";

const FORK_ADVICE = /; `covey pr fork`.*$/;
const FOR_THE_PAGE: [RegExp, string][] = [
  [FORK_ADVICE, "."],
  [/ `pr log [^`]*` prints all of its output\./, ""],
  [/ Take that out of (.*), or add --allow FILE\./, " Take that out of $1."],
  [/push elsewhere with --branch/, "push to another branch"],
  [/(choose one|choose|name another) with --(?:base|branch)/, "$1 above"],
  [/, with --repo\./, "."],
  [/`worktree setup [^`]*` lets it run/, "let it run in the Git panel"],
  [/, or add --with-base to publish them here/, ""],
];

/** Returns a sentence of the host's without its advice on options and commands for which the page has a control. */
export const forThePage = (text: string) =>
  FOR_THE_PAGE.reduce((said, [advice, instead]) => said.replace(advice, instead), text);

/** Whether a refusal is one that a fork would get round. Its code is that of any refusal by a forge. */
export const advisesFork = (text: string) => FORK_ADVICE.test(text);

export const pushLabel = (pull: PullView | undefined) =>
  pull?.state === "open" ? `Update #${pull.number}…` : "Pull request…";

export const isFixing = (pull: Pick<PullView, "fix"> | undefined) => pull?.fix === "on" || pull?.fix === "working";

export function fixState({ fix, tries_left }: Pick<PullView, "fix" | "tries_left">) {
  const left = `${tries_left === 1 ? "1 try" : `${tries_left} tries`} left`;
  return { off: "", on: left, working: `the agent is at it, ${left}`, stopped: "it has stopped" }[fix];
}
