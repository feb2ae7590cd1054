"""A table whose rows are dataclasses, stored as JSON and kept in memory."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Generic, TypeVar

from pydantic import TypeAdapter

from covey.base.signals import Signal
from covey.store.database import Database


@dataclass(eq=False)
class Record:
    """What every such row has."""

    id: int = field(default=0, kw_only=True)


R = TypeVar("R", bound=Record)


class StoredRecords(Generic[R]):
    """The rows of one table. A change is made to the record itself, and then saved."""

    def __init__(self, database: Database, table: str, kind: type[R]) -> None:
        self.changed: Signal[()] = Signal()
        self._database = database
        self._table = table
        self._all: dict[int, R] = {}
        if rows := database.load(table, record=json.loads):
            adapter = TypeAdapter(kind)
            self._all = {row["id"]: adapter.validate_python(row["record"] | {"id": row["id"]}) for row in rows}

    def __iter__(self) -> Iterator[R]:
        return iter(list(self._all.values()))

    def __contains__(self, record: R) -> bool:
        return self._all.get(record.id) is record

    def add(self, record: R) -> None:
        """Store a new record now, or raise."""
        record.id = self._database.insert(self._table, record=json.dumps(asdict(record)))
        self._all[record.id] = record
        self.changed.emit()

    def save(self, record: R) -> None:
        """Store what has become of a record, now or when the disk has room."""
        self._database.write_behind.add(lambda: self._update(record))
        self.changed.emit()

    async def save_durably(self, record: R) -> None:
        """Return only once a record would outlast a power cut as it is now."""
        self._update(record)
        await self._database.synced()

    def remove(self, record: R) -> None:
        if self._all.pop(record.id, None):
            statement = f"DELETE FROM {self._table} WHERE id = ?"
            self._database.write_behind.add(lambda: self._database.execute(statement, record.id))
            self.changed.emit()

    def _update(self, record: R) -> None:
        statement = f"UPDATE {self._table} SET record = ? WHERE id = ?"
        self._database.execute(statement, json.dumps(asdict(record)), record.id)
