"""The index of what agents have used, which is brought up to date when somebody asks."""

import asyncio
import json
import os
import sqlite3
import sys
from asyncio.subprocess import DEVNULL, PIPE
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from covey.agents.catalog import Catalog
from covey.agents.metering import index
from covey.agents.transcripts import prices
from covey.agents.transcripts.source import Env
from covey.base.errors import StorageError
from covey.base.subprocesses import tied_to_host
from covey.base.text import one_line
from covey.home import Home
from covey.workspace.workspaces import Workspaces

if TYPE_CHECKING:
    from covey.agents.metering.reader import Job
    from covey.features.usage.survey import Backlog

T = TypeVar("T")
INDEX = "usage.db"
READ_IN_HOST = 4 << 20
"""The most bytes that a thread reads. For more, processes are quicker, and leave the interpreter to the terminals."""
MAX_WORKERS = 4


class Ledger:
    """Runs each use of the index on a thread, and large readings in worker processes."""

    def __init__(self, home: Home, catalog: Catalog, workspaces: Workspaces) -> None:
        self._path = os.path.join(home.state, INDEX)
        self._catalog = catalog
        self._workspaces = workspaces
        self._in_use = asyncio.Lock()
        self._under_way: set[asyncio.Task[object]] = set()

    async def ask(self, question: Callable[[sqlite3.Connection], T], more: Sequence[Env] = ()) -> T:
        """Answer a question from the index as it is after reading all that is new. A cancel lets that reading go on.

        `more` are environments in which to look for agents' folders, besides those of the workspaces.
        """
        task = asyncio.create_task(self._answer(question, more))
        self._under_way.add(task)
        task.add_done_callback(self._forget)
        return await asyncio.shield(task)

    def _forget(self, task: asyncio.Task[object]) -> None:
        self._under_way.discard(task)
        if not task.cancelled():
            task.exception()

    async def _answer(self, question: Callable[[sqlite3.Connection], T], more: Sequence[Env]) -> T:
        known = [await self._workspaces.environment(one) for one in list(self._workspaces)]
        known = known or [await self._workspaces.environment(None)]
        environments = [*{id(env): env for env in known}.values(), *more]
        agents = list(self._catalog)

        def catch_up(database: sqlite3.Connection, may_defer: bool) -> "tuple[T] | Backlog":
            # Only now, so that a host whose usage nobody asks for never loads the parsers.
            from covey.agents.metering import reader
            from covey.features.usage import sums, survey

            if may_defer:
                backlog = survey.backlog(database, agents, environments)
                if backlog.size > READ_IN_HOST:
                    return backlog
                if backlog.jobs:
                    reader.read(database, (job for _, job in backlog.jobs))
            survey.find_origins(database)
            sums.settle(database)
            return (question(database),)

        async with self._in_use:
            outcome = await self._on_thread(partial(catch_up, may_defer=True))
            while not isinstance(outcome, tuple):
                await self._read_in_workers(outcome)
                outcome = await self._on_thread(partial(catch_up, may_defer=False))
            return outcome[0]

    async def _read_in_workers(self, backlog: "Backlog") -> None:
        from covey.features.usage import survey

        def meanwhile(database: sqlite3.Connection) -> None:
            prices.load_table()
            survey.find_origins(database)

        shares = backlog.shares(min(MAX_WORKERS, os.cpu_count() or 1))
        started = asyncio.Barrier(len(shares) + 1)

        async def prepare() -> None:
            await started.wait()
            await self._on_thread(meanwhile)

        try:
            async with asyncio.TaskGroup() as group:
                for share in shares:
                    group.create_task(self._work(share, started))
                group.create_task(prepare())
        except* (StorageError, OSError) as errors:
            first = errors.exceptions[0]
            raise first if isinstance(first, StorageError) else self._failure(str(first)) from None

    async def _work(self, jobs: "list[Job]", started: asyncio.Barrier) -> None:
        argv = [sys.executable, "-P", "-X", "utf8", "-m", "covey.agents.metering.reader", self._path]
        start = partial(asyncio.create_subprocess_exec, *argv, stdin=PIPE, stdout=DEVNULL, stderr=PIPE)
        async with tied_to_host(start, "/") as process:
            await started.wait()
            _, complaint = await process.communicate(json.dumps(jobs).encode())
        if process.returncode:
            last_line = complaint.decode(errors="replace").strip().rpartition("\n")[2]
            raise self._failure(last_line or "its reader was ended")

    async def _on_thread(self, work: Callable[[sqlite3.Connection], T]) -> T:
        def run() -> T:
            try:
                with index.opened(self._path) as database:
                    index.prepare(database, self._path)
                    return work(database)
            except sqlite3.DatabaseError as error:
                if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                    raise self._set_aside() from None
                raise self._failure(str(error)) from None

        return await asyncio.to_thread(run)

    def _failure(self, cause: str) -> StorageError:
        return StorageError(f"The index of usage, {self._path}, cannot be brought up to date: {one_line(cause)}.")

    def _set_aside(self) -> StorageError:
        for suffix in "", "-wal", "-shm":
            with suppress(OSError):
                os.replace(f"{self._path}{suffix}", f"{self._path}.damaged{suffix}")
        return StorageError(
            f"The index of usage was damaged, and is now {self._path}.damaged. "
            "Ask again to count the transcripts that still exist."
        )
