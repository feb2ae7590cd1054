// The part of the Git panel about one worktree's pull request and its push.
import "../landing/finish.css";
import "./panel.css";
import { BrushCleaning, GitPullRequest, RefreshCw, X } from "lucide-react";
import { errorMessage } from "../../api/http";
import type { CheckView, PullView, SubmissionView } from "../../api/types";
import { closeDialog, openDialog } from "../../state/dialog";
import { counted } from "../../state/format";
import { attempt, showProblem } from "../../state/notices";
import { useView } from "../../state/view";
import { Button, IconButton } from "../../ui/Button";
import { ExternalLink } from "../../ui/ExternalLink";
import { useRequest } from "../../ui/form";
import { StatusMark } from "../../ui/StatusLabel";
import { WithCode } from "../../ui/WithCode";
import { LabelledSwitch } from "../landing/LandingChoices";
import { CleanUpDialog } from "../worktrees/CleanUpDialog";
import { CommandOutput } from "../worktrees/CommandOutput";
import { openPull } from "./dialogs";
import { Logs } from "./Logs";
import { isUnderWay, pullAt, submissionAt } from "./lookup";
import { CHECKS, marksOf, stateOf } from "./marks";
import { MarkLabel, PullNumber } from "./PullMarks";
import { cancelPush, refreshPulls, setFixing } from "./requests";
import { Trouble } from "./Trouble";
import { FIX_LABEL, FIX_SENTENCE, fixState, isFixing, pushLabel } from "./wording";

interface Place {
  workspace: number;
  path: string;
}

export function PullButton({ workspace, path }: Place) {
  const label = useView((view) => pushLabel(pullAt(view, workspace, path)));
  return (
    <Button onClick={() => openPull(workspace, path)}>
      <GitPullRequest /> {label}
    </Button>
  );
}

export function PullPanel({ workspace, path }: Place) {
  const pull = useView((view) => pullAt(view, workspace, path));
  const submission = useView((view) => submissionAt(view, workspace, path));
  return (
    <>
      {pull && <Detail key={pull.url} pull={pull} path={path} isPushing={isUnderWay(submission)} />}
      {submission && <PushRow submission={submission} />}
    </>
  );
}

function Detail({ pull, path, isPushing }: { pull: PullView; path: string; isPushing: boolean }) {
  const refreshing = useRequest();
  const fixing = useRequest();
  const state = stateOf(pull);
  function refresh() {
    if (!refreshing.busy)
      refreshing.send(() => refreshPulls(pull.workspace).catch((error: unknown) => showProblem(errorMessage(error))));
  }
  const remove = () =>
    openDialog(CleanUpDialog, { workspace: String(pull.workspace), only: path, onClose: closeDialog });
  const trouble = pull.trouble !== pull.needs_you && pull.trouble;
  return (
    <section className="pull-panel" aria-label="Pull request">
      <div className="pull-heading">
        <PullNumber pull={pull} />
        <b className="clip" title={pull.title}>
          {pull.title}
        </b>
        <IconButton icon={RefreshCw} label="Refresh" aria-busy={refreshing.busy} onClick={refresh} />
      </div>
      <div className="pull-facts">
        <span data-status={state.status}>{state.words}</span>
        {marksOf(pull).map((mark) => (
          <MarkLabel key={mark.words} mark={mark} />
        ))}
        {pull.comments > 0 && <span className="muted">{counted(pull.comments, "comment")} below</span>}
        <span className="clip muted" title={`From ${pull.branch} into ${pull.base} of ${pull.repository}`}>
          by {pull.author}, into {pull.base} of {pull.repository}
        </span>
      </div>
      {pull.needs_you && (
        <div className="pull-needs" role="status">
          <StatusMark status="failed" />
          <p>
            <WithCode text={pull.needs_you} />
          </p>
          {/* The same call would stop the push. */}
          {!isPushing && <Button onClick={() => attempt(cancelPush(pull))}>Dismiss</Button>}
        </div>
      )}
      {trouble && (
        <p className="git-warning" role="status">
          This may be out of date. <WithCode text={trouble} />
        </p>
      )}
      {pull.state === "open" && (
        <>
          <Checks pull={pull} />
          <div className="pull-facts" title={FIX_SENTENCE} aria-busy={fixing.busy}>
            <LabelledSwitch
              label={FIX_LABEL}
              on={isFixing(pull)}
              onChange={(on) => fixing.send(() => setFixing(pull, on))}
            />
            <span className="muted">{fixState(pull) || "Its fixes are then pushed without asking."}</span>
          </div>
          <Trouble text={fixing.problem} />
        </>
      )}
      {pull.state === "merged" && (
        <Button onClick={remove}>
          <BrushCleaning /> Remove the worktree…
        </Button>
      )}
    </section>
  );
}

/** The checks. They are folded away unless one has failed, since the diff needs the room. */
function Checks({ pull }: { pull: PullView }) {
  const runs = pull.check_runs;
  if (runs.length === 0) return null;
  const tally = Object.keys(CHECKS).flatMap((status) => {
    const count = runs.filter((one) => one.status === status).length;
    return count > 0 ? [`${count} ${status}`] : [];
  });
  const failed = runs.filter(({ status }) => status === "failed");
  return (
    <details className="pull-checks" open={failed.length > 0}>
      <summary>Checks: {tally.join(", ")}</summary>
      <ul aria-label="Checks">
        {runs.map((check, index) => (
          <CheckRow key={index} check={check} />
        ))}
      </ul>
      {failed.length > 0 && <Logs key={JSON.stringify(failed)} subject={pull} />}
    </details>
  );
}

function CheckRow({ check: { name, status, summary, url } }: { check: CheckView }) {
  const { icon: Icon, status: colour } = CHECKS[status];
  return (
    <li>
      <Icon data-status={colour} role="img" aria-label={status} />
      <ExternalLink href={url} className="clip">
        {name}
      </ExternalLink>
      <span className="clip muted" title={summary}>
        {summary}
      </span>
    </li>
  );
}

function markOf({ needs_you, status }: SubmissionView) {
  if (needs_you) return "failed";
  return status === "pending" ? "blocked" : "working";
}

function PushRow({ submission }: { submission: SubmissionView }) {
  const { workspace, path, status, sentence, needs_you, output } = submission;
  const mark = markOf(submission);
  return (
    <section className="landing-queue" aria-label="Push">
      <ul>
        <li>
          <button type="button" title={sentence} onClick={() => openPull(workspace, path)}>
            <StatusMark status={mark} />
            <span>Push</span>
            <span data-status={mark}>{status}</span>
            <small className="clip muted">{sentence}</small>
          </button>
          <IconButton
            icon={X}
            label={needs_you ? "Dismiss the push" : "Stop the push"}
            onClick={() => attempt(cancelPush(submission))}
          />
        </li>
      </ul>
      {output && !needs_you && <CommandOutput text={output} />}
    </section>
  );
}
