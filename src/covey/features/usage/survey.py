"""Finding the records that have changed since the index read them. Everything here blocks."""

import os
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from covey.agents import transcripts
from covey.agents.catalog.bundled import TRANSCRIPT_FORMATS
from covey.agents.catalog.definition import Agent
from covey.agents.metering.index import writing
from covey.agents.metering.reader import Job
from covey.agents.transcripts.source import Env, Metered
from covey.base.text import valid

_Stores = dict[str, tuple[str, str]]
"""The format and the agent of each folder or database of conversations."""
_ADD_RECORD = "INSERT INTO records (path, session, format, agent, folder, begun) VALUES (?, ?, ?, ?, ?, ?) RETURNING id"
_MAX_FOLDER = 4096


@dataclass
class Backlog:
    """The jobs that would bring the index up to date, each with the bytes that it has to read."""

    jobs: list[tuple[int, Job]] = field(default_factory=list)

    @property
    def size(self) -> int:
        return sum(size for size, _ in self.jobs)

    def shares(self, count: int) -> list[list[Job]]:
        """Deal the jobs into at most this many shares of about the same size."""
        shares: list[list[Job]] = [[] for _ in range(count)]
        sizes = [0] * count
        for size, job in sorted(self.jobs, key=lambda one: -one[0]):
            lightest = sizes.index(min(sizes))
            shares[lightest].append(job)
            sizes[lightest] += size
        return [share for share in shares if share]


def _stores_in(agents: Iterable[Agent], environments: Sequence[Env]) -> _Stores:
    """Return where agents keep their conversations. A store that several share goes to the one that it is named for."""
    stores: _Stores = {}
    for agent in sorted(agents, key=lambda one: one.id != one.transcript):
        if agent.transcript is None:
            continue
        own = {name: value for name, value in agent.launch.env.items() if "{" not in value}
        for env in environments:
            for path in transcripts.load(agent.transcript).stores({**env, **own} if own else env):
                stores.setdefault(str(path), (agent.transcript, agent.id))
    return stores


def _stores(index: sqlite3.Connection, agents: Iterable[Agent], environments: Sequence[Env]) -> _Stores:
    """Return the stores that exist, with those of earlier reports, which may have had other environments."""
    rows = index.execute("SELECT path, format, agent FROM stores")
    known = {os.fsdecode(path): (format, agent) for path, format, agent in rows if format in TRANSCRIPT_FORMATS}
    found = {path: one for path, one in (known | _stores_in(agents, environments)).items() if os.path.exists(path)}
    if found != known:
        with writing(index):
            index.execute("DELETE FROM stores")
            rows_now = [(os.fsencode(path), *one) for path, one in found.items()]
            index.executemany("INSERT INTO stores VALUES (?, ?, ?)", rows_now)
    return found


def backlog(index: sqlite3.Connection, agents: Iterable[Agent], environments: Sequence[Env]) -> Backlog:
    """Return what there is to read, and give each new record its row."""
    rows = index.execute("SELECT path, session, id, stamp FROM records")
    known = {(path, session): (number, stamp) for path, session, number, stamp in rows}
    changed: dict[tuple[bytes, str], tuple[Metered, str, str, str]] = {}
    for store, (format, agent) in _stores(index, agents, environments).items():
        for record in transcripts.load(format).metered(Path(store)):
            name = os.fsencode(record.path), record.session
            if name not in known or known[name][1] != record.stamp:
                changed.setdefault(name, (record, store, format, agent))
    found = Backlog()
    if not changed:
        return found
    with writing(index):
        # Oldest first, since a request that a fork has copied goes to the record with the lowest id.
        for name, (record, store, format, agent) in sorted(changed.items(), key=lambda one: one[1][0].written):
            if name in known:
                number = known[name][0]
                index.execute("UPDATE records SET folder = NULL WHERE id = ? AND folder = ''", (number,))
            else:
                origin = (record.origin[0] or "", record.origin[1]) if record.session else (None, None)
                (number,) = index.execute(_ADD_RECORD, (*name, format, agent, *origin)).fetchone()
            place = index.execute("SELECT offset, checksum, memory FROM records WHERE id = ?", (number,)).fetchone()
            meter = transcripts.load(format).meter
            job = Job(number, agent, meter, valid(store), record.path, record.session, record.stamp, *place)
            found.jobs.append((record.size - job.offset if job.offset <= record.size else record.size, job))
    return found


def find_origins(index: sqlite3.Connection) -> None:
    """Store where and when each new record's conversation began."""
    origins = []
    for number, path, format in index.execute(
        "SELECT id, path, format FROM records WHERE folder IS NULL AND session = ''"
    ).fetchall():
        folder, begun = transcripts.load(format).origin_of(Path(os.fsdecode(path)))
        origins.append((valid(folder or "")[:_MAX_FOLDER], begun, number))
    if origins:
        with writing(index):
            index.executemany("UPDATE records SET folder = ?, begun = ? WHERE id = ?", origins)
