import "./dialogs.css";
import { useState } from "react";
import { call } from "../../../api/http";
import { RANGES, type RunView } from "../../../api/types";
import { closeDialog } from "../../../state/dialog";
import { counted } from "../../../state/format";
import { useMachineName } from "../../../state/machine";
import { toast } from "../../../state/notices";
import { useView } from "../../../state/view";
import { Dialog } from "../../../ui/Dialog";
import { DialogForm } from "../../../ui/DialogForm";
import { Choice, Choices, Field, literalInput, Stepper } from "../../../ui/form";
import { InstallHints } from "../../connect/InstallHints";
import { useDraft } from "../drafts";
import { boardOf, workspaceFor } from "../state";
import { useTaskList } from "../taskList";
import { AgentSelect, CheckField, useInstalledAgents } from "./agentFields";

const { parallel: PARALLEL, tries: TRIES } = RANGES["task run"];
// As in covey/features/board/views.py.
const HERE = "here";

const LANDS: Record<RunView["land"], [label: string, meaning: string]> = {
  ask: ["Ask me", "It waits in Ready until you land it."],
  merge: ["Merge", "It is merged without asking you."],
  pr: ["Pull request", "It is pushed without asking, as are later fixes."],
};

/** Starts a run of the whole board, or of one task. It begins with the last run's choices, but always asks to land. */
export function RunDialog({ room, task }: { room: string; task?: number }) {
  const last = useView((view) => boardOf(view, room)?.run);
  const workspace = useView((view) => String(workspaceFor(view, room)));
  const installed = useInstalledAgents();
  const links = useView((view) => view.machines).filter(({ target }) => target !== null);
  // Another machine's run would use that machine's own links, which this page does not know.
  const places = useMachineName() === null ? [HERE, ...links.map(({ name }) => name)] : [HERE];
  const free = useTaskList(room).answer?.tasks.filter(({ status }) => status === "open" || status === "waiting").length;

  const known = (last?.agents ?? []).filter((agent) => installed.some((one) => one.agent === agent));
  const [agents, setAgents] = useState(known.length > 0 ? known : installed.slice(0, 1).map(({ agent }) => agent));
  const [parallel, setParallel] = useState(last?.parallel ?? PARALLEL.default);
  const [tries, setTries] = useState(last?.tries ?? TRIES.default);
  const [base, setBase] = useState(last?.is_going ? last.base : "");
  const [budget, setBudget] = useState(last?.budget?.toFixed(2) ?? "");
  const [review, setReview] = useState(last?.review ?? "");
  const [handoff, setHandoff] = useState(last?.handoff[0] ?? "");
  const [land, setLand] = useState<RunView["land"]>("ask");
  const [ticked, setTicked] = useState(last?.machines ?? [HERE]);
  const machines = places.length > 1 ? places.filter((name) => ticked.includes(name)) : places;
  const { fields, change } = useDraft(`check ${room}`, { check: last?.check ?? "" });

  async function start() {
    const { note } = await call("task run", {
      room,
      workspace,
      tasks: task === undefined ? [] : [task],
      agents,
      parallel,
      review: review || undefined,
      handoff: handoff ? [handoff] : [],
      land,
      machines: machines.some((name) => name !== HERE) ? machines : [],
      check: fields.check.trim() || undefined,
      tries,
      base: base.trim() || undefined,
      budget: budget ? Number(budget) : undefined,
      max_waiting: last?.is_going ? last.max_waiting : undefined,
      no_wait: true,
    });
    if (note) toast({ key: "run", tone: "done", text: note });
  }

  const title = task === undefined ? "Run the board" : `Run #${task}`;
  const takesOver = last?.is_going && task === undefined;
  const description = takesOver
    ? "A run is going. These choices replace its own, for the work under way too."
    : "Each task gets a new agent and worktree. What fails goes back to that agent.";
  const button = task === undefined && free ? `Run ${counted(free, "task")}` : "Run";
  return (
    <Dialog wide title={title} description={description} onClose={closeDialog}>
      <DialogForm button={button} disabled={agents.length === 0 || machines.length === 0} onSubmit={start}>
        <Ticks
          label="Agents"
          options={installed.map(({ agent, name }) => [agent, name])}
          ticked={agents}
          onChange={setAgents}
        />
        {installed.length === 0 && <InstallHints />}
        {places.length > 1 && (
          <Ticks
            label="Machines"
            options={places.map((name) => [name, name === HERE ? "This machine" : name])}
            ticked={machines}
            onChange={setTicked}
          />
        )}
        <div className="field-pair">
          <div className="field">
            <span>At a time</span>
            <Stepper label="At a time" value={parallel} min={PARALLEL.min} max={PARALLEL.max} onChange={setParallel} />
          </div>
          <AgentSelect label="Reviewer" none="No review" value={review} onChange={setReview} />
        </div>
        <div className="field-pair">
          <div className="field">
            <span>Tries to mend a problem</span>
            <Stepper label="Tries" value={tries} min={TRIES.min} max={TRIES.max} onChange={setTries} />
          </div>
          <Field label="Base branch">
            <input
              value={base}
              placeholder="The current one"
              onChange={({ target }) => setBase(target.value)}
              {...literalInput}
            />
          </Field>
        </div>
        <AgentSelect
          label="At a usage limit, hand over to"
          none="Wait for the reset"
          value={handoff}
          onChange={setHandoff}
        />
        <CheckField workspace={workspace} value={fields.check} onChange={(check) => change({ check })} />
        <Field label="Budget in US dollars, at list prices">
          <input
            type="number"
            min={0.01}
            step={0.01}
            value={budget}
            placeholder="None. With one, the run pauses once it is spent."
            onChange={({ target }) => setBudget(target.value)}
          />
        </Field>
        <div className="field land-choices">
          <span>When work has passed</span>
          <Choices label="When work has passed" value={land} onChange={(value) => setLand(value as RunView["land"])}>
            {Object.entries(LANDS).map(([value, [label, meaning]]) => (
              <Choice key={value} value={value} label={label}>
                {meaning}
              </Choice>
            ))}
          </Choices>
        </div>
      </DialogForm>
    </Dialog>
  );
}

function Ticks(props: {
  label: string;
  options: [value: string, words: string][];
  ticked: string[];
  onChange: (ticked: string[]) => void;
}) {
  const { label, options, ticked, onChange } = props;
  const tick = (value: string, on: boolean) =>
    onChange(on ? [...ticked, value] : ticked.filter((other) => other !== value));
  return (
    <div className="field" role="group" aria-label={label}>
      <span>{label}</span>
      <div className="ticks">
        {options.map(([value, words]) => (
          <label key={value}>
            <input
              type="checkbox"
              checked={ticked.includes(value)}
              onChange={({ target }) => tick(value, target.checked)}
            />
            {words}
          </label>
        ))}
      </div>
    </div>
  );
}
