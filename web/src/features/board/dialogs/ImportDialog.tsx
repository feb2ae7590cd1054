import "./dialogs.css";
import { useRef, useState } from "react";
import { call } from "../../../api/http";
import { closeDialog } from "../../../state/dialog";
import { counted } from "../../../state/format";
import { showDone } from "../../../state/notices";
import { useView, workspaceById } from "../../../state/view";
import { Dialog } from "../../../ui/Dialog";
import { DialogForm } from "../../../ui/DialogForm";
import { Field, literalInput, Problem, Segments } from "../../../ui/form";
import { AttachButton, useAttachFiles } from "../../chat/useAttachFiles";
import { useDraft } from "../drafts";
import { workspaceFor } from "../state";

const SOURCES = ["list", "file", "issues"] as const;
const BLANK = { source: "list" as (typeof SOURCES)[number], list: "", file: "", issues: "" };

const EXAMPLE = `- Add the schema

  A paragraph below an item is its text.

- Write the client (after 1)
- Document it (after 1, 2) (agent: codex)`;

/** Adds tasks from a pasted Markdown list, a file that holds one, or a forge's issues. */
export function ImportDialog({ room }: { room: string }) {
  const description = "Agents will read this text. What has been imported before is not added again.";
  return (
    <Dialog wide title="Import tasks" description={description} onClose={closeDialog}>
      <ImportForm room={room} />
    </Dialog>
  );
}

function ImportForm({ room }: { room: string }) {
  const workspace = useView((view) => workspaceById(view, workspaceFor(view, room)));
  const { fields, change, forget } = useDraft(`import ${room}`, BLANK);
  const { source } = fields;
  const area = useRef<HTMLDivElement>(null);
  const [problem, setProblem] = useState<string>();
  const { uploading, attach } = useAttachFiles(area, (file) => change({ source: "file", file }), setProblem);
  const given = fields[source].trim();

  function argumentsOfSource() {
    if (source === "list") return { text: fields.list };
    if (source === "issues") return { sources: given.split(/[\s,]+/).filter(Boolean) };
    // The page has no folder of its own for a path to start from.
    return { sources: [/^[/~]/.test(given) ? given : `${workspace?.folder ?? "."}/${given}`] };
  }

  async function save() {
    const args = { room, workspace: workspace && String(workspace.workspace), ...argumentsOfSource() };
    const { tasks, known, ticked } = await call("task import", args);
    const added = `Added ${counted(tasks.length - known.length, "task")}.`;
    const before = known.length > 0 && `${known.length} had been imported before.`;
    showDone([added, before, ticked > 0 && `Left out ${counted(ticked, "ticked item")}.`].filter(Boolean).join(" "));
    forget();
  }

  const text = {
    value: fields[source],
    onChange: ({ target }: { target: { value: string } }) => change({ [source]: target.value }),
  };
  return (
    <DialogForm button="Import" disabled={!given || uploading} onSubmit={save}>
      <div ref={area} className="task-form" data-choice-first>
        {source === "list" && (
          <Field label="A Markdown list, with a task for each item">
            <textarea rows={9} placeholder={EXAMPLE} {...text} />
          </Field>
        )}
        {source === "file" && (
          <div className="task-files">
            <Field label="A Markdown file in the workspace, or one that you drop or choose">
              <input placeholder="TODO.md" {...text} {...literalInput} />
            </Field>
            <AttachButton attach={attach} />
          </div>
        )}
        {source === "issues" && (
          <Field label="Numbers or addresses of issues">
            <input placeholder="12, 15" {...text} {...literalInput} />
          </Field>
        )}
        {/* After the field, so that the keyboard starts there. */}
        <Segments label="Import from" options={[...SOURCES]} value={source} onChange={(source) => change({ source })} />
      </div>
      <Problem text={problem} />
    </DialogForm>
  );
}
