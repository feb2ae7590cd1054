// What the page says about a round table or an exchange.
import type { PaneView, TableView } from "../../api/types";
import { counted } from "../../state/format";

const ENDINGS: Record<NonNullable<TableView["ended"]>, string> = {
  agreed: "They agreed",
  "turn limit": "It reached its turn limit",
  stopped: "You stopped it",
  "no answer": "No answer came",
  "nothing to pass on": "There was nothing to pass on",
  "conversation changed": "A conversation changed",
  unreachable: "A seat was unreachable",
};

export const kindOf = ({ exchange }: TableView) => (exchange ? "Exchange" : "Round table");

export function endingOf({ ended, why, turns, exchange }: TableView) {
  if (exchange && ended === "turn limit") return "Both have answered.";
  return ended && `${ENDINGS[ended]} after ${counted(turns, "turn")}${why && `: ${why}`}.`;
}

export function progressOf({ panes }: { panes: PaneView[] }, { turns, budget, speaker }: TableView) {
  return [`Turn ${turns + 1} of ${budget}`, panes.find(({ pane }) => pane === speaker)?.handle]
    .filter(Boolean)
    .join(" · ");
}
