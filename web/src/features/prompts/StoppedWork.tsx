import "./queue.css";
import { CircleX, Hourglass } from "lucide-react";
import type { MouseEvent } from "react";
import { call } from "../../api/http";
import type { PaneView } from "../../api/types";
import { counted } from "../../state/format";
import { attempt } from "../../state/notices";
import { isLiveAgent } from "../../state/status";
import { useView } from "../../state/view";
import { Button } from "../../ui/Button";
import { openMenu } from "../../ui/Menu";
import { handoffActions } from "../panes/agentActions";

/** A pane's failed turn and its account's usage limit, with the ways on from each. A device has only some of those. */
export function StoppedWork({ pane, onDevice = false }: { pane: PaneView; onDevice?: boolean }) {
  const { failure, limit } = pane;
  const need = useView((view) => failure && view.needs.find(({ turn }) => turn === failure.turn)?.id);
  const address = String(pane.pane);
  const retry = () => attempt(call("prompt", { pane: address, retry: true, no_wait: true }));
  const handOver = (event: MouseEvent) => openMenu(event, "Hand the work to", [handoffActions(pane)]);
  return (
    <>
      {limit && (
        <div className="strip stopped-work" role="group" aria-label="Usage limit">
          <Hourglass />
          <p>
            <b>Work is held</b> <span className="muted">{limit.reason}</span>
          </p>
          <span className="strip-buttons">
            <Button onClick={() => attempt(call("limits", { pane: address, release: limit.account }))}>Release</Button>
            {!onDevice && handoffActions(pane).length > 0 && (
              <Button aria-haspopup="menu" onClick={handOver}>
                Hand over…
              </Button>
            )}
          </span>
        </div>
      )}
      {failure && (
        <div className="strip stopped-work" role="group" aria-label="Failed turn">
          <CircleX />
          <p>
            <b>The turn failed{failure.held > 0 && `, and holds ${counted(failure.held, "prompt")}`}</b>{" "}
            <span className="muted">{failure.reason}</span>
          </p>
          <span className="strip-buttons">
            <Button disabled={!isLiveAgent(pane)} onClick={retry}>
              Retry
            </Button>
            {need && !onDevice && <Button onClick={() => attempt(call("needs", { dismiss: [need] }))}>Dismiss</Button>}
          </span>
        </div>
      )}
    </>
  );
}
