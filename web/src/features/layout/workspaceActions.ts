// What can be done with a workspace.
import { ArrowDown, ArrowUp, Pencil, ShieldCheck, ShieldOff, Trash2, X } from "lucide-react";
import { available, type Action } from "../../actions/action";
import { call } from "../../api/http";
import type { WorkspaceView } from "../../api/types";
import { attempt, toast } from "../../state/notices";
import { focusSelected, goTo, useView, waitForView } from "../../state/view";
import { askForText, askToConfirm } from "../../ui/simpleDialogs";
import { SKIP_WARNING } from "../panes/agentActions";

/** Puts a workspace where another is now. */
export function reorderWorkspace(workspace: number, other: WorkspaceView) {
  const index = useView.getState().workspaces.findIndex(({ workspace }) => workspace === other.workspace);
  attempt(call("workspace move", { workspace: String(workspace), position: index + 1 }));
}

async function close({ workspace, name, tabs }: WorkspaceView) {
  await call("workspace close", { workspace: String(workspace) });
  const running = tabs.some(({ panes }) => panes.length > 0) ? ". Its panes keep running." : "";
  const buttons = [{ label: "Undo", run: () => goTo({ workspace }) }];
  toast({ key: `closed workspace ${workspace}`, tone: "done", text: `Closed ${name}${running}`, buttons });
  await waitForView((view) => view.workspace !== workspace);
  focusSelected();
}

export function renameWorkspace({ workspace, name, folder }: WorkspaceView) {
  const save = (name: string) => call("workspace rename", { workspace: String(workspace), name });
  askForText({ title: "Rename workspace", description: folder, current: name, save });
}

function modeAction({ workspace, name, skips_approvals }: WorkspaceView): Action {
  const set = (mode: "ask" | "skip") => () => attempt(call("mode", { workspace: String(workspace), mode }));
  if (skips_approvals) return { title: "Make new agents ask for approval", icon: ShieldCheck, run: set("ask") };
  const description = `Agents that start in ${name} from now on will ${SKIP_WARNING}.`;
  const run = () => askToConfirm({ title: "Skip approvals?", description, button: "Skip", confirm: set("skip") });
  return { title: "Let new agents skip approvals…", icon: ShieldOff, run };
}

export function workspaceActions(workspace: WorkspaceView): Action[][] {
  const open = useView.getState().workspaces.filter(({ closed }) => !closed);
  const [above, below] = [-1, 1].map((by) => open[open.indexOf(workspace) + by]);
  const passing = (other: WorkspaceView) => () => reorderWorkspace(workspace.workspace, other);
  const empty = workspace.tabs.every(({ panes }) => panes.length === 0);
  const remove = () => attempt(call("workspace remove", { workspace: String(workspace.workspace) }));
  return [
    available(
      { id: "rename-workspace", title: "Rename workspace…", icon: Pencil, run: () => renameWorkspace(workspace) },
      modeAction(workspace),
      above && { id: "workspace-up", title: "Move workspace up", icon: ArrowUp, run: passing(above) },
      below && { id: "workspace-down", title: "Move workspace down", icon: ArrowDown, run: passing(below) },
    ),
    available(
      { id: "close-workspace", title: "Close workspace", icon: X, run: () => attempt(close(workspace)) },
      empty && { title: "Forget workspace", icon: Trash2, run: remove },
    ),
  ];
}
