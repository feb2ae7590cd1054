// What keeps a worktree from being pushed, with the ways round it.
import { GitFork } from "lucide-react";
import { call } from "../../api/http";
import type { Submitted } from "../../api/types";
import { revealHidden } from "../../state/format";
import { Button } from "../../ui/Button";
import { Problem, useRequest } from "../../ui/form";
import { LabelledSwitch } from "../landing/LandingChoices";
import type { Overrides } from "../landing/Obstacles";
import type { Subject } from "../landing/requests";
import { CommandOutput } from "../worktrees/CommandOutput";
import { Logs } from "./Logs";
import { Trouble } from "./Trouble";

export interface PushOverrides extends Overrides {
  with_base: boolean;
}

const FINDINGS: Partial<Record<Submitted["status"], string>> = {
  secret: "It has what looks like a secret. Take that out of the files and commits, or have git ignore the file.",
  "conflict markers": "It has conflict markers. Resolve them, and try again.",
};

/** The switches that override obstacles. One that is on stays in sight, though its obstacle has gone. */
export function Overridable(props: {
  standing: Submitted | undefined;
  overrides: PushOverrides;
  onOverride: (overrides: PushOverrides) => void;
}) {
  const { standing, overrides, onOverride } = props;
  const files = [...new Set([...overrides.allow, ...(standing?.files ?? [])])];
  return (
    <>
      {(standing?.status === "in a turn" || overrides.force) && (
        <div className="git-obstacle">
          <Problem text="An agent is in a turn there, so its files may be half-written." />
          <LabelledSwitch
            label="Push it anyway"
            on={overrides.force}
            onChange={(force) => onOverride({ ...overrides, force })}
          />
        </div>
      )}
      {(standing?.status === "unpushed base" || overrides.with_base) && (
        <div className="git-obstacle">
          {standing?.status === "unpushed base" && <Trouble text={standing.done} />}
          <LabelledSwitch
            label="Publish the base's unpushed commits too"
            on={overrides.with_base}
            onChange={(with_base) => onOverride({ ...overrides, with_base })}
          />
        </div>
      )}
      {files.length > 0 && (
        <div className="git-obstacle">
          <Problem text={(standing && FINDINGS[standing.status]) ?? "These files will be published as they are."} />
          <CommandOutput text={files.map(revealHidden).join("\n")} />
          <LabelledSwitch
            label="Push these files as they are"
            on={files.length === overrides.allow.length}
            onChange={(on) => onOverride({ ...overrides, allow: on ? files : [] })}
          />
        </div>
      )}
    </>
  );
}

/** Why a push has stopped or would stop, where no switch overrides that. */
export function Stop({ subject, standing }: { subject: Subject; standing: Submitted }) {
  const { status, done, output } = standing;
  if (["ready", "which repository", "in a turn", "unpushed base"].includes(status) || FINDINGS[status]) return null;
  if (status === "cancelled" || status === "nothing") return <p role="status">{done}</p>;
  return (
    <>
      <Trouble text={done} />
      {output && <Logs subject={subject} excerpt={output} />}
    </>
  );
}

export function ForkOffer({ workspace, onForked }: { workspace: number; onForked: () => void }) {
  const { busy, problem, send } = useRequest();
  function fork() {
    if (busy) return;
    send(async () => {
      await call("pr fork", { workspace: String(workspace) });
      onForked();
    });
  }
  return (
    <div className="git-obstacle">
      <p className="muted">A fork is a copy of the repository under your name, from which a pull request can come.</p>
      <Button aria-busy={busy} onClick={fork}>
        <GitFork /> Make my fork
      </Button>
      <Trouble text={problem} />
    </div>
  );
}
