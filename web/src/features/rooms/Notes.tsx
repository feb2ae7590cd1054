import { Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { call } from "../../api/http";
import type { NoteView, WorkspaceView } from "../../api/types";
import { attempt } from "../../state/notices";
import { useToolQuery } from "../../state/queries";
import { Age } from "../../ui/Age";
import { Button, IconButton } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { DialogForm } from "../../ui/DialogForm";
import { Field, literalInput } from "../../ui/form";
import { arrowKeys } from "../../ui/keyboard";
import { askToConfirm } from "../../ui/simpleDialogs";

/** The notes that a workspace's agents share, with a dialog for editing one. */
export function Notes({
  workspace: { workspace: id, name },
}: {
  workspace: Pick<WorkspaceView, "workspace" | "name">;
}) {
  const workspace = String(id);
  const answer = useToolQuery("note", { workspace }, { staleOn: "board" });
  const notes = answer && "notes" in answer ? answer.notes : undefined;
  const [editing, setEditing] = useState<NoteView | "new">();

  function remove({ key, version }: NoteView) {
    const confirm = () => attempt(call("note", { workspace, key, version, delete: true }));
    askToConfirm({
      title: `Delete the note ${key}?`,
      description: "This cannot be undone.",
      button: "Delete",
      confirm,
    });
  }

  return (
    <>
      <div className="room-list" onKeyDown={arrowKeys("ArrowUp", "ArrowDown", ".room-row-main, [data-keyboard]")}>
        <div className="room-list-top">
          <Button data-keyboard onClick={() => setEditing("new")}>
            <Plus /> New note
          </Button>
          <small className="clip muted">Shared by the workspace {name}</small>
        </div>
        {notes?.length === 0 && (
          <p className="room-empty">No notes yet. Keep facts here that every agent should be able to look up.</p>
        )}
        <ul aria-label="Notes">
          {notes?.map((note) => (
            <li key={note.key}>
              <div className="room-row">
                <button type="button" className="room-row-main" title="Edit" onClick={() => setEditing(note)}>
                  <b className="room-row-title clip">{note.key}</b>
                  <span className="room-row-end muted">
                    {note.set_by} · <Age since={note.at} />
                  </span>
                </button>
                <IconButton icon={Trash2} label={`Delete ${note.key}`} onClick={() => remove(note)} />
              </div>
              <p className="note-value as-typed muted">{note.value?.slice(0, 1000)}</p>
            </li>
          ))}
        </ul>
      </div>
      {editing && (
        <NoteDialog
          workspace={workspace}
          notes={notes ?? []}
          begun={editing === "new" ? undefined : editing}
          onClose={() => setEditing(undefined)}
        />
      )}
    </>
  );
}

function NoteDialog(props: { workspace: string; notes: NoteView[]; begun?: NoteView; onClose: () => void }) {
  const { workspace, notes, begun, onClose } = props;
  const [key, setKey] = useState(begun?.key ?? "");
  const [value, setValue] = useState(begun?.value ?? "");
  const current = notes.find((note) => note.key === key.trim());
  const theirs = current && current.version !== begun?.version && current.value !== value ? current : undefined;
  // The version is that of what is on the screen, so the host refuses to overwrite what the person has not seen.
  const save = () => call("note", { workspace, key: key.trim(), value, version: current?.version ?? 0 }).then(onClose);
  return (
    <Dialog
      title={begun ? `Note ${begun.key}` : "New note"}
      description="Agents in this workspace can read and change it."
      onClose={onClose}
    >
      <DialogForm button={theirs ? "Replace it" : "Save"} onSubmit={save}>
        {!begun && (
          <Field label="Key">
            <input
              required
              maxLength={200}
              value={key}
              onChange={({ target }) => setKey(target.value)}
              {...literalInput}
            />
          </Field>
        )}
        <Field label="Value">
          <textarea rows={7} value={value} onChange={({ target }) => setValue(target.value)} />
        </Field>
        {theirs && (
          <div className="note-conflict" role="alert" tabIndex={0}>
            <b>{theirs.set_by} has set this note to:</b>
            <p className="as-typed">{theirs.value}</p>
          </div>
        )}
      </DialogForm>
    </Dialog>
  );
}
