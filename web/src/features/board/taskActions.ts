// What can be done with a task. Its menu, its buttons and its keys are all made from these.
import {
  Ban,
  CircleCheck,
  CornerDownRight,
  Flag,
  Hand,
  MessageSquareReply,
  Pencil,
  Play,
  RotateCcw,
  SquareTerminal,
  Trash2,
  Undo2,
} from "lucide-react";
import { available, type Action } from "../../actions/action";
import { call } from "../../api/http";
import type { AttemptView, BoardTask } from "../../api/types";
import { openDialog } from "../../state/dialog";
import { attempt as request } from "../../state/notices";
import { goToPane, paneById, useView } from "../../state/view";
import { askForText, askToConfirm } from "../../ui/simpleDialogs";
import type { Card } from "./cards";
import { openEdit, openNewTask, openRace, openRun } from "./dialogs/open";
import { ReplyDialog, replyLabel } from "./dialogs/ReplyDialog";
import { shortTitle } from "./wording";

export const waitsForPerson = ({ stage }: AttemptView) => stage === "ready" || stage === "stuck";

/** Returns the way to the pane of one of some attempts, first of all to one that is blocked. */
export function paneAction(attempts: AttemptView[]): Action | undefined {
  const panes = attempts.flatMap(({ pane }) => paneById(useView.getState(), pane) ?? []);
  const pane = panes.find(({ state }) => state === "blocked") ?? panes[0];
  return pane && { key: "G", title: "Go to its pane", icon: SquareTerminal, run: () => goToPane(pane) };
}

export function replyAction(room: string, attempt: AttemptView): Action | false {
  const run = () => openDialog(ReplyDialog, { room, attempt });
  return waitsForPerson(attempt) && { key: "R", title: `${replyLabel(attempt)}…`, icon: MessageSquareReply, run };
}

export function startActions(room: string, { task: { task, status }, stage }: Card) {
  const mayStart = stage === "backlog" && status !== "claimed" && !useView.getState().device;
  return available(
    mayStart && { key: "S", title: "Run this task…", icon: Play, run: () => openRun(room, task) },
    mayStart && status === "open" && { key: "V", title: "Race it…", icon: Flag, run: () => openRace(room, task) },
  );
}

/** Returns an action that asks first. Its title, without the dots, is also the button's. */
function confirmed(
  action: Omit<Action, "run">,
  title: string,
  description: string,
  act: () => Promise<unknown>,
): Action {
  const question = {
    title,
    description,
    button: action.title,
    leave: "Leave it as it is",
    confirm: () => request(act()),
  };
  return { ...action, title: `${action.title}…`, run: () => askToConfirm(question) };
}

function endActions(room: string, { task, attempts, race }: Card) {
  const args = { room, task: task.task };
  const release = () => call("task release", args);
  const isUnderWay = attempts.length > 0;
  return available(
    isUnderWay &&
      !race &&
      confirmed(
        { title: "Begin again", icon: RotateCcw },
        `Begin #${task.task} again?`,
        "Its work is saved and removed, and a new agent starts from the base.",
        () => call("task retry", { ...args, fresh: true }),
      ),
    isUnderWay &&
      confirmed(
        { title: "Take over", icon: Hand },
        `Take over #${task.task}?`,
        "The board lets go of it, and leaves its pane and its worktree to you.",
        release,
      ),
    isUnderWay &&
      confirmed(
        { key: "X", title: "Cancel the work", icon: Ban },
        `Cancel the work on #${task.task}?`,
        "Its agent is ended and its work saved. The task goes back to the backlog.",
        () => call("task cancel", args),
      ),
    !isUnderWay &&
      task.status === "claimed" && {
        title: `Release from ${task.holder ?? "its holder"}`,
        icon: Undo2,
        run: () => request(release()),
      },
    !isUnderWay && task.queued && { title: "Take out of the run", icon: Undo2, run: () => request(release()) },
    !isUnderWay && task.status !== "done" && markDoneAction(room, task),
    !isUnderWay && deleteAction(room, task),
  );
}

export function markDoneAction(room: string, { task, title }: Pick<BoardTask, "task" | "title">): Action {
  const run = () =>
    askForText({
      title: `Finish task #${task}`,
      description: shortTitle(title),
      label: "Result (optional)",
      button: "Mark done",
      current: "",
      save: (result) => call("task done", { room, task, result: result || undefined }),
    });
  return { title: "Mark done…", icon: CircleCheck, run };
}

export function deleteAction(room: string, { task, title }: Pick<BoardTask, "task" | "title">): Action {
  const confirm = () => request(call("task remove", { room, task }));
  const run = () =>
    askToConfirm({ title: `Delete task #${task}?`, description: shortTitle(title), button: "Delete", confirm });
  return { key: "Delete", title: "Delete task…", icon: Trash2, run };
}

/** Returns a task's actions in groups. `about` narrows a race to the entry in view. */
export function taskActions(room: string, card: Card, about = card.attempts): Action[][] {
  const { task } = card.task;
  const [only] = about.length === 1 ? about : [];
  const isOpen = card.stage !== "done";
  return [
    available(only && replyAction(room, only), paneAction(about), ...startActions(room, card)),
    available(
      isOpen && { key: "E", title: "Edit…", icon: Pencil, run: () => openEdit(room, task) },
      isOpen && { title: "Add a task after this…", icon: CornerDownRight, run: () => openNewTask(room, task) },
    ),
    endActions(room, card),
  ].filter((group) => group.length > 0);
}
