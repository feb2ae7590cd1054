"""Permissions that outlast the host, and end with the panes that they name."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from covey.access.approvals.remembered import Remembered
from covey.store.database import Database
from covey.workspace.panes import Panes


class NamesPanes(Protocol):
    """A permission that is about some panes."""

    @property
    def panes(self) -> set[int]: ...


P = TypeVar("P", bound=NamesPanes)


class PanePermissions(Remembered[P]):
    """The permissions of one kind, which are stored as one fact."""

    def __init__(self, database: Database, panes: Panes, fact: str, kind: Callable[..., P]) -> None:
        super().__init__(kind(*fields) for fields in database.fact(fact) or ())
        self._database = database
        self._panes = panes
        self._fact = fact

    def forget_closed(self) -> None:
        if self.all:
            self._database.write_behind.add(lambda: self.forget(lambda one: not one.panes <= self._panes.by_id.keys()))

    def _store(self, permissions: list[P]) -> None:
        self._database.set_fact(self._fact, permissions)
