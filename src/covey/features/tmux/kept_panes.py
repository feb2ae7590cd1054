"""The tmux panes that the owner keeps to themselves.

Such a pane is left out of the link, so nobody can read it or type into it through Covey. A command there is then
identified as one outside tmux is.
"""

from collections.abc import Iterable
from contextlib import suppress

import psutil

from covey.base.processes import ancestry, still_runs
from covey.store.database import Database

_FACT = "kept tmux panes"


def first_process(pid: int, server: int) -> int | None:
    """Return the first process of the pane that a process runs in, if it descends from that server."""
    with suppress(psutil.Error):
        return next((one.pid for one in ancestry(pid) if one.ppid() == server), None)
    return None


class KeptPanes:
    """The kept panes, each known by its first process. So one that is respawned is linked again."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._started: dict[int, float] = dict(database.fact(_FACT) or ())

    def __contains__(self, pid: int) -> bool:
        return pid in self._started and still_runs(pid, self._started[pid])

    def add(self, pid: int) -> None:
        with suppress(psutil.Error):
            self._store(self._started | {pid: psutil.Process(pid).create_time()})

    def remove(self, pids: Iterable[int]) -> None:
        if gone := self._started.keys() & pids:
            self._store({pid: started for pid, started in self._started.items() if pid not in gone})

    def _store(self, started: dict[int, float]) -> None:
        living = {pid: when for pid, when in started.items() if still_runs(pid, when)}
        self._database.set_fact(_FACT, list(living.items()))
        self._started = living
