// The part of the Git panel about landing: the queue, and the worktrees that break together.
import "./finish.css";
import { FlaskConical, GitMerge, TriangleAlert, X } from "lucide-react";
import { call } from "../../api/http";
import type { Break, EntryView, GitView } from "../../api/types";
import { openDialog } from "../../state/dialog";
import { attempt, showDone } from "../../state/notices";
import { useView } from "../../state/view";
import { Button, IconButton } from "../../ui/Button";
import { Problem, useRequest } from "../../ui/form";
import { StatusMark } from "../../ui/StatusLabel";
import { CommandOutput } from "../worktrees/CommandOutput";
import { LiveOutput } from "./CheckOutput";
import { openFinish } from "./dialogs";
import { FinishSeveralDialog } from "./FinishSeveralDialog";
import { LabelledSwitch } from "./LandingChoices";
import { withoutCommands } from "./Obstacles";
import { cancelEntry } from "./requests";

export function LandingPanel({ git }: { git: GitView }) {
  const entries = useView((view) => view.landings).filter(({ workspace }) => workspace === git.workspace);
  const names = git.places.flatMap(({ worktree }) => (worktree?.present ? [worktree.name] : []));
  return (
    <>
      {names.length > 1 && <Together git={git} names={names} />}
      {entries.length > 0 && (
        <section className="landing-queue" aria-label="Landing queue">
          <ul>
            {entries.map((entry) => (
              <QueueRow key={entry.path} entry={entry} />
            ))}
          </ul>
          <LiveOutput entry={entries.find(({ status }) => status === "checking")} />
        </section>
      )}
    </>
  );
}

function markOf({ needs_you, status }: EntryView) {
  if (needs_you) return "failed";
  if (status === "pending") return "blocked";
  return ["queued", "in a turn"].includes(status) ? "idle" : "working";
}

function QueueRow({ entry }: { entry: EntryView }) {
  const { workspace, path, name, status, sentence, needs_you } = entry;
  return (
    <li>
      <button type="button" title={sentence} onClick={() => openFinish(workspace, path)}>
        <StatusMark status={markOf(entry)} />
        <span className="clip">{name}</span>
        <span data-status={markOf(entry)}>{status}</span>
        <small className="clip muted">{withoutCommands(sentence)}</small>
      </button>
      <IconButton
        icon={X}
        label={needs_you ? `Dismiss ${name}` : `Take ${name} out of the queue`}
        onClick={() => attempt(cancelEntry(entry))}
      />
    </li>
  );
}

/** What can be done with all the worktrees at once, and those that fail the check together. */
function Together({ git, names }: { git: GitView; names: string[] }) {
  const workspace = String(git.workspace);
  const { busy, problem, send } = useRequest();
  function check() {
    if (busy) return;
    send(async () => {
      const { breaks, failing, unseen } = await call("worktree conflicts", { workspace, check: true });
      const others = [...failing.map((one) => `${one.worktrees.join()} fails the check by itself.`), ...unseen];
      if (others.length > 0) throw new Error(others.join(" "));
      if (breaks.length === 0) showDone("The worktrees that merge cleanly pass the check together.");
    });
  }
  return (
    <>
      <div className="landing-together">
        <Button onClick={() => openDialog(FinishSeveralDialog, { workspace: git.workspace, names })}>
          <GitMerge /> Land several…
        </Button>
        <Button aria-busy={busy} onClick={check}>
          <FlaskConical /> {busy ? "Checking…" : "Check together"}
        </Button>
        <LabelledSwitch
          label="Check whenever agents rest"
          on={git.checks_together}
          onChange={(check_together) => attempt(call("isolate", { workspace, check_together }))}
        />
        <Problem text={problem ?? git.breaks_trouble ?? undefined} />
      </div>
      {git.breaks.length > 0 && (
        <ul className="git-alerts" aria-label="Worktrees that break together">
          {git.breaks.map((one) => (
            <BreakRow key={one.paths.join()} found={one} />
          ))}
        </ul>
      )}
    </>
  );
}

function BreakRow({ found }: { found: Break }) {
  return (
    <li className="landing-break">
      <TriangleAlert className="git-warning" />
      <details>
        <summary>
          <b>{found.worktrees.join(" and ")}</b> merge cleanly, and fail the check together
        </summary>
        <CommandOutput text={found.output || "The check wrote nothing."} />
      </details>
    </li>
  );
}
