"""Reading what is new in some records into the index. As a program, it takes its jobs as JSON on standard input."""

import json
import os
import sqlite3
import sys
import zlib
from collections.abc import Iterable
from contextlib import suppress
from hashlib import blake2b
from typing import Any, NamedTuple

from covey.agents.json_access import Record
from covey.agents.metering import meters
from covey.agents.metering.index import SLOT_SECONDS, opened, writing
from covey.agents.metering.marked_lines import MarkedLines
from covey.agents.metering.readings import LimitUse, Reading

MAX_NAME = 200
# Each batch rewrites pages all over the index of keys, so batches grow as the reading goes on.
_FIRST_BATCH = 4000
_LARGEST_BATCH = 16_000
_CACHE_KIB = 12_000
_CHECKED_BYTES = 256
_LAST_MOMENT = 1 << 33
_TOKENS = "{0}.input + {0}.output + {0}.cache_read + {0}.cache_write"
# Of two records of a request, the one with more tokens is the whole one, and else the later one is the copy.
_ADD_REQUEST = f"""
    INSERT INTO requests VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE SET
        (time, record, model, input, output, cache_read, cache_write, cache_write_1h, fast, count) = (
            excluded.time, excluded.record, excluded.model, excluded.input, excluded.output, excluded.cache_read,
            excluded.cache_write, excluded.cache_write_1h, excluded.fast, excluded.count)
    WHERE ({_TOKENS.format("excluded")}, requests.time, requests.record)
        > ({_TOKENS.format("requests")}, excluded.time, excluded.record)"""
_ADD_LIMIT = """
    INSERT INTO limits VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
        (time, percent, resets, plan) = (excluded.time, excluded.percent, excluded.resets, excluded.plan)
    WHERE excluded.time >= limits.time"""
_MARK_READ = "UPDATE records SET stamp = ?, offset = ?, checksum = ?, memory = ? WHERE id = ?"


class Job(NamedTuple):
    """A record that has changed since it was last read."""

    record: int
    agent: str
    meter: str
    store: str
    path: str
    session: str
    stamp: str
    offset: int
    checksum: int | None
    memory: str


def _checksum(descriptor: int, offset: int) -> int:
    start = max(0, offset - _CHECKED_BYTES)
    return zlib.crc32(os.pread(descriptor, offset - start, start))


def _possible(moment: float | None) -> float | None:
    return moment if moment and 0 < moment < _LAST_MOMENT else None


class _Reader:
    """Collects rows, and writes them in batches. A record counts as read only with or after its last request."""

    def __init__(self, index: sqlite3.Connection) -> None:
        self._index = index
        self._batch = _FIRST_BATCH
        self._requests: list[tuple[Any, ...]] = []
        self._limits: dict[tuple[str, str, str], tuple[Any, ...]] = {}
        self._read: list[tuple[Any, ...]] = []

    def read_file(self, job: Job) -> None:
        meter = meters.load(job.meter)
        with suppress(OSError), open(job.path, "rb", buffering=0) as file:
            descriptor = file.fileno()
            has_only_grown = _checksum(descriptor, job.offset) == job.checksum
            memory = json.loads(job.memory) if has_only_grown else {}
            lines = MarkedLines(descriptor, meter.MARKS, job.offset if has_only_grown else 0)
            self._take(job, meter.read(lines, memory), memory)
            checksum = _checksum(descriptor, lines.offset)
            self._read.append((job.stamp, lines.offset, checksum, json.dumps(memory), job.record))

    def read_session(self, job: Job) -> None:
        from pathlib import Path

        from covey.agents.metering.opencode import requests_of
        from covey.agents.read_only import connect

        try:
            with connect(Path(job.path)) as database:
                requests = list(requests_of(database, job.session))
        except sqlite3.Error:
            return
        self._take(job, requests, {})
        self._read.append((job.stamp, 0, None, "{}", job.record))

    def _take(self, job: Job, readings: Iterable[Reading], memory: Record) -> None:
        written = os.stat(job.path).st_mtime
        for one in readings:
            moment = _possible(one.time) or written
            if isinstance(one, LimitUse):
                name = (job.agent, job.store, one.name[:MAX_NAME])
                if name not in self._limits or moment >= self._limits[name][0]:
                    self._limits[name] = (moment, one.percent, _possible(one.resets), one.plan and one.plan[:MAX_NAME])
            elif one.input or one.output or one.cache_read or one.cache_write:
                if not (key := one.key):
                    memory["unnamed"] = memory.get("unnamed", 0) + 1
                    key = f"{job.record} {memory['unnamed']}"
                number = int.from_bytes(blake2b(key.encode(), digest_size=8).digest(), signed=True)
                tokens = one.input, one.output, one.cache_read, one.cache_write, one.cache_write_1h
                self._requests.append(
                    (int(moment), number, job.record, one.model[:MAX_NAME], *tokens, int(one.fast), one.count)
                )
                if len(self._requests) >= self._batch:
                    self.write()
                    self._batch = min(2 * self._batch, _LARGEST_BATCH)

    def write(self) -> None:
        slots = {(row[0] // SLOT_SECONDS,) for row in self._requests}
        with writing(self._index):
            self._index.executemany(_ADD_REQUEST, self._requests)
            self._index.executemany("INSERT OR IGNORE INTO stale VALUES (?)", slots)
            self._index.executemany(_ADD_LIMIT, [(*name, *use) for name, use in self._limits.items()])
            self._index.executemany(_MARK_READ, self._read)
        self._requests.clear()
        self._limits.clear()
        self._read.clear()


def read(index: sqlite3.Connection, jobs: Iterable[Job]) -> None:
    """Do some jobs. A record that cannot be read now keeps its old stamp, and so is tried again."""
    reader = _Reader(index)
    for job in jobs:
        if job.session:
            reader.read_session(job)
        else:
            reader.read_file(job)
    reader.write()


if __name__ == "__main__":
    # The terminals come first.
    os.nice(5)
    try:
        with opened(sys.argv[1]) as connection:
            connection.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
            read(connection, [Job(*job) for job in json.load(sys.stdin)])
    except sqlite3.Error as error:
        sys.exit(str(error))
