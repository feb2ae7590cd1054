// Where a page looks, as pure functions of the host's state.
import type { PaneView, WorkspaceView } from "../api/types";

export interface Place {
  workspace?: number;
  tab?: number;
  /** The pane being worked in. */
  selected?: number;
}

interface Layout {
  workspaces: WorkspaceView[];
  panes: PaneView[];
}

function latest(workspaces: WorkspaceView[]) {
  return workspaces.filter(({ closed }) => !closed).toSorted((a, b) => b.opened - a.opened)[0];
}

/** Returns the first of `preferred` that is among `candidates`, or else the first candidate. */
function pick(candidates: number[], preferred: (number | null | undefined)[]) {
  return preferred.find((wanted): wanted is number => candidates.includes(wanted ?? -1)) ?? candidates[0];
}

/** Returns the existing place nearest to `wanted`. What that leaves open comes from `visited`, latest first. */
export function resolvePlace({ workspaces, panes }: Layout, wanted: Place, visited: Place[]): Place {
  const pane = panes.find(({ pane }) => pane === wanted.selected);
  const wantedTab = pane?.tab ?? wanted.tab;
  const workspace =
    workspaces.find(({ tabs }) => tabs.some(({ tab }) => tab === wantedTab)) ??
    workspaces.find(({ workspace }) => workspace === wanted.workspace) ??
    latest(workspaces);
  const tabs = workspace?.tabs ?? [];
  const tab = pick(
    tabs.map(({ tab }) => tab),
    [wantedTab, ...visited.map(({ tab }) => tab), workspace?.current_tab],
  );
  const inTab = tabs.find((one) => one.tab === tab)?.panes.filter((id) => panes.some(({ pane }) => pane === id));
  const selected = pick(inTab ?? [], [wanted.selected, ...visited.map(({ selected }) => selected)]);
  return { workspace: workspace?.workspace, tab, selected };
}

/** Where to look after a change: at a workspace just opened, away from one just closed, else with the selected pane. */
export function placeAfterChange(before: Layout, next: Layout, place: Place): Place {
  const newest = latest(next.workspaces);
  const justOpened = newest && before.workspaces.every(({ opened }) => opened < newest.opened);
  if (justOpened && newest.workspace !== place.workspace) return { workspace: newest.workspace };
  const isOpen = ({ workspaces }: Layout) => workspaces.some((one) => one.workspace === place.workspace && !one.closed);
  return isOpen(before) && !isOpen(next) ? {} : place;
}
