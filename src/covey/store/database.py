"""The SQLite database. A statement is on disk when `execute` returns."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import resources
from typing import Any

from covey.errors import CoveyError, StorageError

# How many rows to read at once, where each can hold a long text.
STRIDE = 32


def migrations() -> list[str]:
    """The scripts in `migrations/`, in order. A released one never changes: add another."""
    files = sorted((resources.files(__package__) / "migrations").iterdir(), key=lambda file: file.name)
    return [file.read_text() for file in files]


class Database:
    def __init__(self, path: str, scripts: list[str]) -> None:
        # Prompts and replies are in here. SQLite gives its side files the same mode.
        os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
        self._sql = sqlite3.connect(path, isolation_level=None)
        self._sql.row_factory = sqlite3.Row
        try:
            self._migrate(os.path.abspath(path), scripts)
        except BaseException:
            self.close()
            raise

    def _migrate(self, path: str, scripts: list[str]) -> None:
        try:
            (version,) = self._sql.execute("PRAGMA user_version").fetchone()
            if version > len(scripts):
                raise CoveyError(f"{path} was written by a newer Covey; upgrade this one.")
            self._sql.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")
            for number, script in enumerate(scripts[version:], version + 1):
                self._sql.executescript(f"BEGIN; {script}; PRAGMA user_version = {number}; COMMIT")
        except sqlite3.Error as error:
            raise CoveyError(f"{path} cannot be opened: {error}.") from error

    def execute(self, statement: str, *values: object) -> list[sqlite3.Row]:
        try:
            return self._sql.execute(statement, values).fetchall()
        except sqlite3.OperationalError as error:
            raise StorageError(f"Covey's database failed: {error}.") from error

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.execute("BEGIN")
        try:
            yield
            self.execute("COMMIT")
        finally:
            self._sql.rollback()

    @contextmanager
    def batch(self) -> Iterator[None]:
        """One transaction that does not wait for the disk. It outlasts a crash of the host, but not a power cut."""
        self.execute("PRAGMA synchronous = NORMAL")
        try:
            with self.transaction():
                yield
        finally:
            self.execute("PRAGMA synchronous = FULL")

    def load(self, table: str, **decoders: Callable[[Any], object]) -> list[dict[str, Any]]:
        """Every row of a table, in order of id, with some columns decoded."""
        rows = map(dict, self.execute(f"SELECT * FROM {table} ORDER BY id"))
        return [row | {name: decode(row[name]) for name, decode in decoders.items()} for row in rows]

    def insert(self, table: str, /, **columns: object) -> int:
        """Add a row, or replace the one with its id, and return its id."""
        statement = f"REPLACE INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        self.execute(statement, *columns.values())
        return int(self.execute("SELECT last_insert_rowid()")[0][0])

    def fact(self, name: str) -> Any:
        rows = self.execute("SELECT value FROM facts WHERE name = ?", name)
        return json.loads(rows[0][0]) if rows else None

    def set_fact(self, name: str, value: object) -> None:
        self.execute("REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))

    def close(self) -> None:
        self._sql.close()
