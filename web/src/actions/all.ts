// Everything that can be done just now.
import {
  AArrowDown,
  AArrowUp,
  BellRing,
  ChevronDown,
  ChevronLeft,
  ChevronRight,
  ChevronUp,
  FolderPlus,
  History,
  List,
  MessagesSquare,
  OctagonPause,
  PanelLeft,
  Plus,
  Settings,
  ShieldQuestion,
  SquarePlus,
  SunMoon,
  Undo2,
  type LucideIcon,
} from "lucide-react";
import { flushSync } from "react-dom";
import type { RunAction, WorkspaceView } from "../api/types";
import { shownRoomActions } from "../features/rooms/actions";
import { tableAction } from "../features/round_tables/actions";
import { changeSetting, FONT_SIZES } from "../features/settings/change";
import { attempt, report } from "../state/notices";
import { openOverlay } from "../state/overlay";
import { usePanels } from "../state/panels";
import { needsPerson } from "../state/status";
import { currentPane, currentTab, currentWorkspace, focusSelected, useView, type View } from "../state/view";
import { narrowScreen } from "../ui/hooks";
import { keyboardOf } from "../ui/keyboard";
import { offered, type Action } from "./action";
import { interruptAll } from "../features/panes/agentActions";
import { reopen } from "../features/panes/closing";
import type { ActionId } from "./keymap";
import { act } from "./viewActions";
import { paneActions, shownPaneActions } from "../features/panes/actions";
import { sideActions } from "./sidePanels";
import { newTab, tabActions } from "../features/layout/tabActions";
import { workspaceActions } from "../features/layout/workspaceActions";

/** A view action as the person runs it: the keyboard goes along. */
function going(id: RunAction["action"], title: string, icon: LucideIcon): Action {
  const run = () => {
    act(id);
    focusSelected();
  };
  return { id, title, icon, run };
}

const opening = (kind: "composer" | "settings" | "prompt") => () => openOverlay({ kind });

function newPane({ workspace, folder }: WorkspaceView, tab: number | undefined) {
  const where = tab === undefined ? { workspace: String(workspace) } : { tab: String(tab) };
  openOverlay({ kind: "new-pane", place: { ...where, cwd: folder } });
}

function focusSidebar() {
  if (narrowScreen.matches) {
    openOverlay({ kind: "drawer" });
    return;
  }
  flushSync(() => usePanels.setState({ sidebar: true }));
  (keyboardOf(".pane-list") ?? document.querySelector<HTMLElement>(".sidebar button"))?.focus();
}

function agentActions(view: View) {
  const next = going("next-needing", "Go to the next agent that needs you", BellRing);
  const card = () => document.querySelector<HTMLElement>(".approval")?.focus();

  const workspace = currentWorkspace(view);
  const waiting = view.approvals.length > 0;
  const otherwise = waiting ? card : () => report("No agent needs you.");
  return offered(
    view.panes.some(needsPerson) ? next : { ...next, run: otherwise },
    waiting && { id: "approval", title: "Go to the waiting request", icon: ShieldQuestion, run: card },
    { id: "prompt", title: "Prompt agents…", icon: MessagesSquare, run: opening("prompt") },
    { id: "interrupt", title: "Interrupt every agent", icon: OctagonPause, run: interruptAll },
    workspace && {
      id: "history",
      title: "History…",
      icon: History,
      run: () => openOverlay({ kind: "history", workspace }),
    },
  );
}

function appActions({ settings, workspace }: View) {
  const other = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  const size = settings.app.font_size;
  const resize = (by: number) => () => changeSetting("app.font_size", size + by);
  return offered(
    going("toggle-sidebar", "Show or hide the sidebar", PanelLeft),
    { id: "focus-sidebar", title: "Go to the sidebar", icon: List, run: focusSidebar },
    ...(workspace === undefined ? [] : sideActions()),
    { id: "settings", title: "Settings…", icon: Settings, run: opening("settings") },
    { id: "theme", title: `Use the ${other} theme`, icon: SunMoon, run: () => changeSetting("app.theme", other) },
    size < FONT_SIZES.max && { id: "larger-text", title: "Larger text", icon: AArrowUp, run: resize(1) },
    size > FONT_SIZES.min && { id: "smaller-text", title: "Smaller text", icon: AArrowDown, run: resize(-1) },
  );
}

/** By heading. */
export function allActions(view: View): Record<string, Action[]> {
  const [workspace, tab, pane] = [currentWorkspace(view), currentTab(view), currentPane(view)];
  const closed = view.closed.at(-1);
  const onPane = pane ? [...paneActions(pane).flat(), ...shownPaneActions(pane)] : [];
  return {
    Agents: agentActions(view),
    Pane: offered(
      workspace && { id: "new-pane", title: "New pane…", icon: Plus, run: () => newPane(workspace, view.tab) },
      ...onPane,
      closed && {
        id: "undo-close",
        title: `Reopen ${closed.handle}`,
        icon: Undo2,
        run: () => attempt(reopen([closed.pane])),
      },
      pane && going("next-pane", "Next pane", ChevronRight),
      pane && going("previous-pane", "Previous pane", ChevronLeft),
    ),
    Room: offered(!onPane.some(({ id }) => id === "round-table") && tableAction([]), ...shownRoomActions(view)),
    Tab: offered(
      workspace && {
        id: "new-tab",
        title: "New tab",
        icon: SquarePlus,
        run: () => attempt(newTab(workspace.workspace)),
      },
      ...(workspace && tab ? tabActions(tab, workspace).flat() : []),
      tab && going("next-tab", "Next tab", ChevronRight),
      tab && going("previous-tab", "Previous tab", ChevronLeft),
    ),
    Workspace: offered(
      { id: "new-workspace", title: "New workspace…", icon: FolderPlus, run: opening("composer") },
      ...(workspace ? workspaceActions(workspace).flat() : []),
      workspace && going("next-workspace", "Next workspace", ChevronDown),
      workspace && going("previous-workspace", "Previous workspace", ChevronUp),
    ),
    App: appActions(view),
  };
}

/** Does nothing if the action is not on offer, such as closing a pane where there is none. */
export function run(id: ActionId) {
  const actions = Object.values(allActions(useView.getState())).flat();
  if (id === "palette") openOverlay({ kind: "palette" });
  else actions.find((action) => action.id === id)?.run();
}
