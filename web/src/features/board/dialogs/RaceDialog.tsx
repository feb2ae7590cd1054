import "./dialogs.css";
import { useState } from "react";
import { call } from "../../../api/http";
import { closeDialog } from "../../../state/dialog";
import { useView } from "../../../state/view";
import { Dialog } from "../../../ui/Dialog";
import { DialogForm } from "../../../ui/DialogForm";
import { Field, Stepper } from "../../../ui/form";
import { InstallHints } from "../../connect/InstallHints";
import { useDraft } from "../drafts";
import { selectTask, workspaceFor } from "../state";
import { AgentSelect, CheckField, useInstalledAgents } from "./agentFields";

// As in covey/features/board/races.py.
const MAX_ENTRIES = 8;

/** Gives one task, or a prompt that becomes one, to several agents. */
export function RaceDialog({ room, task }: { room: string; task?: number }) {
  const workspace = useView((view) => String(workspaceFor(view, room)));
  const installed = useInstalledAgents();
  const [first, second = first] = installed.map(({ agent }) => agent);
  const [agents, setAgents] = useState(first && second ? [first, second] : []);
  const [judge, setJudge] = useState("");
  const prompt = useDraft(`race ${room}`, { text: "" });
  const check = useDraft(`check ${room}`, { check: "" });
  const text = prompt.fields.text.trim();

  async function start() {
    const subject = task === undefined ? { prompt: text } : { task };
    const choices = { agents, judge: judge || undefined, check: check.fields.check.trim() || undefined };
    const race = await call("race start", { room, workspace, ...subject, ...choices, no_wait: true });
    if (task === undefined) prompt.forget();
    selectTask(room, race.task);
  }

  const description = "Each entry does the task in a worktree of its own, and you land one.";
  return (
    <Dialog
      wide
      title={task === undefined ? "Start a race" : `Race #${task}`}
      description={description}
      onClose={closeDialog}
    >
      <DialogForm
        button="Start the race"
        disabled={agents.length < 2 || (task === undefined && !text)}
        onSubmit={start}
      >
        {task === undefined && (
          <Field label="What to do">
            <textarea
              rows={5}
              value={prompt.fields.text}
              onChange={({ target }) => prompt.change({ text: target.value })}
            />
          </Field>
        )}
        <div className="field">
          <span>Entries, from 2 to {MAX_ENTRIES}</span>
          <div className="race-counts">
            {installed.map(({ agent, name }) => {
              const others = agents.filter((one) => one !== agent);
              return (
                <div key={agent}>
                  <Stepper
                    label={name}
                    value={agents.length - others.length}
                    min={0}
                    max={MAX_ENTRIES - others.length}
                    onChange={(count) => setAgents([...others, ...Array<string>(count).fill(agent)])}
                  />
                  <span className="clip">{name}</span>
                </div>
              );
            })}
          </div>
        </div>
        {installed.length === 0 && <InstallHints />}
        <AgentSelect label="Judge" none="No judge" value={judge} onChange={setJudge} />
        <CheckField
          workspace={workspace}
          value={check.fields.check}
          onChange={(text) => check.change({ check: text })}
        />
      </DialogForm>
    </Dialog>
  );
}
