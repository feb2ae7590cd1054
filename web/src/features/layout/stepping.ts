// Stepping through panes, tabs and workspaces. None of this moves the keyboard.
import { needingAttention } from "../../state/status";
import { currentTab, currentWorkspace, lookAt, useView } from "../../state/view";

/** Returns the id `by` places from `current`, going round. From outside the list it is the first. */
function step(ids: number[] = [], current: number | undefined, by: number) {
  const index = ids.indexOf(current ?? -1);
  return index < 0 ? ids[0] : ids.at((index + by) % ids.length);
}

/** Selects the next or previous of these panes, which by default are those of the current tab. */
export function stepPane(by: number, among = currentTab(useView.getState())?.panes) {
  const selected = step(among, useView.getState().selected, by);
  if (selected !== undefined) lookAt({ selected });
}

export function stepToNeedingPane() {
  const ids = needingAttention(useView.getState().panes).map(({ pane }) => pane);
  stepPane(1, ids);
}

export function stepTab(by: number) {
  const view = useView.getState();
  const ids = currentWorkspace(view)?.tabs.map(({ tab }) => tab);
  lookAt({ workspace: view.workspace, tab: step(ids, view.tab, by) });
}

export function stepWorkspace(by: number) {
  const view = useView.getState();
  const ids = view.workspaces.filter(({ closed }) => !closed).map(({ workspace }) => workspace);
  lookAt({ workspace: step(ids, view.workspace, by) });
}
