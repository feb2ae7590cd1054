"""A table whose rows are dataclasses, stored as JSON and kept in memory."""

import json
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Generic, TypeVar

from pydantic import TypeAdapter

from covey.base.hints import packed, unpacked
from covey.base.signals import Signal
from covey.store.database import Database


@dataclass(eq=False)
class Record:
    """What every such row has."""

    id: int = field(default=0, kw_only=True)


R = TypeVar("R", bound=Record)


def _as_json(record: Record) -> str:
    return json.dumps(asdict(record, dict_factory=lambda fields: {name: packed(value) for name, value in fields}))


class StoredRecords(Generic[R]):
    """The rows of one table. A change is made to the record itself, and then saved."""

    def __init__(self, database: Database, table: str, kind: type[R], in_memory: str = "1") -> None:
        """`in_memory` is the SQL condition for the rows that are loaded now."""
        self.changed: Signal[()] = Signal()
        self._database = database
        self._table = table
        self._kind = kind
        self._all = {record.id: record for record in self._read(in_memory)}

    @cached_property
    def _adapter(self) -> TypeAdapter[R]:
        return TypeAdapter(self._kind)

    def _read(self, condition: str, *values: object) -> list[R]:
        rows = self._database.execute(f"SELECT id, record FROM {self._table} WHERE {condition} ORDER BY id", *values)
        return [
            self._adapter.validate_python(json.loads(text, object_hook=unpacked) | {"id": number})
            for number, text in rows
        ]

    def __iter__(self) -> Iterator[R]:
        return iter(list(self._all.values()))

    def __len__(self) -> int:
        return len(self._all)

    def __contains__(self, record: R) -> bool:
        return self._all.get(record.id) is record

    def add(self, record: R) -> None:
        """Store a new record now, or raise."""
        record.id = self._database.insert(self._table, record=_as_json(record))
        self._all[record.id] = record
        self.changed.emit()

    def add_together(self, records: list[R], alongside: Callable[[], object]) -> None:
        """Store new records in one transaction with other writes, or raise and store nothing."""
        try:
            with self._database.transaction():
                for record in records:
                    self.add(record)
                alongside()
        except BaseException:
            for record in records:
                self._all.pop(record.id, None)
            raise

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
        self._database.execute(statement, _as_json(record), record.id)
