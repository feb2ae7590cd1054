"""A copy, in the keeper's memory, of what a host needs to take over the running programs without the database."""

from dataclasses import asdict, dataclass

from pydantic import TypeAdapter

from covey.keeper.link import KeeperLink
from covey.store.credentials import Credentials
from covey.workspace.pane import Pane, PaneRecord
from covey.workspace.panes import Panes
from covey.workspace.workspaces import Workspaces

GENERATION = "database generation"
"""The generation of the database at its last checkpoint. A file with a lower one is a copy from before that."""
LAST_PANE = "last pane"
"""The highest id given so far. A program that has no copy, and no higher an id, belongs to a pane that was closed."""
LAST_IDS = "last ids"
"""The highest id given so far in each of `NUMBERED_TABLES`, whose rows callers refer to by id."""
NUMBERED_TABLES = ("turns", "messages", "tasks")
PORT = "port"
WORKSPACES = "workspaces"


@dataclass(frozen=True)
class PaneCopy:
    """What the keeper holds of an open pane: its record and the hash of its token."""

    record: PaneRecord
    token_hash: str | None


_PANE_COPY = TypeAdapter(PaneCopy)


def _key(pane: int) -> str:
    return f"pane {pane}"


def pane_copy(keeper: KeeperLink, pane: int) -> PaneCopy | None:
    """Return what an earlier host left of a pane that was open."""
    fields = keeper.memory.get(_key(pane))
    return _PANE_COPY.validate_python(fields) if fields else None


def last_id(keeper: KeeperLink, table: str) -> int:
    """Return the highest id that any host of this keeper has given to a row of a table."""
    return int(keeper.memory.get(LAST_IDS, {}).get(table, 0))


def note_id(keeper: KeeperLink, table: str, number: int) -> None:
    """Keep a row's id from being given again after the database has been lost, since a caller may still hold it."""
    if table in NUMBERED_TABLES and number > last_id(keeper, table):
        keeper.remember(LAST_IDS, keeper.memory.get(LAST_IDS, {}) | {table: number})


class KeeperCopy:
    """Keeps the copy in step with the panes and the workspaces."""

    def __init__(self, keeper: KeeperLink, panes: Panes, workspaces: Workspaces, credentials: Credentials) -> None:
        self._keeper = keeper
        self._panes = panes
        self._workspaces = workspaces
        self._credentials = credentials
        self._copied: dict[int, PaneRecord] = {}
        self._copy_workspaces()
        self._copy_panes()
        workspaces.changed.connect(self._copy_workspaces)
        panes.changed.connect(self._copy_panes)
        panes.closed.connect(self._forget)

    def _copy_workspaces(self) -> None:
        self._keeper.remember(WORKSPACES, [asdict(workspace) for workspace in self._workspaces])

    def _copy_panes(self) -> None:
        for pane in self._panes:
            if self._copied.get(pane.id) is not pane.record and not pane.record.address:
                self._copied[pane.id] = pane.record
                token_hash = self._credentials.hash_for_pane(pane.id)
                copy = PaneCopy(pane.record, token_hash.hex() if token_hash else None)
                self._keeper.remember(_key(pane.id), asdict(copy))
        # Only now, or a host that was killed in between would leave an open pane looking closed.
        last = max(self._panes.by_id, default=0)
        if last > self._keeper.memory.get(LAST_PANE, 0):
            self._keeper.remember(LAST_PANE, last)

    def _forget(self, pane: Pane) -> None:
        if self._copied.pop(pane.id, None):
            self._keeper.remember(_key(pane.id), None)
