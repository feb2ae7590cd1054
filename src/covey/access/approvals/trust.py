"""What the owner has let run for good, such as a repository's commands or a project's language server."""

from collections.abc import Callable

from covey.access.approvals.remembered import P, Remembered
from covey.store.database import Database


class Trust(Remembered[P]):
    """The grants of one kind, which is a frozen dataclass of plain values. They are stored under `name`."""

    def __init__(self, database: Database, name: str, kind: Callable[..., P]) -> None:
        super().__init__(kind(**fields) for fields in database.fact(name) or ())
        self._database = database
        self._name = name

    def _store(self, permissions: list[P]) -> None:
        self._database.set_fact(self._name, list(map(vars, permissions)))
