import "./task.css";
import "./race.css";
import { ArrowLeft, SearchX } from "lucide-react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import type { AttemptDetail } from "../../../api/types";
import { useToolAnswer } from "../../../state/queries";
import { useView } from "../../../state/view";
import { Button, IconButton } from "../../../ui/Button";
import { Empty } from "../../../ui/Empty";
import { WithCode } from "../../../ui/WithCode";
import { cardOf, type Card } from "../cards";
import { StageIcon } from "../marks";
import { STAGES } from "../stages";
import { boardOf } from "../state";
import { taskActions } from "../taskActions";
import { hasKeyboard, runByKey, useKeys } from "../useKeys";
import { shortTitle, standingOf } from "../wording";
import { AttemptWork, type WorkProps } from "./AttemptWork";
import { Part, TextPart } from "./parts";
import { RaceEntries } from "./RaceEntries";
import { TaskBar } from "./TaskBar";

/** Returns the attempt that a task's view begins with: the one under way, or the one that has landed. */
const mainAttempt = (attempts: AttemptDetail[], { race }: Card) =>
  race ? undefined : attempts.findLast(({ stage, ending }) => stage !== null || ending === "landed");

/** One task in full, with whatever has been tried. */
export function TaskPage({ room, number, onClose }: { room: string; number: number; onClose: () => void }) {
  const board = useView((view) => boardOf(view, room));
  const live = board?.attempts.filter(({ task }) => task === number) ?? [];
  const options = { staleOn: "tasks", version: JSON.stringify(live) } as const;
  const { answer: task, problem, code } = useToolAnswer("task show", { room, task: number }, options);
  const [chosen, setChosen] = useState<number>();
  const page = useRef<HTMLDivElement>(null);
  useKeys(page, (event) => runByKey(event, [{ key: "Escape", run: onClose }]));

  // The topic is ahead of the answer, so what it has comes from there.
  const attempts =
    task?.attempts.map((one) => ({ ...one, ...live.find(({ attempt }) => attempt === one.attempt) })) ?? [];
  const card = task && cardOf(task, board);
  const main = card && mainAttempt(attempts, card);
  const attempt = attempts.find((one) => one.attempt === chosen) ?? main;

  const isDeleted = task !== undefined && code === "not_found";
  const leave = useEffectEvent(onClose);
  useEffect(() => {
    if (isDeleted) leave();
  }, [isDeleted]);

  // What had the keyboard may have gone with the part that was shown before.
  useEffect(() => {
    if (hasKeyboard(null)) page.current?.querySelector<HTMLElement>("[data-keyboard]")?.focus({ preventScroll: true });
  });

  function content(card: Card) {
    const heading = (
      <>
        <Heading card={card} onClose={onClose} />
        {attempts.length > (main ? 1 : 0) && (
          <select
            aria-label="Attempt"
            value={attempt?.attempt ?? ""}
            onChange={({ target }) => setChosen(Number(target.value))}
          >
            {!main && <option value="">{card.race ? "All entries" : "The task"}</option>}
            {attempts.map((one, index) => (
              <option key={one.attempt} value={one.attempt}>
                Attempt {index + 1}: {one.agent}, {one.stage ?? one.ending}
              </option>
            ))}
          </select>
        )}
      </>
    );
    const shared = { room, card, heading };
    if (attempt) return <AttemptWork key={attempt.attempt} attempt={attempt} {...shared} />;
    if (card.race)
      return <RaceEntries entries={attempts.filter(({ stage }) => stage)} onOpen={setChosen} {...shared} />;
    return <Unstarted {...shared} />;
  }

  return (
    <div ref={page} className="task-page" role="group" aria-label={`Task ${number}`}>
      {card && content(card)}
      {!card && problem && (
        <Empty icon={<SearchX />} title={`Task #${number} cannot be shown`}>
          <p>
            <WithCode text={problem} />
          </p>
          <Button data-keyboard onClick={onClose}>
            Back to the board
          </Button>
        </Empty>
      )}
    </div>
  );
}

function Heading({ card: { task, stage }, onClose }: { card: Card; onClose: () => void }) {
  const onDevice = useView((view) => !!view.device);
  return (
    <>
      {!onDevice && (
        <IconButton icon={ArrowLeft} label="Back to the board" title="Back to the board (Esc)" onClick={onClose} />
      )}
      <h2 className="clip">
        <span className="muted">#{task.task}</span> <bdi>{shortTitle(task.title)}</bdi>
      </h2>
      <span className="task-stage">
        <StageIcon stage={stage} />{" "}
        <span className="clip">{stage === "backlog" ? standingOf(task) : STAGES[stage].title}</span>
      </span>
    </>
  );
}

/** A task with no attempt to show: one in the backlog, or one that was done without the board. */
function Unstarted({ room, card, heading }: WorkProps) {
  const { task } = card;
  return (
    <>
      <TaskBar heading={heading} actions={taskActions(room, card)} />
      <div className="task-alone" tabIndex={0} role="group" aria-label="About the task" data-keyboard>
        <TextPart room={room} task={task} />
        {task.result && (
          <Part title="Result">
            <p className="task-prose">{task.result}</p>
          </Part>
        )}
      </div>
    </>
  );
}
