// The small signs on a card and in a task's view. Each has a shape and words, so that colour never carries it alone.
import "./marks.css";
import {
  ArrowRight,
  Check,
  CircleSlash,
  Eye,
  FileDiff,
  GitPullRequest,
  OctagonX,
  ThumbsUp,
  TriangleAlert,
} from "lucide-react";
import type { AttemptView, BoardTask } from "../../api/types";
import { statusAndReason } from "../../state/status";
import { goToPane, paneById, useView } from "../../state/view";
import { ExternalLink } from "../../ui/ExternalLink";
import { PaneMark } from "../../ui/StatusLabel";
import type { Mark } from "../pull_requests/marks";
import { STAGES, type Stage } from "./stages";

export const CHECKS: Record<NonNullable<AttemptView["check"]>, Mark> = {
  passed: { icon: Check, status: "done", words: "check passed" },
  failed: { icon: OctagonX, status: "failed", words: "check failed" },
  conflict: { icon: TriangleAlert, status: "blocked", words: "conflicts" },
  none: { icon: CircleSlash, status: "idle", words: "no check" },
};

export const REVIEWS: Record<NonNullable<AttemptView["review"]>, Mark> = {
  reviewing: { icon: Eye, status: "working", words: "in review" },
  approved: { icon: ThumbsUp, status: "done", words: "approved" },
  "changes requested": { icon: FileDiff, status: "blocked", words: "changes requested" },
  "no verdict": { icon: CircleSlash, status: "idle", words: "no verdict" },
  failed: { icon: OctagonX, status: "failed", words: "review failed" },
};

/** A mark with its words, or where room is short with only its shape. */
export function Sign({ mark: { icon: Icon, status, words }, brief }: { mark: Mark; brief?: boolean }) {
  return (
    <span className="board-sign" data-status={status} title={brief ? words : undefined}>
      <Icon /> <span className={brief ? "unseen" : undefined}>{words}</span>
    </span>
  );
}

export function StageIcon({ stage }: { stage: Stage }) {
  const { icon: Icon, status } = STAGES[stage];
  // Of the shapes of this colour, only the half circle is meant to be filled.
  return <Icon data-status={status} data-outline={stage !== "working" || undefined} />;
}

export function PullLink({ url, tabIndex }: { url: string; tabIndex?: number }) {
  const number = /\d+$/.exec(url)?.[0];
  return (
    <ExternalLink href={url} className="board-sign" aria-label={`Pull request ${number ?? ""}`} tabIndex={tabIndex}>
      <GitPullRequest /> {number ?? "pull request"}
    </ExternalLink>
  );
}

/** The tasks that one comes after. Those that are done are struck through. */
export function After({ task: { after, waits_for } }: { task: BoardTask }) {
  if (after.length === 0) return null;
  const isDone = (task: number) => !waits_for.includes(task);
  const unfinishedFirst = after.toSorted((a, b) => Number(isDone(a)) - Number(isDone(b)));
  return (
    <span className="board-after clip">
      after
      {unfinishedFirst.map((task) =>
        isDone(task) ? (
          <span key={task}>
            {" "}
            <s title="Done">#{task}</s>
            <span className="unseen"> (done)</span>
          </span>
        ) : (
          <span key={task}>
            {" "}
            <b title="Not done yet">#{task}</b>
          </span>
        ),
      )}
    </span>
  );
}

/** The way to an attempt's pane, while its agent waits there for the person. */
export function BlockedPane({ attempt, tabIndex }: { attempt: AttemptView; tabIndex?: number }) {
  const pane = useView((view) => {
    const found = paneById(view, attempt.pane);
    return found?.state === "blocked" ? found : undefined;
  });
  if (!pane) return null;
  return (
    <button
      type="button"
      className="board-blocked"
      aria-label={`Go to ${pane.handle}, which is ${statusAndReason(pane)}`}
      title={`Go to ${pane.handle} (G)`}
      tabIndex={tabIndex}
      onClick={() => goToPane(pane)}
    >
      <PaneMark pane={pane} /> <span className="clip">Needs you</span> <ArrowRight />
    </button>
  );
}

/** An attempt's agent and machine, with the state of its pane. */
export function Worker({ attempt: { agent, machine, pane: id } }: { attempt: AttemptView }) {
  const pane = useView((view) => paneById(view, id));
  const name = machine ? `${agent} on ${machine}` : agent;
  return (
    <span className="board-worker" title={pane ? `${name}, ${statusAndReason(pane)}` : name}>
      {pane && pane.state !== "idle" && <PaneMark pane={pane} />} <span className="clip">{name}</span>
      {pane && <span className="unseen">{statusAndReason(pane)}</span>}
    </span>
  );
}
