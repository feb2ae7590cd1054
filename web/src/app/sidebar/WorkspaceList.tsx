import { Ellipsis, Folder, Plus, Server, ShieldOff } from "lucide-react";
import { Fragment, type MouseEvent } from "react";
import { withShortcut } from "../../actions/keymap";
import { run } from "../../actions/run";
import type { WorkspaceView } from "../../api/types";
import { draggable, useDropTarget } from "../../features/layout/dragging";
import { movePane } from "../../features/layout/moving";
import { renameWorkspace, reorderWorkspace, workspaceActions } from "../../features/layout/workspaceActions";
import { LinkState } from "../../features/machines/LinkState";
import { closeDialog } from "../../state/dialog";
import { attempt } from "../../state/notices";
import { mostUrgent } from "../../state/status";
import { goTo, useView } from "../../state/view";
import { IconButton } from "../../ui/Button";
import { openMenu } from "../../ui/Menu";
import { StatusMark } from "../../ui/StatusLabel";

/** The sidebar's list of open workspaces, by machine. */
export function WorkspaceList() {
  const workspaces = useView((view) => view.workspaces).filter(({ closed }) => !closed);
  const machines = useView((view) => view.machines).filter(({ target }) => target);
  const rows = (on: string | null) => (
    <ul aria-label={on ? `Workspaces on ${on}` : undefined}>
      {workspaces
        .filter(({ machine }) => machine === on)
        .map((workspace) => (
          <Row key={workspace.workspace} workspace={workspace} />
        ))}
    </ul>
  );
  return (
    <nav className="workspace-list" aria-label="Workspaces">
      <div className="sidebar-heading">
        <h2 className="caption">Workspaces</h2>
        <IconButton
          icon={Plus}
          label="New workspace"
          title={withShortcut("New workspace", "new-workspace")}
          onClick={() => run("new-workspace")}
        />
      </div>
      {rows(null)}
      {machines.map((machine) => (
        <Fragment key={machine.name}>
          <div className="sidebar-heading machine-heading">
            <h3 className="caption" title={machine.target ?? undefined}>
              <Server /> <span className="clip">{machine.name}</span>
            </h3>
            {machine.state !== "connected" && <LinkState machine={machine} />}
          </div>
          {rows(machine.name)}
        </Fragment>
      ))}
    </nav>
  );
}

function Row({ workspace }: { workspace: WorkspaceView }) {
  const { workspace: id, name, folder } = workspace;
  const current = useView((view) => view.workspace === id);
  const status = useView((view) => mostUrgent(view.panes.filter((pane) => pane.workspace === id)));
  const target = useDropTarget({
    pane: (pane) => attempt(movePane(pane, { workspace: String(id) })),
    workspace: (other) => reorderWorkspace(other, workspace),
  });
  const showMenu = (event: MouseEvent) => openMenu(event, name, workspaceActions(workspace));
  function go() {
    closeDialog();
    goTo({ workspace: id });
  }
  return (
    <li className="workspace-row" onContextMenu={showMenu} {...draggable("workspace", id)} {...target}>
      <button
        type="button"
        className="sidebar-row"
        title={folder}
        aria-current={current}
        onClick={go}
        onDoubleClick={() => renameWorkspace(workspace)}
      >
        <Folder className="muted" />
        <span className="clip">{name}</span>
        {workspace.skips_approvals && <ShieldOff className="muted" role="img" aria-label="Skips approvals" />}
        {status && <StatusMark status={status} />}
      </button>
      <IconButton icon={Ellipsis} label={`Actions for ${name}`} aria-haspopup="menu" onClick={showMenu} />
    </li>
  );
}
