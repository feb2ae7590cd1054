"""Where the person is: a workspace, a tab, and the pane that has the keyboard."""

from collections.abc import Sequence

from pydantic import BaseModel

from covey.api.views import TabView, WorkspaceView


class Place(BaseModel):
    """The place of one session. `settle` makes it one that exists."""

    workspace: int | None = None
    tab: int | None = None
    pane: int | None = None
    awaited: int | None = None
    """A pane that has the keyboard although no tab shows it yet, such as one that another machine is opening."""
    previous_pane: int | None = None
    zoomed: set[int] = set()
    """The tabs that show one pane alone."""
    last_panes: dict[int, int] = {}
    """The pane that last had the keyboard in each tab."""

    @property
    def keyboard(self) -> int | None:
        """The pane that keys go to."""
        return self.awaited or self.pane

    def choose(self, workspace: int | None = None, tab: int | None = None) -> None:
        """Go to a tab, or to a workspace's current tab."""
        self.previous_pane = self.pane
        self.workspace = workspace or self.workspace
        self.tab = tab
        self.pane = None
        self.awaited = None

    def choose_pane(self, pane: int) -> None:
        if pane != self.pane:
            self.previous_pane = self.pane
        self.awaited = pane

    def settle(self, workspaces: Sequence[WorkspaceView]) -> tuple[WorkspaceView | None, TabView | None]:
        """Follow the chosen pane to its tab, or fall back from what has gone. Returns what is then in view."""
        homes = {pane: (one, tab) for one in workspaces if not one.closed for tab in one.tabs for pane in tab.panes}
        if self.awaited in homes:
            self.pane = self.awaited
            self.awaited = None
        workspace: WorkspaceView | None
        tab: TabView | None
        if self.pane in homes:
            workspace, tab = homes[self.pane]
        else:
            workspace = self._workspace_among(workspaces)
            tab = self._tab_of(workspace) if workspace else None
            self.pane = self._pane_of(tab) if tab else None
        self.workspace = workspace.workspace if workspace else None
        self.tab = tab.tab if tab else None
        if self.tab and self.pane:
            self.last_panes[self.tab] = self.pane
        self.last_panes = {tab: pane for tab, pane in self.last_panes.items() if pane in homes}
        self.zoomed &= {tab.tab for _, tab in homes.values() if len(tab.panes) > 1}
        return workspace, tab

    def _workspace_among(self, workspaces: Sequence[WorkspaceView]) -> WorkspaceView | None:
        still_open = [one for one in workspaces if not one.closed]
        # The keyboard never goes to another machine unless the person takes it there.
        latest_here = max((one for one in still_open if not one.machine), key=lambda one: one.opened, default=None)
        return next((one for one in still_open if one.workspace == self.workspace), latest_here)

    def _tab_of(self, workspace: WorkspaceView) -> TabView | None:
        tabs = {tab.tab: tab for tab in workspace.tabs}
        return tabs.get(self.tab or 0) or tabs.get(workspace.current_tab or 0) or next(iter(tabs.values()), None)

    def _pane_of(self, tab: TabView) -> int | None:
        for pane in self.last_panes.get(tab.tab), self.previous_pane:
            if pane in tab.panes:
                return pane
        return next(iter(tab.panes), None)
