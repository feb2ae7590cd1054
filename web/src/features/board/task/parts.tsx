// The parts that a task's view and a race's entries are made of.
import "../../chat/messages.css";
import type { ReactNode } from "react";
import type { AttemptDetail, BoardTask } from "../../../api/types";
import { ExternalLink } from "../../../ui/ExternalLink";
import { lazyComponent } from "../../../ui/lazyComponent";
import { WithCode } from "../../../ui/WithCode";
import { CommandOutput } from "../../worktrees/CommandOutput";
import { BlockedPane, CHECKS, PullLink, REVIEWS, Sign, Worker } from "../marks";
import { showBoard } from "../showing";
import { costOf, timeOf, tokensOf } from "../wording";

const Markdown = lazyComponent("The answer", async () => (await import("../../chat/Markdown")).Markdown);

const CLOCK = new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });

export function Part({ title, mark, children }: { title: string; mark?: ReactNode; children: ReactNode }) {
  return (
    <div className="task-part" role="group" aria-label={title}>
      <div>
        <h3 className="caption">{title}</h3> {mark}
      </div>
      {children}
    </div>
  );
}

export function Fact({ name, children }: { name: string; children: ReactNode }) {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

/** What an attempt is doing, why it is stuck, or how it has ended. */
export function Sentence({ attempt }: { attempt: AttemptDetail }) {
  return (
    <div className="task-sentence" data-stage={attempt.stage}>
      <p role="status">
        <WithCode text={attempt.sentence} />
      </p>
      <BlockedPane attempt={attempt} />
    </div>
  );
}

export function Figures({ attempt }: { attempt: AttemptDetail }) {
  const { seconds, spending, tries, pull, is_in_race } = attempt;
  const cost = costOf(spending);
  return (
    <dl className="task-facts">
      <Fact name="Agent">
        <Worker attempt={attempt} />
      </Fact>
      <Fact name="Time at work">{timeOf(seconds)}</Fact>
      <Fact name="Tokens">{tokensOf(spending) ?? "unknown"}</Fact>
      <Fact name="Cost">{cost ? `${cost} at list prices` : "unknown"}</Fact>
      {!is_in_race && <Fact name="Worktree">{attempt.name}</Fact>}
      {tries > 0 && <Fact name="Sent back">{tries === 1 ? "once" : `${tries} times`}</Fact>}
      {pull && (
        <Fact name="Pull request">
          <PullLink url={pull} />
        </Fact>
      )}
    </dl>
  );
}

export function CheckPart({ attempt: { check_result: check } }: { attempt: AttemptDetail }) {
  return (
    <Part title="Check" mark={check ? <Sign mark={CHECKS[check.status]} /> : <span className="muted">not run</span>}>
      {check?.command && <code className="muted">$ {check.command}</code>}
      {check?.output && <CommandOutput text={check.output} />}
    </Part>
  );
}

export function ReviewPart({ attempt: { review_result: review } }: { attempt: AttemptDetail }) {
  return (
    review && (
      <Part title={`Review by ${review.agent}`} mark={<Sign mark={REVIEWS[review.status]} />}>
        <p className="task-prose">{review.text}</p>
      </Part>
    )
  );
}

export function AnswerPart({ attempt: { answer, agent } }: { attempt: AttemptDetail }) {
  return (
    answer && (
      <Part title={`What ${agent} says`}>
        <div className="message" data-kind="agent">
          <Markdown text={answer} />
        </div>
      </Part>
    )
  );
}

export function HistoryPart({ attempt: { history } }: { attempt: AttemptDetail }) {
  return (
    history.length > 0 && (
      <Part title="History">
        <ul className="task-history">
          {history.map(({ time, text }, index) => (
            <li key={index}>
              <time title={new Date(time * 1000).toLocaleString()}>{CLOCK.format(time * 1000)}</time>
              <span>
                <WithCode text={text} />
              </span>
            </li>
          ))}
        </ul>
      </Part>
    )
  );
}

/** What the task asks for, as it was written. */
export function TextPart({ room, task }: { room: string; task: BoardTask }) {
  const { title, body, url, attachments, after, waits_for, agent, added_by } = task;
  return (
    <Part title="Task">
      <p className="task-prose" dir="auto">
        <strong>{title}</strong>
      </p>
      {body && (
        <p className="task-prose" dir="auto">
          {body}
        </p>
      )}
      <dl className="task-facts">
        {url && (
          <Fact name="Issue">
            <ExternalLink href={url}>{url}</ExternalLink>
          </Fact>
        )}
        {after.length > 0 && (
          <Fact name="After">
            {after.map((other) => (
              <button key={other} type="button" className="task-link" onClick={() => showBoard(room, other)}>
                #{other} <span className="muted">{waits_for.includes(other) ? "not done" : "done"}</span>
              </button>
            ))}
          </Fact>
        )}
        {attachments.length > 0 && <Fact name="Attached">{attachments.join(", ")}</Fact>}
        {agent && <Fact name="Prefers">{agent}</Fact>}
        <Fact name="Added by">{added_by}</Fact>
      </dl>
    </Part>
  );
}
