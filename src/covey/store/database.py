"""The SQLite database. A write outlasts a crash once `execute` returns, and a power cut once `synced` returns."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from importlib import resources
from typing import Any

from covey.base.errors import StorageError
from covey.base.signals import Signal
from covey.store.database_file import MAX_LOG_BYTES, DatabaseFile, damage_message, is_damage
from covey.store.disk_sync import DiskSync
from covey.store.write_behind import WriteBehind

# How many rows to read at once, where each can hold a long text.
STRIDE = 32
Rider = Callable[[list[Any]], AbstractContextManager[None]]
"""A function that writes some items as a transaction ends. Its block is the commit."""


def migrations() -> list[str]:
    """Return the scripts in `migrations/`, in order. A released one never changes: add another."""
    files = sorted((resources.files(__package__) / "migrations").iterdir(), key=lambda file: file.name)
    return [file.read_text() for file in files]


class Database:
    """The host's one database. Its statements run on the event loop, and none of them waits for an fsync."""

    def __init__(self, path: str, scripts: list[str]) -> None:
        self.written: Signal[bool] = Signal()
        """Rows have changed; with True, in a batch."""
        self.inserted: Signal[str, int] = Signal()
        """`insert` has stored the row with this id in this table."""
        self.damaged: Signal[str] = Signal()
        """A statement has met a damaged page, for the first time. The text gives the cause and the remedy."""
        self.file = DatabaseFile(path, scripts)
        self.disk = DiskSync(self.file)
        self.write_behind = WriteBehind()
        self.abandoned = False
        self._is_damaged = False
        self._in_batch = False
        self._riders: dict[Rider, list[Any]] = {}

    def execute(self, statement: str, *values: object) -> list[sqlite3.Row]:
        """Run one statement and return its rows, or raise StorageError."""
        if self.abandoned:
            raise StorageError(f"{self.file.path} has just been replaced, and Covey is restarting with it; try again.")
        if self.file.log_bytes > MAX_LOG_BYTES and not statement.startswith(("SELECT", "COMMIT")):
            raise StorageError(
                f"{MAX_LOG_BYTES >> 20} MiB wait to be moved into {self.file.path}, which is the limit. "
                "The disk is too slow, or another program keeps reading that file; try again."
            )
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
        if connection.total_changes != changes and not connection.in_transaction:
            self._note_commit()
        return rows

    def _note_commit(self) -> None:
        if not self._in_batch:
            self.disk.commits += 1
        self.file.measure_log()
        self.written.emit(self._in_batch)

    async def synced(self, with_batches: bool = False) -> None:
        """Wait until all that has been written, except in batches, is on disk. Raises StorageError if it is not.

        Call this before acknowledging a write, or acting on it outside the host. It is free when nothing is pending.
        """
        self.write_behind.flush()
        if with_batches:
            self.disk.commits += 1
        await self.disk.wait()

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
        """Make the block's writes all or nothing. The block must not await."""
        connection = self.file.connection
        changes = connection.total_changes
        self.execute("BEGIN")
        try:
            yield
            with ExitStack() as stack:
                for rider, items in self._riders.items():
                    stack.enter_context(rider(items))
                self.execute("COMMIT")
        finally:
            connection.rollback()
            self._riders = {}
        if connection.total_changes != changes:
            self._note_commit()

    @property
    def in_transaction(self) -> bool:
        return not self.abandoned and self.file.connection.in_transaction

    def atomic(self) -> AbstractContextManager[None]:
        """Make a transaction, unless the block is part of one already."""
        return nullcontext() if self.in_transaction else self.transaction()

    def add_to_commit(self, rider: Rider, item: object) -> None:
        """Have an item written along with the open transaction, or dropped with it."""
        self._riders.setdefault(rider, []).append(item)

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Make a transaction that `synced` does not wait for. It outlasts a crash of the host, but not a power cut."""
        self._in_batch = True
        try:
            with self.transaction():
                yield
        finally:
            self._in_batch = False

    def load(self, table: str, **decoders: Callable[[Any], object]) -> list[dict[str, Any]]:
        """Return every row of a table, in order of id, with some columns decoded."""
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
        """Return the JSON value that is stored under a name, or None."""
        rows = self.execute("SELECT value FROM facts WHERE name = ?", name)
        return json.loads(rows[0][0]) if rows else None

    def set_fact(self, name: str, value: object) -> None:
        self.execute("REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))

    def close(self) -> None:
        self.file.close()
