// Having another agent read the diff and leave notes on it.
import { ScanEye } from "lucide-react";
import { useState } from "react";
import { call } from "../../api/http";
import type { ReviewOutcome, Workplace } from "../../api/types";
import { closeDialog, openDialog } from "../../state/dialog";
import { counted } from "../../state/format";
import { useAgents } from "../../state/machine";
import { attempt, toast } from "../../state/notices";
import { Button } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { DialogForm } from "../../ui/DialogForm";
import { Choice, Choices } from "../../ui/form";
import { InstallHints } from "../connect/InstallHints";
import { titleOf, useGitOptions } from "./state";

const SUMMARY_LENGTH = 400;

/** Waits for a review to end, and shows its outcome until that is dismissed. */
async function announce(started: ReviewOutcome, what: string) {
  const key = `review ${started.turn}`;
  toast({ key, tone: "done", text: `${started.agent} is reviewing ${what}.` });
  let review = started;
  while (review.status === "reviewing") review = await call("review ask", { turn: review.turn });
  const { agent, status, notes, summary } = review;
  const failed = status === "failed";
  const outcome = failed
    ? `The review of ${what} by ${agent} failed.`
    : `${agent} reviewed ${what}: ${status}, with ${counted(notes.length, "note")}.`;
  const text = `${outcome} ${summary.slice(0, SUMMARY_LENGTH)}`.trim();
  toast({ key, tone: failed ? "problem" : "news", text }, null);
}

function ReviewDialog({ workspace, place }: { workspace: number; place: Workplace }) {
  const agents = useAgents().filter(({ installed }) => installed);
  const [chosen, setChosen] = useState<string>();
  const by = chosen ?? agents[0]?.agent;
  const what = titleOf(place);

  async function start() {
    const worktree = place.worktree?.name;
    const against = worktree || useGitOptions.getState().range !== "uncommitted" ? "base" : undefined;
    const started = await call("review ask", { workspace: String(workspace), worktree, against, by, no_wait: true });
    // Its notes may be on committed lines.
    if (against) useGitOptions.setState({ range: "against base" });
    attempt(announce(started, what));
  }

  const description = "An agent reads the diff in a pane of its own, and its notes appear on the lines.";
  return (
    <Dialog title={`Review ${what}`} description={description} onClose={closeDialog}>
      <DialogForm button="Start review" disabled={!by} onSubmit={start}>
        <Choices label="Reviewer" value={by ?? ""} onChange={setChosen}>
          {agents.map(({ agent, name }) => (
            <Choice key={agent} value={agent} label={name} />
          ))}
        </Choices>
        <InstallHints />
      </DialogForm>
    </Dialog>
  );
}

export function ReviewButton({ workspace, place }: { workspace: number; place: Workplace }) {
  if (place.worktree?.present === false) return null;
  return (
    <Button onClick={() => openDialog(ReviewDialog, { workspace, place })}>
      <ScanEye /> Review…
    </Button>
  );
}
