"""Conversations that are kept in SQLite."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from covey.agents.transcripts.source import stamp_of


def connect(path: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, timeout=1, check_same_thread=False))


def select(path: Path, query: str, *values: str) -> list[Any]:
    """Return a query's rows. A database that is missing, locked or of another version has none."""
    with suppress(sqlite3.Error, UnicodeError), connect(path) as database:
        return database.execute(query, values).fetchall()
    return []


def stamp(path: Path) -> str:
    return f"{stamp_of(path)}.{stamp_of(Path(f'{path}-wal'))}"
