"""Build the views of workspaces and tabs."""

from dataclasses import dataclass

from covey.api.views import TabView, WorkspaceView
from covey.workspace import split_tree
from covey.workspace.panes import Panes
from covey.workspace.tabs import Tab, Tabs
from covey.workspace.workspaces import Workspace, Workspaces


@dataclass
class WorkspaceViews:
    """Builds the views of workspaces, each with its tabs."""

    workspaces: Workspaces
    tabs: Tabs
    panes: Panes

    def all(self) -> list[WorkspaceView]:
        return list(map(self.workspace, self.workspaces))

    def workspace(self, workspace: Workspace) -> WorkspaceView:
        tabs = [self._tab(tab) for tab in self.tabs.of(workspace.id)]
        current = self.tabs.current(workspace.id)
        return WorkspaceView(
            workspace=workspace.id,
            name=workspace.name,
            folder=workspace.folder,
            closed=workspace.closed,
            skips_approvals=workspace.skips_approvals,
            tabs=tabs,
            current_tab=current.id if current else None,
            created=workspace.created,
            opened=workspace.opened,
            activity=max([workspace.opened, *(tab.activity for tab in tabs)]),
        )

    def _tab(self, tab: Tab) -> TabView:
        layout = tab.layout
        panes = [pane for pane in tab.panes if pane in self.panes.by_id]
        if panes != tab.panes:
            layout = split_tree.substitute(layout, lambda pane: pane if pane in panes else None)
        activity = max([tab.created, *(self.panes.by_id[pane].active for pane in panes)])
        return TabView(tab=tab.id, name=tab.name, layout=layout, panes=panes, created=tab.created, activity=activity)
