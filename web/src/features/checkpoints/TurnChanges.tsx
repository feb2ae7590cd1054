import "./turns.css";
import { ChevronDown, ChevronRight, Redo2, TriangleAlert, Undo2 } from "lucide-react";
import { useState, type MouseEvent } from "react";
import { call, errorMessage } from "../../api/http";
import type { TurnView, UndoResult } from "../../api/types";
import { counted, firstFew, revealHidden } from "../../state/format";
import { Button } from "../../ui/Button";
import { Problem } from "../../ui/form";
import { lazyComponent } from "../../ui/lazyComponent";
import { Counts } from "../review/Counts";

const TurnDiff = lazyComponent("The diff", async () => (await import("./TurnDiff")).TurnDiff);

/** What there is to say of the last attempt. It holds for as long as the turn is, or is not, `undone`. */
interface Outcome {
  undone: boolean;
  problem?: string;
  notes?: string[];
}

const conflictText = ({ files }: UndoResult) =>
  `Nothing was changed, because later edits conflict in ${revealHidden(firstFew(files))}.`;

/** The files that one turn changed, with its diff and the button that undoes or redoes it. */
export function TurnChanges({ turn, workspace }: { turn: TurnView; workspace: number }) {
  const [open, setOpen] = useState(false);
  const [warned, setWarned] = useState(false);
  const [busy, setBusy] = useState(false);
  const [outcome, setOutcome] = useState<Outcome>();
  const { undone, cautions } = turn;

  async function reverse() {
    if (busy) return;
    const force = warned;
    setWarned(false);
    setOutcome(undefined);
    setBusy(true);
    try {
      const result = await call("undo", { pane: String(turn.pane), turn: turn.turn, redo: undone, force });
      if (result.status === "conflict") setOutcome({ undone, problem: conflictText(result) });
      else setOutcome({ undone: !undone, notes: result.notes });
    } catch (error) {
      setOutcome({ undone, problem: errorMessage(error) });
    }
    setBusy(false);
  }

  function press(event: MouseEvent) {
    // The second click of a double one would pass the warning, or redo what the first undid.
    if (event.detail > 1) return;
    if (cautions.length > 0 && !undone && !warned) setWarned(true);
    else void reverse();
  }

  const { problem, notes = [] } = outcome?.undone === undone ? outcome : {};
  const undoLabel = warned ? "Undo anyway" : "Undo";
  return (
    <section className="turn-changes" aria-label={`Changes of turn ${turn.turn}`} data-undone={undone || undefined}>
      <header>
        <button type="button" aria-expanded={open} disabled={!turn.can_undo} onClick={() => setOpen(!open)}>
          {open ? <ChevronDown /> : <ChevronRight />}
          <b>{undone ? "Undone" : counted(turn.files.length + turn.more_files, "file")}</b>
          <span className="clip muted">{revealHidden(turn.files.join(", "))}</span>
          <Counts added={turn.added} removed={turn.removed} />
        </button>
        {warned && <Button onClick={() => setWarned(false)}>Cancel</Button>}
        {turn.can_undo && (
          <Button kind={warned ? "danger" : "plain"} aria-busy={busy} onClick={press}>
            {undone ? <Redo2 /> : <Undo2 />} {undone ? "Redo" : undoLabel}
          </Button>
        )}
      </header>
      {(warned || open) &&
        cautions.map((caution) => (
          <p key={caution} role={warned ? "alert" : undefined}>
            <TriangleAlert data-status="blocked" /> {caution}
          </p>
        ))}
      {[turn.problem, ...notes].map(
        (note) =>
          note && (
            <p key={note} className="muted">
              {note}
            </p>
          ),
      )}
      {!turn.can_undo && !turn.problem && <p className="muted">Too large or unreadable to keep.</p>}
      <Problem text={problem} />
      {open && turn.can_undo && <TurnDiff turn={turn.turn} workspace={workspace} />}
    </section>
  );
}
