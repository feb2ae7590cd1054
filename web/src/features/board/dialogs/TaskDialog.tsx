import "./dialogs.css";
import { X } from "lucide-react";
import { useRef, useState } from "react";
import { call } from "../../../api/http";
import type { BoardTask } from "../../../api/types";
import { closeDialog } from "../../../state/dialog";
import { fileName } from "../../../state/format";
import { showDone } from "../../../state/notices";
import { useToolAnswer } from "../../../state/queries";
import { useView } from "../../../state/view";
import { IconButton } from "../../../ui/Button";
import { Dialog } from "../../../ui/Dialog";
import { DialogForm } from "../../../ui/DialogForm";
import { Field, literalInput, Problem } from "../../../ui/form";
import { AttachButton, useAttachFiles } from "../../chat/useAttachFiles";
import { useDraft } from "../drafts";
import { useTaskList } from "../taskList";
import { shortTitle } from "../wording";
import { AgentSelect } from "./agentFields";
import { addArguments, editArguments, fieldsOf, numbersIn, type TaskFields } from "./taskFields";

interface Props {
  room: string;
  /** The task to edit. Without one, the dialog adds a task. */
  task?: number;
  /** The task that a new one comes after. */
  after?: number;
}

/** Adds a task or edits one, with all its fields. */
export function TaskDialog({ room, task, after }: Props) {
  const { answer, problem } = useToolAnswer("task show", { room, task: task ?? 0 }, { enabled: task !== undefined });
  const isNew = task === undefined;
  const description = answer?.stage
    ? "An agent has this task already, and is not told of a change."
    : "Its agent is given the title, the text and the files.";
  // The keyboard starts in the first field, which therefore has to be there.
  if (!isNew && !answer && !problem) return null;
  return (
    <Dialog wide title={isNew ? "New task" : `Edit #${task}`} description={description} onClose={closeDialog}>
      {isNew || answer ? <TaskForm room={room} task={answer} after={after} /> : <Problem text={problem} />}
    </Dialog>
  );
}

function TaskForm({ room, task, after }: { room: string; task: BoardTask | undefined; after: number | undefined }) {
  const initial = { ...fieldsOf(task), ...(after && { after: String(after) }) };
  const { fields, change, isTouched, forget } = useDraft(`task ${room} ${task?.task ?? "new"}`, initial);
  const [isRestored, setIsRestored] = useState(isTouched);
  const onDevice = useView((view) => !!view.device);
  const area = useRef<HTMLDivElement>(null);
  const [problem, setProblem] = useState<string>();
  const add = (path: string) => change((now) => ({ attach: [...now.attach, path] }));
  const { uploading, attach } = useAttachFiles(area, add, setProblem);

  async function save() {
    const edits = task && editArguments(task, fields);
    if (edits) await call("task edit", { room, ...edits });
    if (!task) showDone(`Added #${(await call("task add", { room, ...addArguments(fields) })).task}.`);
    forget();
  }
  function discard() {
    forget();
    setIsRestored(false);
  }

  return (
    <DialogForm button={task ? "Save" : "Add the task"} disabled={!fields.title.trim() || uploading} onSubmit={save}>
      <div ref={onDevice ? undefined : area} className="task-form">
        <Field label="Title">
          <input value={fields.title} onChange={({ target }) => change({ title: target.value })} />
        </Field>
        <Field label="What to do">
          <textarea rows={8} value={fields.body} onChange={({ target }) => change({ body: target.value })} />
        </Field>
        <div className="field-pair">
          <Field label="After these tasks">
            <input
              placeholder="3, 5"
              value={fields.after}
              onChange={({ target }) => change({ after: target.value })}
              {...literalInput}
            />
          </Field>
          <AgentSelect
            label="Preferred agent"
            none="Any of the run's"
            value={fields.agent}
            onChange={(agent) => change({ agent })}
          />
        </div>
        <EarlierTasks room={room} numbers={numbersIn(fields.after)} />
        {!onDevice && (
          <div className="task-files">
            <AttachButton attach={attach} />
            <Files attached={task?.attachments ?? []} fields={fields} change={change} />
            <span className="muted">{uploading ? "Uploading…" : "Drop or paste files to attach them."}</span>
          </div>
        )}
        <Problem text={problem} />
        {isRestored && (
          <p className="muted">
            This is what you had typed before.{" "}
            <button type="button" className="link-button" onClick={discard}>
              Discard it
            </button>
          </p>
        )}
      </div>
    </DialogForm>
  );
}

/** The titles of the tasks whose numbers have been typed, so that a wrong one shows. */
function EarlierTasks({ room, numbers }: { room: string; numbers: number[] }) {
  const tasks = useTaskList(room).answer?.tasks;
  if (!tasks || numbers.length === 0) return null;
  return (
    <ul className="muted" aria-label="Tasks that come first">
      {numbers.map((number) => (
        <li key={number} className="clip">
          #{number} {shortTitle(tasks.find(({ task }) => task === number)?.title ?? "is not among the listed tasks")}
        </li>
      ))}
    </ul>
  );
}

function Files(props: { attached: string[]; fields: TaskFields; change: (fields: Partial<TaskFields>) => void }) {
  const { attach, detach } = props.fields;
  const kept = props.attached.filter((name) => !detach.includes(name));
  const files = [
    ...kept.map((name) => ({ path: name, without: { detach: [...detach, name] } })),
    ...attach.map((path) => ({ path, without: { attach: attach.filter((other) => other !== path) } })),
  ];
  return files.map(({ path, without }) => (
    <span key={path} className="task-file">
      <span className="clip">{fileName(path)}</span>
      <IconButton icon={X} label={`Remove ${fileName(path)}`} onClick={() => props.change(without)} />
    </span>
  ));
}
