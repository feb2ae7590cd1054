"""Conversations that are kept in SQLite."""

import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Any

from covey.agents.read_only import connect
from covey.agents.transcripts.source import stamp_of


def select(path: Path, query: str, *values: str) -> list[Any]:
    """Return a query's rows. A database that is missing, locked or of another version has none."""
    with suppress(sqlite3.Error, UnicodeError), connect(path) as database:
        return database.execute(query, values).fetchall()
    return []


def stamp(path: Path) -> str:
    return f"{stamp_of(path)}.{stamp_of(Path(f'{path}-wal'))}"
