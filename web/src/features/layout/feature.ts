import {
  AppWindow,
  ArrowLeftRight,
  ChevronDown,
  ChevronLeft,
  ChevronRight,
  ChevronUp,
  Folder,
  FolderClock,
  Maximize2,
  MoveRight,
  Navigation,
  SquarePlus,
} from "lucide-react";
import type { Action, MaybeAction } from "../../actions/action";
import { viewAction } from "../../actions/run";
import type { PaneView } from "../../api/types";
import type { Feature } from "../../app/feature";
import { openDialog } from "../../state/dialog";
import { shortPath, tabTitle } from "../../state/format";
import { attempt } from "../../state/notices";
import { currentPane, currentTab, currentWorkspace, goTo, goToPane, type View } from "../../state/view";
import { neighbour, SIDES } from "./geometry";
import { MovePicker } from "./MovePicker";
import { movePane, toggleMaximised } from "./moving";
import { stepPane, stepTab, stepWorkspace } from "./stepping";
import { newTab, tabActions } from "./tabActions";
import { workspaceActions } from "./workspaceActions";

const arrangeActions = (pane: PaneView): Action[] => [
  { id: "maximise", title: "Maximise or restore", icon: Maximize2, run: () => toggleMaximised(pane) },
  { id: "move-pane", title: "Move pane to…", icon: MoveRight, run: () => openDialog(MovePicker, { pane }) },
];

function neighbourActions(view: View): Action[] {
  const pane = currentPane(view)?.pane;
  if (pane === undefined) return [];
  const layout = currentTab(view)?.layout ?? null;
  return SIDES.flatMap((side): Action[] => {
    const other = neighbour(layout, pane, side);
    if (other === undefined) return [];
    const swap = () => attempt(movePane(pane, { beside: String(other), swap: true }));
    return [
      { id: `go-${side}`, title: `Go ${side} a pane`, icon: Navigation, run: () => goToPane({ pane: other }) },
      { id: `swap-${side}`, title: `Move pane ${side}`, icon: ArrowLeftRight, run: swap },
    ];
  });
}

function paneSteps(view: View): Action[] {
  if (!currentPane(view)) return [];
  return [
    viewAction("next-pane", "Next pane", ChevronRight, () => stepPane(1)),
    viewAction("previous-pane", "Previous pane", ChevronLeft, () => stepPane(-1)),
  ];
}

function currentTabActions(view: View): MaybeAction[] {
  const workspace = currentWorkspace(view);
  const tab = currentTab(view);
  if (!workspace) return [];
  return [
    { id: "new-tab", title: "New tab", icon: SquarePlus, run: () => attempt(newTab(workspace.workspace)) },
    ...(tab ? tabActions(tab, workspace).flat() : []),
    tab && viewAction("next-tab", "Next tab", ChevronRight, () => stepTab(1)),
    tab && viewAction("previous-tab", "Previous tab", ChevronLeft, () => stepTab(-1)),
  ];
}

function currentWorkspaceActions(view: View): Action[] {
  const workspace = currentWorkspace(view);
  if (!workspace) return [];
  return [
    ...workspaceActions(workspace).flat(),
    viewAction("next-workspace", "Next workspace", ChevronDown, () => stepWorkspace(1)),
    viewAction("previous-workspace", "Previous workspace", ChevronUp, () => stepWorkspace(-1)),
  ];
}

function tabRows(view: View): Action[] {
  return (currentWorkspace(view)?.tabs ?? []).map((tab) => ({
    title: tabTitle(tab, view.panes),
    icon: AppWindow,
    run: () => goTo({ tab: tab.tab }),
  }));
}

function workspaceRows(view: View): Action[] {
  return view.workspaces.map(({ workspace, name, folder, closed, machine }) => ({
    title: machine ? `${machine}:${name}` : name,
    icon: closed ? FolderClock : Folder,
    detail: shortPath(folder, view.home) + (closed ? " · closed" : ""),
    run: () => goTo({ workspace }),
  }));
}

/** Workspaces, tabs and the arrangement of panes in them. */
export const layout: Feature = {
  actions: [
    { order: 210, heading: "Pane", list: neighbourActions, showsPanes: true },
    { order: 230, heading: "Pane", list: paneSteps, showsPanes: true },
    { order: 400, heading: "Tab", list: currentTabActions, showsPanes: true },
    { order: 510, heading: "Workspace", list: currentWorkspaceActions },
  ],
  paletteRows: [
    { order: 20, heading: "Go to tab", list: tabRows },
    { order: 30, heading: "Go to workspace", list: workspaceRows },
  ],
  paneMenu: [{ order: 310, group: "arrange", list: arrangeActions }],
};
