import "./finish.css";
import { useEffect, useRef, useState, type ReactNode, type SubmitEvent } from "react";
import { call, errorMessage } from "../../api/http";
import type { Finished, Workplace, WorktreeView } from "../../api/types";
import { counted } from "../../state/format";
import { showDone } from "../../state/notices";
import { Button } from "../../ui/Button";
import { Dialog, DialogActions } from "../../ui/Dialog";
import { Field, literalInput, Problem, Switch, useRequest } from "../../ui/form";
import { CommandOutput } from "../worktrees/CommandOutput";
import { TrustCards, useTrusted } from "../worktrees/TrustCards";
import { useRecipient } from "../worktrees/useRecipient";
import { markSeen, startFinishing, unseenOutcome, type Finishing } from "./finishing";

interface Props {
  workspace: number;
  place: Workplace;
  worktree: WorktreeView;
  onClose: () => void;
  onCleanUp: () => void;
}

function checkArguments(check: string | undefined) {
  // A command that the person has not touched is left to the host, which knows whether it needs approval.
  if (check === undefined) return {};
  return check.trim() ? { check } : { no_check: true };
}

/** The dialog that commits a worktree's work, checks the merge and merges it. */
export function FinishDialog({ workspace, place, worktree: { name, base, path }, onClose, onCleanUp }: Props) {
  const [earlier] = useState(() => unseenOutcome(path));
  const [outcome, setOutcome] = useState<Finished | undefined>(earlier?.outcome);
  const [refusal, setRefusal] = useState<string>();
  const [into, setInto] = useState(earlier?.args.into ?? base);
  const [message, setMessage] = useState(earlier?.args.message ?? "");
  const [check, setCheck] = useState(earlier?.args.check ?? undefined);
  const [force, setForce] = useState(false);
  const [allowed, setAllowed] = useState<string[]>([]);
  const finishing = useRef<Finishing>(undefined);
  const { agent, chooser, whyNot } = useRecipient(place);
  const { busy, problem, send } = useRequest();
  const trusted = useTrusted(workspace);
  const subject = { workspace: String(workspace), name, into: into === base ? undefined : into.trim() };

  useEffect(() => {
    markSeen(path);
    if (earlier) return;
    call("finish", { workspace: String(workspace), name, preview: true }).then(
      (preview) => {
        setRefusal(undefined);
        setOutcome((newer) => newer ?? preview);
      },
      (error: unknown) => setRefusal(errorMessage(error)),
    );
  }, [workspace, name, path, earlier, trusted]);
  useEffect(() => () => finishing.current?.leave(), []);

  function finish(event: SubmitEvent) {
    event.preventDefault();
    if (busy) return;
    setRefusal(undefined);

    const started = startFinishing(
      path,
      { ...subject, ...checkArguments(check), message, force, allow: allowed },
      onCleanUp,
    );
    finishing.current = started;
    send(async () => {
      const result = await started.outcome;
      if (!result) return;
      setOutcome(result);
      // The card for a check command lies under this dialog.
      if (result.status === "pending") showDone(result.done);
      if (["merged", "pending"].includes(result.status)) onClose();
    });
  }
  function cancel() {
    finishing.current?.cancel();
    onClose();
  }
  const handOver = () =>
    send(async () => {
      showDone((await call("finish", { ...subject, hand_over: true, pane: String(agent?.pane) })).done);
      onClose();
    });

  const conflict = outcome?.status === "conflict" && outcome.into === into.trim();
  const marked = outcome?.status === "conflict markers";
  const held = outcome && outcome.findings.length > 0 ? outcome.files : [];
  const allow = (on: boolean) => setAllowed([...allowed.filter((file) => !held.includes(file)), ...(on ? held : [])]);
  return (
    <Dialog
      title={`Finish ${name}`}
      description="Commit it, check the merge, and merge it. Nothing is pushed."
      wide
      onClose={cancel}
    >
      <form className="git-finish" onSubmit={finish} autoComplete="off">
        <Field
          label={outcome?.uncommitted ? `Message for ${counted(outcome.uncommitted, "uncommitted file")}` : "Message"}
        >
          <input value={message} placeholder={`Finish ${name}`} onChange={(event) => setMessage(event.target.value)} />
        </Field>
        <Field label="Merge into">
          <input value={into} onChange={(event) => setInto(event.target.value)} {...literalInput} />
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
            {...literalInput}
          />
        </Field>
        {conflict && (
          <div role="alert">
            <p className="problem">It conflicts with {outcome.into} in these files. Nothing was changed.</p>
            <CommandOutput text={outcome.files.join("\n")} />
          </div>
        )}
        {!busy && outcome?.status === "in a turn" && (
          <Obstacle override="Finish it anyway" overridden={force} onOverride={setForce}>
            <Problem text={`An agent is in a turn in ${name}, so its files may be half-written.`} />
          </Obstacle>
        )}
        {!busy && outcome && held.length > 0 && (
          <Obstacle
            override="Merge these files as they are"
            overridden={held.every((file) => allowed.includes(file))}
            onOverride={allow}
          >
            <Problem
              text={
                marked
                  ? "It has conflict markers. Resolve them, and finish again."
                  : "It has what looks like a secret. Take that out of the files and commits, or have git ignore the file."
              }
            />
            <CommandOutput text={outcome.findings.join("\n")} />
          </Obstacle>
        )}
        {!busy && outcome && ["nothing", "check failed"].includes(outcome.status) && <Problem text={outcome.done} />}
        {!busy && outcome?.output && <CommandOutput text={outcome.output} />}
        <Problem text={problem ?? refusal} />
        <TrustCards />
        <DialogActions>
          {(conflict || marked) && chooser}
          {marked && !busy && !whyNot && <Button onClick={handOver}>Hand them to {agent?.handle}</Button>}
          {busy && !conflict && <Button onClick={onClose}>Go on in the background</Button>}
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

/** Something that stops a finish, with the switch that overrides it. */
function Obstacle(props: {
  override: string;
  overridden: boolean;
  onOverride: (on: boolean) => void;
  children: ReactNode;
}) {
  return (
    <div className="git-obstacle">
      {props.children}
      <label>
        <Switch label={props.override} on={props.overridden} onChange={props.onOverride} /> {props.override}
      </label>
    </div>
  );
}
