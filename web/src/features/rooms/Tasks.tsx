import {
  Circle,
  CircleCheck,
  CircleDashed,
  Contrast,
  CornerDownRight,
  Ellipsis,
  Plus,
  SquareKanban,
  Undo2,
  X,
} from "lucide-react";
import { useRef, useState, type MouseEvent, type SubmitEvent } from "react";
import { available } from "../../actions/action";
import { call } from "../../api/http";
import type { RoomView, TaskView } from "../../api/types";
import { may } from "../../state/device";
import { attempt } from "../../state/notices";
import { useToolQuery } from "../../state/queries";
import { useView } from "../../state/view";
import { IconButton } from "../../ui/Button";
import { Problem, useRequest } from "../../ui/form";
import { arrowKeys } from "../../ui/keyboard";
import { openMenu } from "../../ui/Menu";
import { ImportButton } from "../board/ImportButton";
import { showBoard } from "../board/showing";
import { STAGES } from "../board/stages";
import { deleteAction, markDoneAction } from "../board/taskActions";
import { leadingAttempt } from "../board/waiting";
import { numbers, shortTitle } from "../board/wording";
import { IssueDetail } from "./IssueDetail";

const GROUPS = {
  claimed: { title: "In progress", icon: Contrast, status: "working" },
  open: { title: "Open", icon: Circle, status: "idle" },
  waiting: { title: "Waiting", icon: CircleDashed, status: "idle" },
  done: { title: "Done", icon: CircleCheck, status: "done" },
};

/** A room's tasks by status, with a field for adding one. */
export function Tasks({ room: view }: { room: RoomView }) {
  const room = view.name;
  const tasks = useToolQuery("task list", { room }, { staleOn: "board" })?.tasks;
  const [title, setTitle] = useState("");
  const [after, setAfter] = useState<number[]>([]);
  const { problem, send } = useRequest();
  const hasBoard = useView((view) => may(view, "board"));
  const input = useRef<HTMLInputElement>(null);

  function add(event: SubmitEvent) {
    event.preventDefault();
    if (!title.trim()) return;
    setTitle("");
    setAfter([]);
    send(() =>
      call("task add", { room, title, after }).catch((error: unknown) => {
        setTitle((next) => next || title);
        setAfter(after);
        throw error;
      }),
    );
  }

  function follow(task: number) {
    setAfter([...new Set([...after, task])]);
    input.current?.focus();
  }

  return (
    <div className="room-list" onKeyDown={arrowKeys("ArrowUp", "ArrowDown", "input, .room-row-main")}>
      <form className="room-entry" onSubmit={add}>
        <Plus />
        <input
          ref={input}
          data-keyboard
          aria-label="New task"
          placeholder="Add a task"
          value={title}
          onChange={({ target }) => setTitle(target.value)}
        />
        {after.length > 0 && (
          <span className="attachment">
            <span className="clip">after {numbers(after)}</span>
            <IconButton icon={X} label="Wait for no task" onClick={() => setAfter([])} />
          </span>
        )}
        <ImportButton room={room} />
        {hasBoard && <IconButton icon={SquareKanban} label="Show on the board" onClick={() => showBoard(room)} />}
      </form>
      <Problem text={problem} />
      {tasks?.length === 0 && (
        <p className="room-empty">
          No tasks yet. Add some, and ask the agents to claim them. Each goes to exactly one.
        </p>
      )}
      {Object.entries(GROUPS).map(([status, { title }]) => {
        const group = tasks?.filter((task) => task.status === status) ?? [];
        return (
          group.length > 0 && (
            <div key={status}>
              <h3 className="caption">
                {title} <span>{group.length}</span>
              </h3>
              <ul aria-label={title}>
                {group.map((task) => (
                  <TaskRow key={task.task} task={task} room={room} onFollow={follow} />
                ))}
              </ul>
            </div>
          )
        );
      })}
    </div>
  );
}

function TaskRow({ task: view, room, onFollow }: { task: TaskView; room: string; onFollow: (task: number) => void }) {
  const { task, title, status, holder, result, after, waits_for, added_by, url } = view;
  const [open, setOpen] = useState(false);
  const hasBoard = useView((view) => may(view, "board"));
  const stage = useView(({ boards }) => {
    const attempts = boards.find((board) => board.room === room)?.attempts;
    return leadingAttempt(attempts?.filter((one) => one.task === task) ?? [])?.stage;
  });
  const { icon: Icon, status: colour } = stage ? STAGES[stage] : GROUPS[status];

  const showMenu = (event: MouseEvent) =>
    openMenu(event, `Task ${task}`, [
      available(
        hasBoard && { title: "Show on the board", icon: SquareKanban, run: () => showBoard(room, task) },
        status !== "done" && markDoneAction(room, view),
        status === "claimed" && {
          title: `Release from ${holder}`,
          icon: Undo2,
          run: () => attempt(call("task release", { room, task })),
        },
        status !== "done" && { title: "Add a task after this", icon: CornerDownRight, run: () => onFollow(task) },
      ),
      [{ ...deleteAction(room, view), key: undefined }],
    ]);
  return (
    <li>
      <div className="room-row" onContextMenu={showMenu}>
        <button type="button" className="room-row-main" aria-expanded={open} onClick={() => setOpen(!open)}>
          <Icon data-status={colour} />
          <span className="room-row-end muted">#{task}</span>
          <span className="room-row-title clip">{shortTitle(title)}</span>
          <span className="room-row-end muted">
            {status === "waiting" ? `after ${numbers(waits_for)}` : (stage ?? holder)}
          </span>
        </button>
        <IconButton icon={Ellipsis} label={`Actions for task ${task}`} aria-haspopup="menu" onClick={showMenu} />
      </div>
      {open ? (
        <div className="room-detail">
          <p className="as-typed">{title}</p>
          {url && <IssueDetail room={room} task={task} url={url} />}
          {result && <p className="as-typed">Result: {result}</p>}
          <p className="muted">
            Added by {added_by}
            {after.length > 0 && `, to follow ${numbers(after)}`}
          </p>
        </div>
      ) : (
        result && <p className="room-detail clip muted">{result.slice(0, 300)}</p>
      )}
    </li>
  );
}
