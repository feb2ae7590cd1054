// How a board's run stands, and the button that pauses or resumes it.
import { CirclePause, Contrast, Hourglass, Pause, Play } from "lucide-react";
import { call } from "../../api/http";
import type { RunView } from "../../api/types";
import { attempt } from "../../state/notices";
import { Button } from "../../ui/Button";
import { WithCode } from "../../ui/WithCode";
import { runSummary } from "./wording";

function stateOf(run: RunView) {
  if (run.paused) return { icon: CirclePause, status: "blocked", word: "Paused", detail: run.paused };
  const full = `${run.max_waiting} are waiting to land, so nothing new starts until one has.`;
  if (run.is_full) return { icon: Hourglass, status: "blocked", word: "Full", detail: full };
  return run.is_going && { icon: Contrast, status: "working", word: "Running", detail: runSummary(run) };
}

export function RunState({ run }: { run: RunView | null | undefined }) {
  const state = run && stateOf(run);
  return (
    <p className="board-run" role="status">
      {state && (
        <>
          <span className="status" data-status={state.status}>
            <state.icon data-status={state.status} /> {state.word}
          </span>
          <span className="clip muted" title={state.detail}>
            <WithCode text={state.detail} />
          </span>
        </>
      )}
    </p>
  );
}

export function PauseButton({ room, run }: { room: string; run: RunView | null | undefined }) {
  if (!run || !stateOf(run)) return null;
  if (run.paused) {
    return (
      <Button title={runSummary(run)} onClick={() => attempt(call("task resume", { room }))}>
        <Play /> Resume
      </Button>
    );
  }
  return (
    <Button title="Start no new task. Those under way go on." onClick={() => attempt(call("task pause", { room }))}>
      <Pause /> Pause
    </Button>
  );
}
