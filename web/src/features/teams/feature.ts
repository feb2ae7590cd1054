import { FolderPlus, Users } from "lucide-react";
import type { Action } from "../../actions/action";
import { call } from "../../api/http";
import type { Feature } from "../../app/feature";
import { openDialog } from "../../state/dialog";
import { attempt } from "../../state/notices";
import { currentWorkspace, goToPane, useView, type View } from "../../state/view";
import { NewWorkspaceDialog } from "./NewWorkspaceDialog";

const NEW_WORKSPACE: Action = {
  id: "new-workspace",
  title: "New workspace…",
  icon: FolderPlus,
  run: () => openDialog(NewWorkspaceDialog, {}),
};

async function startTeam(name: string, folder: string) {
  const [pane] = (await call("team start", { members: useView.getState().teams[name], folder })).panes;
  if (pane !== undefined) goToPane({ pane });
}

function teamRows(view: View): Action[] {
  const here = currentWorkspace(view);
  if (!here) return [];
  return Object.keys(view.teams).map((name) => ({
    title: `Start the team ${name}`,
    icon: Users,
    detail: `in ${here.name}`,
    run: () => attempt(startTeam(name, here.folder)),
  }));
}

/** Starting a workspace with a team of agents, and saved teams. */
export const teams: Feature = {
  actions: [{ order: 500, heading: "Workspace", list: () => [NEW_WORKSPACE] }],
  paletteRows: [{ order: 50, heading: "Teams", list: teamRows }],
};
