import "../board/board.css";
import "./boardScreen.css";
import { SquarePen } from "lucide-react";
import { useState } from "react";
import { useView } from "../../state/view";
import { Button, IconButton } from "../../ui/Button";
import { Problem } from "../../ui/form";
import type { Card } from "../board/cards";
import { QuickAdd } from "../board/columns/QuickAdd";
import { TaskCard } from "../board/columns/TaskCard";
import { openNewTask } from "../board/dialogs/open";
import { StageIcon } from "../board/marks";
import { PauseButton, RunState } from "../board/RunState";
import { STAGES, type Stage } from "../board/stages";
import { boardOf } from "../board/state";
import { TaskPage } from "../board/task/TaskPage";
import { useColumns } from "../board/useColumns";
import { useReportView } from "../notifications/visibility";
import { ScreenHeader } from "./ScreenHeader";

const WAITING_FIRST: Stage[] = ["stuck", "ready", "working", "checking", "review", "landing", "backlog", "done"];
const SHOWN_AT_ONCE = 25;

/** A room's board on a paired device, as one list, or else the task that is open on it. */
export function BoardScreen({ room, task }: { room: string; task?: number }) {
  useReportView();
  if (task === undefined) return <TaskList room={room} />;
  return (
    <>
      <ScreenHeader title={`Task #${task}`} note={room} />
      <TaskPage key={task} room={room} number={task} onClose={() => history.back()} />
    </>
  );
}

function TaskList({ room }: { room: string }) {
  const { columns, total, problem } = useColumns(room);
  const run = useView((view) => boardOf(view, room)?.run);
  return (
    <>
      <ScreenHeader title={room} note="Board">
        <PauseButton room={room} run={run} />
        <IconButton icon={SquarePen} label="New task…" onClick={() => openNewTask(room)} />
      </ScreenHeader>
      <div className="device-home device-board">
        <RunState run={run} />
        <QuickAdd room={room} isEndHidden={!!total} />
        <Problem text={problem} />
        {total === 0 && <p className="muted">No tasks yet. Add one here, and start a run on the computer.</p>}
        {WAITING_FIRST.map(
          (stage) =>
            columns[stage].length > 0 && <Section key={stage} room={room} stage={stage} cards={columns[stage]} />,
        )}
      </div>
    </>
  );
}

function Section({ room, stage, cards }: { room: string; stage: Stage; cards: Card[] }) {
  const [shown, setShown] = useState(SHOWN_AT_ONCE);
  const { title } = STAGES[stage];
  return (
    <section aria-label={title}>
      <h2 className="caption">
        <StageIcon stage={stage} /> {title} <span>{cards.length}</span>
      </h2>
      <ul>
        {cards.slice(0, shown).map((card) => (
          <li key={card.task.task}>
            <TaskCard room={room} card={card} />
          </li>
        ))}
      </ul>
      {cards.length > shown && <Button onClick={() => setShown(shown * 2)}>Show more</Button>}
    </section>
  );
}
