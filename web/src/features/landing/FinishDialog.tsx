import "../worktrees/git.css";
import "./finish.css";
import { useEffect, useState, type SubmitEvent } from "react";
import { errorMessage } from "../../api/http";
import type { EntryView, Finished, Workplace, WorktreeView } from "../../api/types";
import { closeDialog, openDialog } from "../../state/dialog";
import { counted } from "../../state/format";
import { attempt, showDone, toast } from "../../state/notices";
import { gitOf, useView } from "../../state/view";
import { Button } from "../../ui/Button";
import { Dialog, DialogActions } from "../../ui/Dialog";
import { Field, literalInput, Problem } from "../../ui/form";
import { CleanUpDialog } from "../worktrees/CleanUpDialog";
import { TrustCards, useTrusted } from "../worktrees/TrustCards";
import { LiveOutput } from "./CheckOutput";
import { HandOverButton } from "./HandOverButton";
import { argumentsFor, LandingChoices, type Choices } from "./LandingChoices";
import { Obstacle, type Overrides, type Standing } from "./Obstacles";
import { cancelEntry, checkArguments, finishOne, isInQueue, type FinishArgs } from "./requests";
import { useFinishing } from "./useFinishing";

const FOR_AGENTS: Partial<Record<string, string>> = {
  conflict: "the conflict",
  "conflict markers": "the markers",
  "check failed": "the failure",
};

/** The message that was typed for each worktree, until its work has landed. */
const messages = new Map<string, string>();

/** The dialog that puts a worktree in the landing queue, and shows how that goes. */
export function FinishDialog({ workspace, path }: { workspace: number; path: string }) {
  const current = useView((view) => gitOf(view, workspace)?.places.find((one) => one.path === path));
  // The worktree may be removed as it lands, a moment before the outcome comes.
  const [first] = useState(current);
  const place = current ?? first;
  const entry = useView((view) => view.landings.find((one) => one.workspace === workspace && one.path === path));
  return place?.worktree && <FinishForm workspace={workspace} place={place} worktree={place.worktree} entry={entry} />;
}

function FinishForm(props: { workspace: number; place: Workplace; worktree: WorktreeView; entry?: EntryView }) {
  const { workspace, place, entry } = props;
  const { name, base, path, title } = props.worktree;
  const [earlier] = useState(entry);
  const [outcome, setOutcome] = useState<Standing | undefined>(
    earlier?.needs_you ? { ...earlier, done: earlier.sentence } : undefined,
  );
  const [preview, setPreview] = useState<Finished>();
  const [into, setInto] = useState(earlier?.into ?? base);
  const [message, setMessage] = useState(messages.get(path) ?? earlier?.message ?? "");
  const [check, setCheck] = useState(earlier?.is_check_given ? (earlier.check ?? "") : undefined);
  const [overrides, setOverrides] = useState<Overrides>({ force: false, allow: [] });
  const [choices, setChoices] = useState<Choices>({
    strategy: earlier?.strategy,
    handOver: earlier?.hand_over,
    remove: earlier?.remove,
  });
  const subject = { workspace, name };
  const { busy, problem, setProblem, start, cancelOwn } = useFinishing(subject, isInQueue(earlier), answered);
  const trusted = useTrusted(workspace);

  useEffect(() => {
    finishOne({ workspace, name }, { preview: true }).then(
      (answer) => {
        setProblem(undefined);
        setPreview(answer);
      },
      (error: unknown) => {
        if (!earlier) setProblem(errorMessage(error));
      },
    );
  }, [workspace, name, earlier, trusted, setProblem]);

  function answered(answer: Finished) {
    if (answer.status === "merged") {
      messages.delete(path);
      const run = () => openDialog(CleanUpDialog, { workspace: String(workspace), onClose: closeDialog });
      toast({
        key: path,
        tone: "done",
        text: answer.done,
        buttons: choices.remove ? [] : [{ label: "Clean up", run }],
      });
    } else if (["pending", "handed over", "cancelled"].includes(answer.status)) {
      // The card for a check command lies under this dialog, and so does the agent's pane.
      showDone(answer.done);
    } else {
      setOutcome(answer);
      return;
    }
    closeDialog();
  }
  function finish(more: FinishArgs = {}) {
    if (busy) return;
    const target = into === base ? undefined : into.trim();
    start({ into: target, message, ...checkArguments(check), ...overrides, ...argumentsFor(choices), ...more });
  }
  function submit(event: SubmitEvent) {
    event.preventDefault();
    finish();
  }
  function cancel() {
    cancelOwn();
    closeDialog();
  }
  function takeOut() {
    attempt(cancelEntry(subject));
    closeDialog();
  }
  function type(text: string) {
    messages.set(path, text);
    setMessage(text);
  }

  const standing = outcome ?? preview;
  const usual = preview ?? standing ?? earlier;
  const shown = !busy && standing?.into === into.trim() ? standing : undefined;
  const forAgent = shown && FOR_AGENTS[shown.status];
  const needsApproval = usual?.check_allowed === false && check === undefined;
  return (
    <Dialog
      title={`Finish ${name}`}
      description="Commit it, check the merge, and merge it. Nothing is pushed."
      wide
      onClose={cancel}
    >
      <form className="git-finish" onSubmit={submit} autoComplete="off">
        <Field
          label={standing?.uncommitted ? `Message for ${counted(standing.uncommitted, "uncommitted file")}` : "Message"}
        >
          <input
            value={message}
            readOnly={busy}
            placeholder={title ?? `Finish ${name}`}
            onChange={(event) => type(event.target.value)}
          />
        </Field>
        <Field label="Merge into">
          <input value={into} readOnly={busy} onChange={(event) => setInto(event.target.value)} {...literalInput} />
        </Field>
        <Field label={needsApproval ? "Check, from the repository. You will be asked to approve it." : "Check"}>
          <input
            value={check ?? usual?.check ?? ""}
            readOnly={busy}
            placeholder="Optional. A command that must succeed first."
            onChange={(event) => setCheck(event.target.value)}
            {...literalInput}
          />
        </Field>
        {!busy && <LandingChoices choices={choices} usual={usual?.strategy} onChange={setChoices} />}
        {busy && (
          <div className="landing-log">
            <p role="status">{isInQueue(entry) ? entry?.sentence : "It is joining the queue."}</p>
            <LiveOutput entry={entry} />
          </div>
        )}
        {shown && <Obstacle subject={subject} standing={shown} overrides={overrides} onOverride={setOverrides} />}
        <Problem text={problem} />
        <TrustCards />
        <DialogActions>
          {entry && earlier && <Button onClick={takeOut}>{busy ? "Take it out of the queue" : "Dismiss"}</Button>}
          {busy && <Button onClick={closeDialog}>Go on in the background</Button>}
          {forAgent && (
            <HandOverButton place={place} what={forAgent} primary={shown.status === "conflict"} onHandOver={finish} />
          )}
          <Button kind={shown?.status === "conflict" ? undefined : "primary"} type="submit" aria-busy={busy}>
            {busy ? "Checking and merging…" : "Commit and merge"}
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
