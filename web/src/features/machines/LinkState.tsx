// The state of the link to another machine, and the way to reconnect it.
import "./machines.css";
import { Unplug } from "lucide-react";
import { call } from "../../api/http";
import type { MachineView } from "../../api/types";
import { machineNamed } from "../../state/machine";
import { attempt } from "../../state/notices";
import { currentWorkspace, useView } from "../../state/view";
import { Button } from "../../ui/Button";

export function LinkState({ machine: { state, problem } }: { machine: MachineView }) {
  return (
    <span className="status" data-status={state === "down" ? "failed" : "idle"} title={problem ?? undefined}>
      {state === "down" && <Unplug />} {state === "down" ? "link down" : state}
    </span>
  );
}

export function Reconnect({ machine: { name, state } }: { machine: MachineView }) {
  return (
    <Button
      aria-label={`Reconnect ${name}`}
      aria-busy={state === "connecting"}
      onClick={() => attempt(call("machine reconnect", { name }))}
    >
      Reconnect
    </Button>
  );
}

/** The banner over the panes of a machine that cannot be reached. It takes no room, so they keep their sizes. */
export function LinkBanner() {
  const machine = useView((view) => machineNamed(view, currentWorkspace(view)?.machine));
  if (!machine || machine.state === "connected") return null;
  return (
    <div className="link-banner floating" role="status">
      <Unplug />
      <p>
        <strong>The link to {machine.name} is down.</strong> {machine.problem}{" "}
        <span className="muted">Nothing that you type here is sent.</span>
      </p>
      <Reconnect machine={machine} />
    </div>
  );
}
