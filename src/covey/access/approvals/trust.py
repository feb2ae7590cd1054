"""What the owner has let run for good, such as a repository's commands or a project's language server."""

from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

from covey.base.signals import Signal
from covey.store.database import Database

G = TypeVar("G")


class Trust(Generic[G]):
    """The grants of one kind, which is a frozen dataclass of plain values. They are stored under `name`."""

    def __init__(self, database: Database, name: str, kind: Callable[..., G]) -> None:
        self.changed: Signal[()] = Signal()
        self._database, self._name = database, name
        self._grants = [kind(**fields) for fields in database.fact(name) or ()]

    def __iter__(self) -> Iterator[G]:
        return iter(self._grants)

    def give(self, grant: G) -> None:
        if grant not in self._grants:
            self._keep([*self._grants, grant])

    def take_back(self, chosen: Callable[[G], bool]) -> int:
        """It gives how many there were."""
        before = len(self._grants)
        self._keep([grant for grant in self._grants if not chosen(grant)])
        return before - len(self._grants)

    def _keep(self, grants: list[G]) -> None:
        self._database.set_fact(self._name, list(map(vars, grants)))
        self._grants = grants
        self.changed.emit()
