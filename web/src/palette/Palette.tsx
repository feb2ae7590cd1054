import { AppWindow, Folder, FolderClock, Undo2, Users } from "lucide-react";
import type { Action } from "../actions/action";
import { allActions } from "../actions/all";
import { reopen } from "../features/panes/closing";
import { call } from "../api/http";
import { roomRows, showRoom } from "../features/rooms/actions";
import { attempt } from "../state/notices";
import { byUrgency, statusWord } from "../state/status";
import { currentWorkspace, goTo, goToPane, useView, workspaceById, type View } from "../state/view";
import { paneTitle, shortPath, tabTitle } from "../state/format";
import { paneIcon } from "../ui/StatusLabel";
import { Picker } from "./Picker";

async function startTeam(name: string, folder: string) {
  const [pane] = (await call("team", { action: "start", members: useView.getState().teams[name], folder })).panes;
  if (pane !== undefined) goToPane({ pane });
}

function things(view: View): Record<string, Action[]> {
  const here = currentWorkspace(view);
  const nameOf = (id: number) => workspaceById(view, id)?.name;
  return {
    "Go to pane": byUrgency(view.panes).map((pane) => ({
      title: paneTitle(pane),
      icon: paneIcon(pane),
      detail: [pane.kind === "terminal" ? statusWord(pane) : pane.kind, nameOf(pane.workspace)].join(" · "),
      run: () => goToPane(pane),
    })),
    "Go to tab": (here?.tabs ?? []).map((tab) => ({
      title: tabTitle(tab, view.panes),
      icon: AppWindow,
      run: () => goTo({ tab: tab.tab }),
    })),
    "Go to workspace": view.workspaces.map(({ workspace, name, folder, closed, machine }) => ({
      title: machine ? `${machine}:${name}` : name,
      icon: closed ? FolderClock : Folder,
      detail: shortPath(folder, view.home) + (closed ? " · closed" : ""),
      run: () => goTo({ workspace }),
    })),
    "Go to room": here ? roomRows(view, showRoom) : [],
    Teams: here
      ? Object.keys(view.teams).map((name) => ({
          title: `Start the team ${name}`,
          icon: Users,
          detail: `in ${here.name}`,
          run: () => attempt(startTeam(name, here.folder)),
        }))
      : [],
    // The one closed last is among the pane actions, with its shortcut.
    "Closed earlier": view.closed
      .slice(0, -1)
      .toReversed()
      .map(({ pane, handle }) => ({ title: `Reopen ${handle}`, icon: Undo2, run: () => attempt(reopen([pane])) })),
  };
}

export function Palette() {
  const view = useView.getState();
  const groups = { ...allActions(view), ...things(view) };
  return <Picker label="Command palette" placeholder="Run an action, or go to a pane…" groups={groups} />;
}
