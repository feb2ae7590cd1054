import "./turns.css";
import type { TurnView } from "../../api/types";
import { closeDialog } from "../../state/dialog";
import { useToolQuery } from "../../state/queries";
import { Age } from "../../ui/Age";
import { Dialog } from "../../ui/Dialog";
import { TurnChanges } from "./TurnChanges";

const DESCRIPTION = "Undo reverses one turn's changes to the files, and keeps the edits made since.";

function Turn({ turn, workspace }: { turn: TurnView; workspace: number }) {
  const nothing = turn.problem ?? (turn.ended === null ? null : "No file changed.");
  return (
    <li>
      <p>
        <span className="clip" title={turn.prompt}>
          {turn.prompt || "A prompt typed in the pane"}
        </span>
        <small className="muted">
          Turn {turn.turn} · {turn.status === "submitted" ? "working" : turn.status} · <Age since={turn.began} />
        </small>
      </p>
      {turn.files.length > 0 ? (
        <TurnChanges turn={turn} workspace={workspace} />
      ) : (
        nothing && <small className="muted">{nothing}</small>
      )}
    </li>
  );
}

/** A pane's turns, newest first, each with what it changed. */
export function TurnsDialog({ pane, handle, workspace }: { pane: number; handle: string; workspace: number }) {
  const answer = useToolQuery("turns", { pane: String(pane) }, { staleOn: "turns" });
  return (
    <Dialog title={`Turns of ${handle}`} description={DESCRIPTION} onClose={closeDialog} wide>
      {answer?.turns.length === 0 && <p className="muted">No turn yet. Prompt the agent, and it shows here.</p>}
      <ol className="turn-list">
        {answer?.turns.toReversed().map((turn) => (
          <Turn key={turn.turn} turn={turn} workspace={workspace} />
        ))}
      </ol>
      {answer?.more && (
        <p className="muted">
          <code>covey turns {handle} --last 500</code> lists earlier ones.
        </p>
      )}
    </Dialog>
  );
}
