// Which of the host's needs get a plain row in the sidebar.
import type { NeedView, PaneView } from "../../api/types";
import { needsPerson } from "../../state/status";

/** Returns the needs that nothing else in the page stands for, as a card, a pane's row or the board's does. */
export function plainNeeds(needs: NeedView[], panes: PaneView[]) {
  const hasRow = (number: number | null) => panes.some((pane) => pane.pane === number && needsPerson(pane));
  return needs.filter(({ kind, pane, turn, approval }) =>
    kind === "failed"
      ? turn !== null && !hasRow(pane)
      : approval === null && (kind === "limit" || kind === "expired" || kind === "mail" || kind === "notice"),
  );
}
