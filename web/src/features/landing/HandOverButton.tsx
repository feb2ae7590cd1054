import { useState } from "react";
import type { Workplace } from "../../api/types";
import { useView } from "../../state/view";
import { Button } from "../../ui/Button";
import { useRecipient } from "../worktrees/useRecipient";
import type { FinishArgs } from "./requests";

interface Props {
  place: Workplace;
  /** What is handed over, such as "the conflict". */
  what: string;
  primary: boolean;
  onHandOver: (args: FinishArgs) => void;
}

/** The button that gives what stops a finish to the worktree's agent, or starts one where there is none. */
export function HandOverButton({ place, what, primary, onHandOver }: Props) {
  const { agent, chooser, whyNot } = useRecipient(place);
  const installed = useView((view) => view.agents).filter((one) => one.installed);
  const [chosen, setChosen] = useState<string>();
  const kind = primary ? "primary" : undefined;
  const toStart = installed.find((one) => one.agent === chosen) ?? installed[0];
  if (place.agents.length === 0 && toStart) {
    return (
      <>
        {installed.length > 1 && (
          <select aria-label="Agent to start" value={toStart.agent} onChange={(event) => setChosen(event.target.value)}>
            {installed.map((one) => (
              <option key={one.agent} value={one.agent}>
                {one.name}
              </option>
            ))}
          </select>
        )}
        <Button kind={kind} onClick={() => onHandOver({ agent: toStart.agent })}>
          Start {toStart.name} for {what}
        </Button>
      </>
    );
  }
  if (whyNot && !primary && !chooser) return null;
  return (
    <>
      {chooser}
      <Button kind={kind} disabled={!!whyNot} onClick={() => onHandOver({ pane: String(agent?.pane) })}>
        {whyNot ? `Cannot hand it over: ${whyNot}` : `Hand ${what} to ${agent?.handle ?? ""}`}
      </Button>
    </>
  );
}
