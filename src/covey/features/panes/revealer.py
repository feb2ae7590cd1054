"""Bring a pane into the person's view."""

from dataclasses import dataclass

from covey.api.page_commands import PageCommands
from covey.api.scope import WorkspaceResolver
from covey.workspace.pane import AnyPane
from covey.workspace.tabs import Place, Tabs
from covey.workspace.workspaces import Workspaces


@dataclass
class PaneRevealer:
    """Makes a pane's workspace and tab the current ones, and has the open pages show it."""

    resolver: WorkspaceResolver
    workspaces: Workspaces
    tabs: Tabs
    pages: PageCommands

    def reveal(self, pane: AnyPane, keyboard: bool) -> None:
        workspace = self.resolver.showing(pane)
        if not (pane.closed or self.tabs.holding(pane.id)):
            # A linked pane keeps the size that it has, so it gets a whole tab.
            self.tabs.put(pane.id, workspace.id, Place(self.tabs.add(workspace.id).id))
        tab = self.tabs.holding(pane.id)
        self.workspaces.show(workspace)
        if tab:
            self.tabs.show(tab)
        self.pages.show(workspace.id, tab.id if tab else None, pane.id, pane.record.line, keyboard)
