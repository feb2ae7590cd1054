// The fields of a task's dialog, and the arguments that come of them.
import type { AddTaskArgs, BoardTask, EditTaskArgs } from "../../../api/types";

export interface TaskFields {
  title: string;
  body: string;
  /** The numbers of the tasks that it comes after, as they were typed. */
  after: string;
  agent: string;
  /** The paths of uploaded files that are still to be attached. */
  attach: string[];
  /** The names of attachments that are to go. */
  detach: string[];
}

export const fieldsOf = (task: BoardTask | undefined): TaskFields => ({
  title: task?.title ?? "",
  body: task?.body ?? "",
  after: task?.after.join(", ") ?? "",
  agent: task?.agent ?? "",
  attach: [],
  detach: [],
});

export const numbersIn = (text: string) => [...new Set(text.match(/\d+/g)?.map(Number))];

function readAfter(text: string) {
  if (/[^\d\s,#]/.test(text)) throw new Error("“After” takes the numbers of tasks, as in 3, 5.");
  return numbersIn(text);
}

// A paired device is refused any argument that it has no right to, even an empty one.
const unlessEmpty = <Item>(items: Item[]) => (items.length > 0 ? items : undefined);

export const addArguments = ({ title, body, after, agent, attach }: TaskFields): AddTaskArgs => ({
  title: title.trim(),
  body: body.trim() || undefined,
  after: unlessEmpty(readAfter(after)),
  agent: agent || undefined,
  attach: unlessEmpty(attach),
});

/** Returns the arguments that change only what the person has changed, or undefined if that is nothing. */
export function editArguments(task: BoardTask, fields: TaskFields): EditTaskArgs | undefined {
  const before = fieldsOf(task);
  const after = readAfter(fields.after);
  const now = { title: fields.title.trim(), body: fields.body.trim(), agent: fields.agent, after: after.join(", ") };
  const changed = (name: keyof typeof now) => (now[name] === before[name] ? undefined : now[name]);
  const changes = {
    title: changed("title") || undefined,
    body: changed("body") || undefined,
    agent: changed("agent") || undefined,
    after: changed("after") ? after : undefined,
    attach: unlessEmpty(fields.attach),
    detach: unlessEmpty(fields.detach.filter((name) => task.attachments.includes(name))),
    clear: unlessEmpty((["body", "after", "agent"] as const).filter((name) => changed(name) === "")),
  };
  return Object.values(changes).some(Boolean) ? { task: task.task, ...changes } : undefined;
}
