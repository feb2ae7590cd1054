import "./cards.css";
import { Clock, Flag, Paperclip, Repeat2, Trophy, UserRound } from "lucide-react";
import { memo, useLayoutEffect, useRef, type MouseEvent } from "react";
import type { AttemptView, BoardTask } from "../../../api/types";
import { counted } from "../../../state/format";
import { reuseUnchanged } from "../../../state/share";
import { Age } from "../../../ui/Age";
import { openMenu } from "../../../ui/Menu";
import { WithCode } from "../../../ui/WithCode";
import { Counts } from "../../review/Counts";
import type { Card, Relation } from "../cards";
import { After, BlockedPane, CHECKS, PullLink, REVIEWS, Sign, StageIcon, Worker } from "../marks";
import { showBoard } from "../showing";
import { selectTask } from "../state";
import { taskActions } from "../taskActions";
import { hasKeyboard } from "../useKeys";
import { costOf, RACE_WORDS, shortTitle } from "../wording";

interface Props {
  room: string;
  card: Card;
  /** Whether the keys act on this card. It is the one stop for Tab among the cards. */
  isSelected?: boolean;
  /** How it depends on the card that is selected or pointed at, and that card's number. */
  relation?: Relation;
  relatedTo?: number;
}

// Each list from the host has new objects for the tasks that have moved up, so these are compared by content.
const isSame = (before: Props, next: Props) => reuseUnchanged(before, next) === before;

/** One task on the board. A click anywhere on it opens the task. */
export const TaskCard = memo(function TaskCard({ room, card, isSelected, relation, relatedTo }: Props) {
  const { task, attempts, race, stage } = card;
  const [attempt] = race ? [] : attempts;
  const title = useRef<HTMLButtonElement>(null);
  const tabIndex = isSelected === false ? -1 : 0;

  // A card that moves to another column is made anew, and takes the keyboard along.
  useLayoutEffect(() => {
    const isFree = hasKeyboard(null) || document.activeElement?.matches(".board-columns");
    if (isSelected && isFree) title.current?.focus({ preventScroll: true });
  });

  function open({ target }: MouseEvent) {
    if (!(target as Element).closest("a, .board-blocked")) showBoard(room, task.task);
  }
  function showMenu(event: MouseEvent) {
    selectTask(room, task.task);
    openMenu(event, `Task ${task.task}`, taskActions(room, card));
  }

  return (
    <div
      className="task-card"
      data-task={task.task}
      data-stage={stage}
      data-selected={isSelected || undefined}
      data-relation={relation}
      onClick={open}
      onContextMenu={showMenu}
    >
      <div className="task-card-line">
        <span>#{task.task}</span>
        {race && <Sign mark={{ icon: Flag, status: "idle", words: "race" }} />}
        {attempt && <Worker attempt={attempt} />}
        {stage === "backlog" && <Standing task={task} />}
        {attempt && <Age since={attempt.since} />}
      </div>
      <button
        ref={title}
        type="button"
        className="task-card-title"
        tabIndex={tabIndex}
        data-keyboard={isSelected || undefined}
        aria-label={`#${task.task} ${shortTitle(task.title)}`}
        onFocus={() => selectTask(room, task.task)}
      >
        <span dir="auto">{shortTitle(task.title)}</span>
      </button>
      {attempt && <Progress attempt={attempt} task={task} tabIndex={tabIndex} />}
      {race && <Entries card={card} tabIndex={tabIndex} />}
      {relation && (
        <span className="task-card-relation">
          {relation} #{relatedTo}
        </span>
      )}
    </div>
  );
}, isSame);

/** What there is to say of a task in the backlog. */
function Standing({ task }: { task: BoardTask }) {
  const files = task.attachments.length;
  return (
    <>
      <After task={task} />
      <span className="task-card-end">
        {files > 0 && <Sign brief mark={{ icon: Paperclip, status: "idle", words: counted(files, "attachment") }} />}
        {task.status === "claimed" ? (
          <span className="board-worker" title={`Claimed by ${task.holder ?? ""}`}>
            <UserRound /> <span className="unseen">claimed by</span> <span className="clip">{task.holder}</span>
          </span>
        ) : (
          task.agent && (
            <span className="clip" title="The agent that it prefers">
              {task.agent}
            </span>
          )
        )}
        {task.queued && <Sign brief={task.after.length > 0} mark={{ icon: Clock, status: "idle", words: "queued" }} />}
      </span>
    </>
  );
}

function Progress({ attempt, task, tabIndex }: { attempt: AttemptView; task: BoardTask; tabIndex: number }) {
  const { sentence, changed, added, removed, check, review, tries, pull } = attempt;
  const cost = costOf(attempt.spending);
  return (
    <>
      <p className="task-card-sentence" title={sentence}>
        <WithCode text={sentence} />
      </p>
      <BlockedPane attempt={attempt} tabIndex={tabIndex} />
      <div className="task-card-line" data-wraps>
        {changed > 0 && <Counts added={added} removed={removed} />}
        {check && <Sign brief mark={CHECKS[check]} />}
        {review && <Sign brief mark={REVIEWS[review]} />}
        {tries > 0 && (
          <span className="board-sign" title={`${counted(tries, "problem")} went back to its agent`}>
            <Repeat2 /> {tries} <span className="unseen">sent back</span>
          </span>
        )}
        {pull && <PullLink url={pull} tabIndex={tabIndex} />}
        <After task={task} />
        {cost && (
          <span className="task-card-end" title="An estimate at list prices">
            {cost}
          </span>
        )}
      </div>
    </>
  );
}

function Entries({ card: { attempts, race }, tabIndex }: { card: Card; tabIndex: number }) {
  return (
    <>
      <p className="task-card-sentence">{race && RACE_WORDS[race.status]}</p>
      {attempts.map((attempt) => (
        <div key={attempt.attempt} className="task-card-line" title={attempt.sentence}>
          <StageIcon stage={attempt.stage ?? "done"} />
          <span className="clip">{attempt.agent}</span> <span className="unseen">{attempt.stage}</span>
          {attempt.name === race?.verdict?.winner && (
            <Sign brief mark={{ icon: Trophy, status: "idle", words: "the judge's choice" }} />
          )}
          <span className="task-card-end">
            <Counts added={attempt.added} removed={attempt.removed} />
          </span>
        </div>
      ))}
      {attempts.map((attempt) => (
        <BlockedPane key={attempt.attempt} attempt={attempt} tabIndex={tabIndex} />
      ))}
    </>
  );
}
