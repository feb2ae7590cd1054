// The view actions, which agents can run too. None of them moves the keyboard.
import type { RunAction } from "../api/types";
import { closeOverlay, openOverlay, useOverlay } from "../state/overlay";
import { toggleSide, toggleSidebar } from "../state/panels";
import { needingAttention } from "../state/status";
import { currentTab, currentWorkspace, isMaximised, lookAt, setMaximised, useView, type View } from "../state/view";
import { narrowScreen } from "../ui/hooks";

/** The id `by` places from `current`, going round. From outside the list it is the first. */
function step(ids: number[] = [], current: number | undefined, by: number) {
  const index = ids.indexOf(current ?? -1);
  return index < 0 ? ids[0] : ids.at((index + by) % ids.length);
}

function stepPane(view: View, ids: number[] | undefined, by: number) {
  const selected = step(ids, view.selected, by);
  if (selected !== undefined) lookAt({ selected });
}

function stepTab(view: View, by: number) {
  const ids = currentWorkspace(view)?.tabs.map(({ tab }) => tab);
  lookAt({ workspace: view.workspace, tab: step(ids, view.tab, by) });
}

function stepWorkspace(view: View, by: number) {
  const ids = view.workspaces.filter(({ closed }) => !closed).map(({ workspace }) => workspace);
  lookAt({ workspace: step(ids, view.workspace, by) });
}

function toggleSidebarOrDrawer() {
  const { open } = useOverlay.getState();
  if (!narrowScreen.matches) toggleSidebar();
  else if (!open) openOverlay({ kind: "drawer" });
  else if (open.kind === "drawer") closeOverlay();
}

const VIEW_ACTIONS: Record<RunAction["action"], (view: View) => void> = {
  "next-needing": (view) =>
    stepPane(
      view,
      needingAttention(view.panes).map(({ pane }) => pane),
      1,
    ),
  "next-pane": (view) => stepPane(view, currentTab(view)?.panes, 1),
  "previous-pane": (view) => stepPane(view, currentTab(view)?.panes, -1),
  "next-tab": (view) => stepTab(view, 1),
  "previous-tab": (view) => stepTab(view, -1),
  "next-workspace": (view) => stepWorkspace(view, 1),
  "previous-workspace": (view) => stepWorkspace(view, -1),
  maximise: (view) => setMaximised(!isMaximised(view)),
  "toggle-sidebar": toggleSidebarOrDrawer,
  "toggle-explorer": () => toggleSide("explorer"),
};

export function act(name: RunAction["action"]) {
  VIEW_ACTIONS[name](useView.getState());
}
