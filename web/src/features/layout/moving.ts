// Moving a pane to another place, and letting it fill its tab.
import { call } from "../../api/http";
import type { MoveArgs, PaneView } from "../../api/types";
import { attempt } from "../../state/notices";
import { goToPane, isMaximised, setMaximised, useView } from "../../state/view";
import { addTab } from "./tabActions";

/** Moves a pane. It is selected first, since the page follows the selected pane and so shows where it went. */
export async function movePane(pane: number, to: Omit<MoveArgs, "pane">) {
  goToPane({ pane });
  await call("move", { pane: String(pane), ...to });
}

export function moveToNewTab(pane: number, workspace: number) {
  attempt(addTab(workspace).then((tab) => movePane(pane, { tab })));
}

export function toggleMaximised(pane: PaneView) {
  goToPane(pane);
  setMaximised(!isMaximised(useView.getState()));
}
