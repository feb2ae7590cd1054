import { useState } from "react";
import { call } from "../../api/http";
import { Button } from "../../ui/Button";
import { Problem, useRequest } from "../../ui/form";
import { LogOutput } from "../landing/CheckOutput";
import type { Subject } from "../landing/requests";
import { CommandOutput } from "../worktrees/CommandOutput";
import { about } from "./requests";

/** The button for the logs of a worktree's failed checks. `excerpt` is shown in their place until it is pressed. */
export function Logs({ subject, excerpt }: { subject: Subject; excerpt?: string | null }) {
  const [log, setLog] = useState<string>();
  const { busy, problem, send } = useRequest();
  function toggle() {
    if (log !== undefined) setLog(undefined);
    else if (!busy) send(async () => setLog((await call("pr log", about(subject))).log));
  }
  return (
    <div className="landing-log">
      {log === undefined ? (
        excerpt && <CommandOutput text={excerpt} />
      ) : (
        <LogOutput log={log || "The check wrote nothing."} command={`covey pr log ${subject.name}`} />
      )}
      <Button aria-busy={busy} onClick={toggle}>
        {log === undefined ? "Show logs" : "Hide logs"}
      </Button>
      <Problem text={problem} />
    </div>
  );
}
