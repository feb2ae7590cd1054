import { useEffect, useState, type SubmitEvent } from "react";
import { call, errorMessage } from "../../api/http";
import type { Finished, FinishedSeveral } from "../../api/types";
import { closeDialog } from "../../state/dialog";
import { counted } from "../../state/format";
import { Button } from "../../ui/Button";
import { Dialog, DialogActions } from "../../ui/Dialog";
import { Problem, useRequest } from "../../ui/form";
import { TrustCards, useTrusted } from "../worktrees/TrustCards";
import { argumentsFor, LandingChoices, type Choices } from "./LandingChoices";
import { withoutCommands } from "./Obstacles";
import { finishSeveral } from "./requests";

const JOINED = ["queued", "pending", "handed over", "merged"];

function describe({ status, uncommitted, into, done }: Finished) {
  if (status !== "ready") return withoutCommands(done);
  return uncommitted > 0 ? `Into ${into}, with ${counted(uncommitted, "uncommitted file")}.` : `Into ${into}.`;
}

/** The dialog that puts several worktrees in the queue at once. Those that are ready are ticked. */
export function FinishSeveralDialog({ workspace, names }: { workspace: number; names: string[] }) {
  const [rows, setRows] = useState<Finished[]>();
  const [ticks, setTicks] = useState<Partial<Record<string, boolean>>>({});
  const [choices, setChoices] = useState<Choices>({});
  const [refusal, setRefusal] = useState<string>();
  const { busy, problem, send } = useRequest();
  const trusted = useTrusted(workspace);

  useEffect(() => {
    call("finish", { workspace: String(workspace), name: names, preview: true }).then(
      (answer) => setRows((answer as FinishedSeveral).results),
      (error: unknown) => setRefusal(errorMessage(error)),
    );
  }, [workspace, names, trusted]);

  const isTicked = ({ name, status }: Finished) => ticks[name] ?? status === "ready";
  const chosen = (rows ?? []).filter(isTicked).map(({ name }) => name);
  function submit(event: SubmitEvent) {
    event.preventDefault();
    if (busy || chosen.length === 0) return;
    send(async () => {
      const answers = await finishSeveral(workspace, chosen, argumentsFor(choices));
      const refused = answers.filter(({ status }) => !JOINED.includes(status));
      if (refused.length === 0) closeDialog();
      setRows(refused);
      setTicks({});
    });
  }
  return (
    <Dialog
      title="Land several worktrees"
      description="They are stacked and checked together. One that fails is left out, and the rest land."
      wide
      onClose={closeDialog}
    >
      <form className="git-finish" onSubmit={submit}>
        {!rows && !refusal && <p className="muted">Looking at the worktrees…</p>}
        {rows && (
          <ul className="git-spares" aria-label="Worktrees to land">
            {rows.map((row) => (
              <li key={row.name}>
                <label>
                  <input
                    type="checkbox"
                    checked={isTicked(row)}
                    onChange={(event) => setTicks({ ...ticks, [row.name]: event.target.checked })}
                  />
                  <span className="clip">{row.name}</span>
                  <small className="muted">{row.status}</small>
                </label>
                <small className="muted">{describe(row)}</small>
              </li>
            ))}
          </ul>
        )}
        {rows?.[0] && (
          <p className="clip muted" title={rows[0].check ?? undefined}>
            {rows[0].check ? (
              <>
                Check: <code>{rows[0].check}</code>
              </>
            ) : (
              "This workspace has no check."
            )}
          </p>
        )}
        <LandingChoices choices={choices} usual={rows?.[0]?.strategy} onChange={setChoices} />
        <Problem text={problem ?? refusal} />
        <TrustCards />
        <DialogActions>
          <Button kind="primary" type="submit" disabled={chosen.length === 0} aria-busy={busy}>
            Land {counted(chosen.length, "worktree")}
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
