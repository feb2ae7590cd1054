"""A workspace's shared keys and values."""

import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass

from covey.base.errors import ChangedError, LimitError, NotFoundError
from covey.base.hints import advised, use
from covey.base.signals import Signal
from covey.store.database import STRIDE, Database

MAX_NOTES = 1000
# No writer holds on to a version for longer.
DELETED_SECONDS = 30 * 86400


@dataclass(frozen=True)
class Note:
    """One key and its value, with who last set it."""

    key: str
    value: str | None
    """The value, or None once it is deleted. The version is kept for a while, to catch a stale writer."""
    version: int
    set_by: str
    at: float


class Notes:
    """The notes of every workspace."""

    def __init__(self, database: Database) -> None:
        self.changed: Signal[()] = Signal()
        self._database = database

    def _select(self, where: str, *values: object) -> list[Note]:
        query = f"SELECT key, value, version, set_by, at FROM notes WHERE workspace = ? AND {where} ORDER BY key"
        return [Note(**row) for row in self._database.execute(f"{query} LIMIT {STRIDE}", *values)]

    def of(self, workspace: int) -> Iterator[Note]:
        """Yield a workspace's notes in the order of their keys. This reads a little at a time, to suit `paced`."""
        after = ""
        while page := self._select("key > ? AND value IS NOT NULL", workspace, after):
            yield from page
            after = page[-1].key

    def get(self, workspace: int, key: str) -> Note:
        for note in self._select("key = ? AND value IS NOT NULL", workspace, key):
            return note
        raise NotFoundError(advised(f"There is no note {key!r}", use("note"), " lists them"))

    def set(self, workspace: int, key: str, value: str | None, by: str, expected: int | None) -> Note:
        """Set a note, or delete it with None. `expected` is the version that the writer last saw, or 0 if new."""
        old = next(iter(self._select("key = ?", workspace, key)), None)
        version = old.version if old and old.value is not None else 0
        if expected not in (None, version):
            news = f"{old.set_by} made version {old.version}" if old and version else "there is no such note"
            raise ChangedError(f"The note {key!r} was not changed, as {news}; read it and try again.")
        # `typeof` spares reading the values.
        count = "SELECT count(*) FROM notes WHERE workspace = ? AND typeof(value) != 'null'"
        if not version and self._database.execute(count, workspace)[0][0] >= MAX_NOTES:
            raise LimitError(f"The workspace has {MAX_NOTES:,} notes, which is the limit; delete some.")
        if value is None:
            stale = "DELETE FROM notes WHERE workspace = ? AND typeof(value) = 'null' AND at < ?"
            self._database.execute(stale, workspace, time.time() - DELETED_SECONDS)
        note = Note(key, value, old.version + 1 if old else 1, by, time.time())
        self._database.insert("notes", workspace=workspace, **asdict(note))
        self.changed.emit()
        return note

    def clear(self, workspace: int) -> None:
        self._database.execute("DELETE FROM notes WHERE workspace = ?", workspace)
