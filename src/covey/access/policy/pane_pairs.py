"""The owner's word that one pane may use one tool on another, until either closes."""

from collections.abc import Callable
from typing import NamedTuple

from covey.access.identity.callers import Caller
from covey.base.signals import Signal
from covey.store.database import Database
from covey.workspace.pane import Tile
from covey.workspace.panes import Panes


class PanePair(NamedTuple):
    tool: str
    caller: int
    target: int

    @property
    def name(self) -> str:
        return f"{self.tool}:{self.caller}:{self.target}"


class PanePairs:
    def __init__(self, database: Database, panes: Panes) -> None:
        self.changed: Signal[()] = Signal()
        self.all = [PanePair(*pair) for pair in database.fact("pairs") or []]
        self._database, self._panes = database, panes

    def has(self, tool: str, caller: Caller, target: Tile | None) -> bool:
        return bool(self.all and caller.pane and target and (tool, caller.pane.id, target.id) in self.all)

    def remember(self, pair: PanePair) -> None:
        self._keep([*(other for other in self.all if other != pair), pair])

    def forget(self, unwanted: Callable[[PanePair], bool]) -> None:
        self._keep([pair for pair in self.all if not unwanted(pair)])

    def forget_closed(self) -> None:
        self._database.write_behind.add(
            lambda: self.forget(lambda pair: not {pair.caller, pair.target} <= self._panes.tiles.keys())
        )

    def _keep(self, pairs: list[PanePair]) -> None:
        if pairs != self.all:
            self._database.set_fact("pairs", pairs)
            self.all = pairs
            self.changed.emit()
