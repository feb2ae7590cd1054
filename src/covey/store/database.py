"""The SQLite database. A statement is on disk when `execute` returns."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import resources
from typing import Any

from covey.base.errors import StorageError
from covey.base.signals import Signal
from covey.store.database_file import DatabaseFile, damage_message, is_damage

# How many rows to read at once, where each can hold a long text.
STRIDE = 32


def migrations() -> list[str]:
    """The scripts in `migrations/`, in order. A released one never changes: add another."""
    files = sorted((resources.files(__package__) / "migrations").iterdir(), key=lambda file: file.name)
    return [file.read_text() for file in files]


class Database:
    def __init__(self, path: str, scripts: list[str]) -> None:
        self.written: Signal[bool] = Signal()
        """Rows have changed; with True, in a batch."""
        self.inserted: Signal[str, int] = Signal()
        """`insert` has stored the row with this id in this table."""
        self.damaged: Signal[str] = Signal()
        """A statement has met a damaged page, for the first time. The text gives the cause and the remedy."""
        self.file = DatabaseFile(path, scripts)
        self.abandoned = False
        self._is_damaged = False
        self._in_batch = False

    def execute(self, statement: str, *values: object) -> list[sqlite3.Row]:
        if self.abandoned:
            raise StorageError(f"{self.file.path} has just been replaced, and Covey is restarting with it; try again.")
        connection = self.file.connection
        changes = connection.total_changes
        try:
            rows = connection.execute(statement, values).fetchall()
        except sqlite3.DatabaseError as error:
            if is_damage(error):
                raise self._report_damage(error) from error
            if isinstance(error, sqlite3.OperationalError):
                raise StorageError(f"Covey's database failed: {error}.") from error
            raise
        if connection.total_changes != changes:
            self.written.emit(self._in_batch)
        return rows

    def _report_damage(self, error: sqlite3.DatabaseError) -> StorageError:
        message = damage_message(self.file.path, error)
        if not self._is_damaged:
            self._is_damaged = True
            self.damaged.emit(message)
        return StorageError(message)

    def abandon(self) -> None:
        """Refuse every further statement, since the file now holds another database."""
        self.abandoned = True
        self.file.abandon()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.execute("BEGIN")
        try:
            yield
            self.execute("COMMIT")
        finally:
            self.file.connection.rollback()

    @contextmanager
    def batch(self) -> Iterator[None]:
        """One transaction that does not wait for the disk. It outlasts a crash of the host, but not a power cut."""
        self.execute("PRAGMA synchronous = NORMAL")
        self._in_batch = True
        try:
            with self.transaction():
                yield
        finally:
            self._in_batch = False
            self.execute("PRAGMA synchronous = FULL")

    def load(self, table: str, **decoders: Callable[[Any], object]) -> list[dict[str, Any]]:
        """Every row of a table, in order of id, with some columns decoded."""
        rows = map(dict, self.execute(f"SELECT * FROM {table} ORDER BY id"))
        return [row | {name: decode(row[name]) for name, decode in decoders.items()} for row in rows]

    def insert(self, table: str, /, **columns: object) -> int:
        """Add a row, or replace the one with its id, and return its id."""
        statement = f"REPLACE INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        self.execute(statement, *columns.values())
        number = int(self.execute("SELECT last_insert_rowid()")[0][0])
        self.inserted.emit(table, number)
        return number

    def fact(self, name: str) -> Any:
        rows = self.execute("SELECT value FROM facts WHERE name = ?", name)
        return json.loads(rows[0][0]) if rows else None

    def set_fact(self, name: str, value: object) -> None:
        self.execute("REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))

    def close(self) -> None:
        self.file.close()
