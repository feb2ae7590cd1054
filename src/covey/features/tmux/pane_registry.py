"""The panes of one linked server, as Covey has them: among its own, on disk, and each in its folder's workspace."""

from dataclasses import replace

from covey.agents.detect.watchers import Watchers
from covey.base.errors import CoveyError
from covey.features.tmux.kept_panes import KeptPanes
from covey.features.tmux.listing import ListedPane
from covey.features.tmux.pane import PaneLink, TmuxPane
from covey.store.database import Database
from covey.workspace.pane import PaneRecord
from covey.workspace.panes import Panes
from covey.workspace.workspaces import NO_WORKSPACE, Workspaces


class PaneRegistry:
    """The panes of one link."""

    def __init__(
        self,
        link_id: int,
        database: Database,
        panes: Panes,
        workspaces: Workspaces,
        watchers: Watchers,
        kept: KeptPanes,
    ) -> None:
        self.panes: dict[str, TmuxPane] = {}
        """The panes by tmux's id. Each is here from just before its first capture, and is adopted after that."""
        self.left_out: list[list[ListedPane]] = []
        """The panes that the owner keeps, each as it is listed in its sessions."""
        self._kept = kept
        self._link_id = link_id
        self._database = database
        self._all = panes
        self._workspaces = workspaces
        self._watchers = watchers

    def adopted(self) -> list[TmuxPane]:
        """Return the panes that have been drawn, and so are among Covey's own."""
        return [pane for pane in self.panes.values() if pane.id in self._all.by_id]

    def revive(self, link: PaneLink, number: int, record: PaneRecord) -> TmuxPane | None:
        statement = "UPDATE tmux_panes SET lives = lives + 1 WHERE id = ? AND link = ? RETURNING tmux_id, pid, lives"
        rows = self._database.execute(statement, number, self._link_id)
        is_linked = rows and rows[0]["pid"] not in self._kept
        return self._enter(TmuxPane(number, record, link, *rows[0])) if is_linked else None

    def add(self, link: PaneLink, listed: ListedPane, record: PaneRecord | None) -> TmuxPane:
        record = replace(record or PaneRecord(NO_WORKSPACE, "/"), address=listed.address)
        number = self._all.store_new(record)
        self._database.insert("tmux_panes", id=number, link=self._link_id, tmux_id=listed.id, pid=listed.pid, lives=0)
        return self._enter(TmuxPane(number, record, link, listed.id, listed.pid))

    def _enter(self, pane: TmuxPane) -> TmuxPane:
        self.panes[pane.tmux_id] = pane
        pane.noted.connect(lambda: self._assign_workspace(pane))
        return pane

    def drawn(self, pane: TmuxPane) -> None:
        """Adopt a pane whose screen has been drawn."""
        if pane.id not in self._all.by_id:
            self._assign_workspace(pane)
            self._all.bring_back(pane)
        agent = self._watchers[pane].agent
        screen = pane.terminal.screen
        if agent and agent.input and not screen.bracketed_paste and not screen.unfinished:
            # It asked for pastes before Covey was listening.
            screen.feed(b"\x1b[?2004h")

    def assign_workspaces(self) -> None:
        for pane in self.panes.values():
            self._assign_workspace(pane)

    def _assign_workspace(self, pane: TmuxPane) -> None:
        workspace = self._workspaces.holding(pane.record.cwd)
        pane.note(workspace=workspace.id if workspace else NO_WORKSPACE)

    def drop(self, pane: TmuxPane) -> None:
        del self.panes[pane.tmux_id]
        pane.terminal.release()
        pane.terminal.close()
        self._all.forget(pane.id)
        self._database.execute("DELETE FROM tmux_panes WHERE id = ?", pane.id)

    def drop_kept(self) -> None:
        for pane in [pane for pane in self.panes.values() if pane.pid in self._kept]:
            self.drop(pane)

    def listed(self) -> list[ListedPane]:
        """Return every pane in each of its sessions, also those that are left out."""
        return [one for listed in (*(pane.listed for pane in self.panes.values()), *self.left_out) for one in listed]

    def clear(self) -> None:
        self.left_out = []
        for pane in list(self.panes.values()):
            self.drop(pane)
        self._database.execute("DELETE FROM tmux_panes WHERE link = ?", self._link_id)

    def update(
        self, link: PaneLink, listing: dict[str, list[ListedPane]], records: dict[str, PaneRecord]
    ) -> str | None:
        """Match what tmux has listed, and return any problem. `records` are for panes that Covey has just opened."""
        self.left_out = [listed for listed in listing.values() if listed[0].pid in self._kept]
        listing = {tmux_id: listed for tmux_id, listed in listing.items() if listed not in self.left_out}
        for pane in list(self.panes.values()):
            # A pane that was respawned runs another program, and what was allowed for the old one must not carry over.
            if pane.tmux_id not in listing or listing[pane.tmux_id][0].pid != pane.pid:
                self.drop(pane)
        problem = None
        for tmux_id, listed in listing.items():
            try:
                pane = self.panes.get(tmux_id) or self.add(link, listed[0], records.pop(tmux_id, None))
            except CoveyError as error:
                problem = str(error)
            else:
                pane.update(listed)
        return problem
