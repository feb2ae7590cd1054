// Where a page looks, as pure functions of the overview.
import type { PaneView, WorkspaceView } from "../api/types";

export interface Place {
  workspace?: number;
  tab?: number;
  /** The pane being worked in. */
  selected?: number;
}

interface World {
  workspaces: WorkspaceView[];
  panes: PaneView[];
}

function latest(workspaces: WorkspaceView[]) {
  return workspaces.filter(({ closed }) => !closed).toSorted((a, b) => b.opened - a.opened)[0];
}

/** The first of `candidates` to appear in `wishes`, in the order of the wishes. */
function pick(candidates: number[], wishes: (number | null | undefined)[]) {
  return wishes.find((wish): wish is number => candidates.includes(wish ?? -1)) ?? candidates[0];
}

/** The existing place nearest to `wish`. What it leaves open comes from `trail`, the places visited, latest first. */
export function settle({ workspaces, panes }: World, wish: Place, trail: Place[]): Place {
  const pane = panes.find(({ pane }) => pane === wish.selected);
  const wantedTab = pane?.tab ?? wish.tab;
  const workspace =
    workspaces.find(({ tabs }) => tabs.some(({ tab }) => tab === wantedTab)) ??
    workspaces.find(({ workspace }) => workspace === wish.workspace) ??
    latest(workspaces);
  const tabs = workspace?.tabs ?? [];
  const tab = pick(
    tabs.map(({ tab }) => tab),
    [wantedTab, ...trail.map(({ tab }) => tab), workspace?.current_tab],
  );
  const inTab = tabs.find((one) => one.tab === tab)?.panes.filter((id) => panes.some(({ pane }) => pane === id));
  const selected = pick(inTab ?? [], [wish.selected, ...trail.map(({ selected }) => selected)]);
  return { workspace: workspace?.workspace, tab, selected };
}

/** Where to look after a change: at a workspace just opened, away from one just closed, else with the selected pane. */
export function follow(before: World, next: World, place: Place): Place {
  const newest = latest(next.workspaces);
  const justOpened = newest && before.workspaces.every(({ opened }) => opened < newest.opened);
  if (justOpened && newest.workspace !== place.workspace) return { workspace: newest.workspace };
  const isOpen = ({ workspaces }: World) => workspaces.some((one) => one.workspace === place.workspace && !one.closed);
  return isOpen(before) && !isOpen(next) ? {} : place;
}
