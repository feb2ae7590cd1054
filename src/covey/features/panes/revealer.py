"""Bring a pane into the person's view."""

from dataclasses import dataclass

from covey.api.page_commands import PageCommands
from covey.api.scope import WorkspaceResolver
from covey.workspace.pane import Tile
from covey.workspace.tabs import Place, Tabs
from covey.workspace.workspaces import Workspaces


@dataclass
class PaneRevealer:
    """Makes a pane's workspace and tab the current ones, and has the open pages show it."""

    resolver: WorkspaceResolver
    workspaces: Workspaces
    tabs: Tabs
    pages: PageCommands

    def reveal(self, tile: Tile, keyboard: bool) -> None:
        workspace = self.resolver.showing(tile)
        if not (tile.closed or self.tabs.holding(tile.id)):
            # A linked pane keeps the size that it has, so it gets a whole tab.
            self.tabs.put(tile.id, workspace.id, Place(self.tabs.add(workspace.id).id))
        tab = self.tabs.holding(tile.id)
        self.workspaces.show(workspace)
        if tab:
            self.tabs.show(tab)
        self.pages.show(workspace.id, tab.id if tab else None, tile.id, tile.record.line, keyboard)
