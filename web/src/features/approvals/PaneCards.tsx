// The cards that show inside a pane, in place of the queue.
import { ShieldQuestion } from "lucide-react";
import { useLayoutEffect } from "react";
import { create } from "zustand";
import type { ApprovalView } from "../../api/types";
import { useView } from "../../state/view";
import { Button } from "../../ui/Button";
import { usePageVisible } from "../../ui/hooks";
import { keepFocus } from "../../ui/keyboard";
import { ApprovalCard } from "./ApprovalCard";
import { ignoreEnter } from "./keys";
import { useArmed } from "./useArmed";
import { useDecision } from "./useDecision";

/** The panes whose chat is on the screen, and shows their cards in place of the queue. */
export const useChats = create<{ panes: number[] }>(() => ({ panes: [] }));

export const isDialogOf = (panes: number[], { kind, pane }: ApprovalView) =>
  kind === "permission" && pane !== null && panes.includes(pane);

/** The cards for an agent's own dialogs, in its chat view. */
export function ChatCards({ pane }: { pane: number }) {
  const approvals = useView((view) => view.approvals);
  useLayoutEffect(() => {
    useChats.setState(({ panes }) => ({ panes: [...panes, pane] }));
    return () => useChats.setState(({ panes }) => ({ panes: panes.filter((other) => other !== pane) }));
  }, [pane]);
  return approvals
    .filter((approval) => isDialogOf([pane], approval))
    .map((approval) => <ApprovalCard key={approval.id} approval={approval} inline />);
}

/** A bar over a terminal that stands in for the dialog which its agent is keeping back. */
export function HeldDialog({ pane }: { pane: number }) {
  const held = useView((view) => view.approvals.find((approval) => approval.holds && approval.pane === pane));
  return usePageVisible() && held && <Bar key={held.id} approval={held} />;
}

// Nothing can be allowed from here that is not shown here.
const SHORT = /^(.{0,200}\n){0,3}.{1,200}$/;

function Bar({ approval }: { approval: ApprovalView }) {
  const { decide, busy } = useDecision(approval);
  const ready = useArmed(null) && !busy;
  const whole = SHORT.test(approval.detail);
  const offered = approval.choices.filter(({ lasting, verdict }) => !lasting && (whole || verdict !== "allowed"));
  return (
    <div className="held-dialog floating" role="group" aria-label="Waiting for you" onMouseDown={keepFocus}>
      <p>
        <ShieldQuestion /> {whole ? `Allow ${approval.tool}?` : approval.sentence}
      </p>
      {whole && <pre>{approval.detail}</pre>}
      <div>
        {offered.map((choice) => (
          <Button
            key={choice.id}
            kind={choice.verdict === "allowed" ? "primary" : "plain"}
            disabled={!ready}
            onKeyDown={ignoreEnter}
            onClick={() => decide(choice)}
          >
            {choice.verdict === "handed back" ? "Show its own dialog" : choice.label}
          </Button>
        ))}
      </div>
    </div>
  );
}
