import { useEffect, useState, type SubmitEvent } from "react";
import { call, sentenceOf } from "../api/http";
import type { Finished, Workplace, WorktreeView } from "../api/types";
import { report, toast } from "../state/notices";
import { counted } from "../state/words";
import { Button } from "../ui/Button";
import { Dialog, DialogActions } from "../ui/Dialog";
import { Field, literal, Problem, useRequest } from "../ui/form";
import { Output } from "./Output";
import { useRecipient } from "./recipient";

interface Props {
  workspace: number;
  place: Workplace;
  worktree: WorktreeView;
  onClose: () => void;
  onCleanUp: () => void;
}

export function FinishDialog({ workspace, place, worktree: { name, base }, onClose, onCleanUp }: Props) {
  const [outcome, setOutcome] = useState<Finished>();
  const [refusal, setRefusal] = useState<string>();
  const [into, setInto] = useState(base);
  const [message, setMessage] = useState("");
  const [check, setCheck] = useState<string>();
  const { agent, chooser, whyNot } = useRecipient(place);
  const { busy, problem, send } = useRequest();
  const subject = { workspace: String(workspace), name, into: into === base ? undefined : into.trim() };

  useEffect(() => {
    call("finish", { workspace: String(workspace), name, dry_run: true }).then(setOutcome, (error: unknown) =>
      setRefusal(sentenceOf(error)),
    );
  }, [workspace, name]);

  function finish(event: SubmitEvent) {
    event.preventDefault();
    if (busy) return;
    setRefusal(undefined);
    // A command that the person has not touched is left to the host, which knows whether it needs approval.
    const checking = check === undefined ? {} : check.trim() ? { check } : { no_check: true };
    send(async () => {
      const result = await call("finish", { ...subject, ...checking, message });
      setOutcome(result);
      if (result.status === "merged") {
        toast({
          key: `merged ${name}`,
          tone: "done",
          text: result.done,
          buttons: [{ label: "Clean up", run: onCleanUp }],
        });
      }
      // The card for a check command lies under this dialog.
      if (result.status === "pending") report(result.done);
      if (["merged", "pending"].includes(result.status)) onClose();
    });
  }
  const handOver = () =>
    send(async () => {
      report((await call("finish", { ...subject, hand_over: true, pane: String(agent?.pane) })).done);
      onClose();
    });

  const conflict = outcome?.status === "conflict" && outcome.into === into.trim();
  return (
    <Dialog title={`Finish ${name}`} description="Commit it and merge it. Nothing is pushed." wide onClose={onClose}>
      <form onSubmit={finish} autoComplete="off">
        <Field
          label={outcome?.uncommitted ? `Message for ${counted(outcome.uncommitted, "uncommitted file")}` : "Message"}
        >
          <input value={message} placeholder={`Finish ${name}`} onChange={(event) => setMessage(event.target.value)} />
        </Field>
        <Field label="Merge into">
          <input value={into} onChange={(event) => setInto(event.target.value)} {...literal} />
        </Field>
        <Field
          label={
            outcome?.check_allowed === false && check === undefined
              ? "Check, from the repository. You will be asked to approve it."
              : "Check"
          }
        >
          <input
            value={check ?? outcome?.check ?? ""}
            placeholder="Optional. A command that must succeed first."
            onChange={(event) => setCheck(event.target.value)}
            {...literal}
          />
        </Field>
        {conflict && (
          <div role="alert">
            <p className="problem">It conflicts with {outcome.into} in these files. Nothing was changed.</p>
            <Output text={outcome.files.join("\n")} />
          </div>
        )}
        {!busy && outcome && ["nothing", "check failed"].includes(outcome.status) && <Problem text={outcome.done} />}
        {!busy && outcome?.output && <Output text={outcome.output} />}
        <Problem text={problem ?? refusal} />
        <DialogActions>
          {conflict && chooser}
          {conflict ? (
            <Button key="hand" kind="primary" disabled={!!whyNot} aria-busy={busy} onClick={handOver}>
              {whyNot ? `Cannot hand it over: ${whyNot}` : `Hand the conflict to ${agent?.handle ?? ""}`}
            </Button>
          ) : (
            <Button key="merge" kind="primary" type="submit" aria-busy={busy}>
              {busy ? "Checking and merging…" : "Commit and merge"}
            </Button>
          )}
        </DialogActions>
      </form>
    </Dialog>
  );
}
