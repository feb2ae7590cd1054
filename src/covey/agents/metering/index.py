"""The index's own database: every request once, how far each record has been read, and sums for reports.

It is apart from the host's database, since worker processes write to it. A request stays when its record is deleted.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

SLOT_SECONDS = 900
"""Requests are summed by the quarter of an hour, since each time zone's day begins at one."""
_PATIENCE = 120
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS stores (path BLOB PRIMARY KEY, format TEXT NOT NULL, agent TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS records (
    id INTEGER PRIMARY KEY, path BLOB NOT NULL, session TEXT NOT NULL, format TEXT NOT NULL, agent TEXT NOT NULL,
    -- The folder is empty if the record names none, and NULL until that has been looked for.
    folder TEXT, begun REAL,
    -- The record's stamp when it was last read, where that reading stopped, and the bytes just before there.
    stamp TEXT, offset INTEGER NOT NULL DEFAULT 0, checksum INTEGER, memory TEXT NOT NULL DEFAULT '{{}}'
);
CREATE TABLE IF NOT EXISTS requests (
    time INTEGER, key INTEGER, record INTEGER, model TEXT, input INTEGER, output INTEGER, cache_read INTEGER,
    cache_write INTEGER, cache_write_1h INTEGER, fast INTEGER, count INTEGER,
    PRIMARY KEY (time, key), UNIQUE (key)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS limits (
    agent TEXT, store TEXT, name TEXT, time REAL, percent REAL, resets REAL, plan TEXT,
    PRIMARY KEY (agent, store, name)
);
CREATE TABLE IF NOT EXISTS sums (
    slot INTEGER, day TEXT, record INTEGER, model TEXT,
    input REAL, output REAL, cache_read REAL, cache_write REAL, cost REAL
);
CREATE INDEX IF NOT EXISTS records_without_folder ON records (id) WHERE folder IS NULL;
CREATE INDEX IF NOT EXISTS sums_by_slot ON sums (slot);
-- The slots whose sums are out of date.
CREATE TABLE IF NOT EXISTS stale (slot INTEGER PRIMARY KEY);
CREATE TRIGGER IF NOT EXISTS request_replaced AFTER UPDATE ON requests BEGIN
    INSERT INTO stale VALUES (old.time / {SLOT_SECONDS}) ON CONFLICT DO NOTHING;
END;
"""


@contextmanager
def opened(path: str) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(path, timeout=_PATIENCE, isolation_level=None)) as index:
        index.execute("PRAGMA synchronous = NORMAL")
        yield index


def prepare(index: sqlite3.Connection, path: str) -> None:
    """Give a new index its tables."""
    if not index.execute("PRAGMA user_version").fetchone()[0]:
        os.chmod(path, 0o600)
        index.executescript(f"PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; {_SCHEMA} PRAGMA user_version = 1; COMMIT;")


@contextmanager
def writing(index: sqlite3.Connection) -> Iterator[None]:
    index.execute("BEGIN IMMEDIATE")
    with index:
        yield
