// A pull request's state as a few marks. Each has its own shape and words, so that colour never carries it alone.
import {
  Check,
  Clock,
  Eye,
  FileDiff,
  GitMerge,
  GitPullRequest,
  GitPullRequestClosed,
  GitPullRequestDraft,
  OctagonX,
  ThumbsUp,
  TriangleAlert,
  type LucideIcon,
} from "lucide-react";
import type { PullView } from "../../api/types";
import type { Status } from "../../state/status";

export interface Mark {
  icon: LucideIcon;
  status: Status;
  words: string;
}

type Facts = Pick<PullView, "state" | "draft" | "checks" | "review" | "conflicts">;

const STATES = {
  open: { icon: GitPullRequest, status: "idle", words: "open" },
  draft: { icon: GitPullRequestDraft, status: "idle", words: "draft" },
  merged: { icon: GitMerge, status: "done", words: "merged" },
  closed: { icon: GitPullRequestClosed, status: "idle", words: "closed" },
} satisfies Record<string, Mark>;

export const CHECKS = {
  failed: { icon: OctagonX, status: "failed", words: "checks failed" },
  pending: { icon: Clock, status: "working", words: "checks running" },
  passed: { icon: Check, status: "done", words: "checks passed" },
} satisfies Record<string, Mark>;

const REVIEWS = {
  "changes requested": { icon: FileDiff, status: "blocked", words: "changes requested" },
  requested: { icon: Eye, status: "idle", words: "review requested" },
  approved: { icon: ThumbsUp, status: "done", words: "approved" },
} satisfies Record<string, Mark>;

const CONFLICTS: Mark = { icon: TriangleAlert, status: "blocked", words: "conflicts" };
const WORST_FIRST: Status[] = ["failed", "blocked", "working", "idle", "done"];

export const stateOf = ({ state, draft }: Facts): Mark => STATES[state === "open" && draft ? "draft" : state];

/** Returns the marks for checks, review and conflicts, the worst first. They no longer matter once it has ended. */
export function marksOf({ state, checks, review, conflicts }: Facts): Mark[] {
  if (state !== "open") return [];
  return [checks !== "none" && CHECKS[checks], conflicts && CONFLICTS, review !== "none" && REVIEWS[review]]
    .filter((mark) => !!mark)
    .toSorted((a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status));
}

export const inWords = (pull: Facts) => [stateOf(pull), ...marksOf(pull)].map(({ words }) => words).join(", ");
