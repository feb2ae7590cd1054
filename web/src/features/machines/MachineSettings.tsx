import "./machines.css";
import type { SubmitEvent } from "react";
import { call } from "../../api/http";
import type { MachineView } from "../../api/types";
import { counted } from "../../state/format";
import { attempt } from "../../state/notices";
import { useView } from "../../state/view";
import { Button } from "../../ui/Button";
import { Field, literalInput, Problem, useRequest } from "../../ui/form";
import { Row, Section } from "../settings/Section";
import { LinkState, Reconnect } from "./LinkState";

/** The settings section for linking and removing machines. */
export function MachineSettings() {
  const machines = useView((view) => view.machines);
  return (
    <>
      <MachineList title="Linked machines" machines={machines.filter(({ target }) => target)} />
      <AddMachine />
      <MachineList title="Machines that link to this one" machines={machines.filter(({ target }) => !target)} />
    </>
  );
}

function summaryOf({ target, panes, unsent, problem }: MachineView) {
  const facts = [target, target && counted(panes, "pane"), unsent > 0 && `${counted(unsent, "message")} unsent`];
  return [...facts, problem].filter(Boolean).join(" · ");
}

function MachineList({ title, machines }: { title: string; machines: MachineView[] }) {
  if (machines.length === 0) return null;
  return (
    <Section title={title}>
      {machines.map((machine) => (
        <Row key={machine.name} label={machine.name} note={summaryOf(machine)}>
          <span className="machine-controls">
            <LinkState machine={machine} />
            {machine.target && <Reconnect machine={machine} />}
            <Button
              aria-label={`Remove ${machine.name}`}
              title="Its panes keep running there"
              onClick={() => attempt(call("machine remove", { name: machine.name }))}
            >
              Remove
            </Button>
          </span>
        </Row>
      ))}
    </Section>
  );
}

function AddMachine() {
  const { busy, problem, send } = useRequest();

  function submit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    const form = event.currentTarget;
    const filled = (field: string) => (new FormData(form).get(field) as string).trim();
    const args = { name: filled("name"), target: filled("target"), command: filled("command") || undefined };
    if (!busy) send(() => call("machine add", args).then(() => form.reset()));
  }

  return (
    <form className="add-machine" aria-label="Link a machine" autoComplete="off" onSubmit={submit}>
      <h3 className="caption">Link a machine</h3>
      <p className="muted">
        Its workspaces, agents and requests then show here. It needs Covey installed, and <code>ssh</code> must reach it
        with no prompt.
      </p>
      <div>
        <Field label="Name">
          <input name="name" placeholder="box" required {...literalInput} />
        </Field>
        <Field label="SSH target">
          <input name="target" placeholder="me@box.example" required {...literalInput} />
        </Field>
        <Field label="Path of covey there">
          <input name="command" placeholder="Optional" {...literalInput} />
        </Field>
      </div>
      <Problem text={problem} />
      <Button kind="primary" type="submit" aria-busy={busy}>
        {busy ? "Linking…" : "Link"}
      </Button>
    </form>
  );
}
