"""Deciding when the snapshots that nobody uses are deleted."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from covey.base.signals import Throttle, background
from covey.git.program import off_loop
from covey.git.snapshots.snapshots import Snapshots

# After a collection the radar reads every uncommitted file again, so one does not follow each save.
KEPT_SECONDS = 30.0


class SnapshotCollector:
    """Collects snapshots a while after one has gone out of use, and at once when a worktree is removed."""

    def __init__(self, snapshots: Snapshots, kept_seconds: float = KEPT_SECONDS) -> None:
        self._snapshots = snapshots
        self._kept_seconds = kept_seconds
        self._loop = asyncio.get_running_loop()
        self._soon = Throttle(lambda: background(self._run(snapshots.collect)))
        snapshots.on_release = self._schedule

    def clear_leftovers(self) -> None:
        """Delete what an earlier host left."""
        background(off_loop(self._snapshots.clear_leftovers))

    def forget(self, repository: str, top: str) -> None:
        """Delete all that is kept of a working tree that has been removed."""
        background(self._run(lambda: self._snapshots.forget(repository, top)))

    def _schedule(self) -> None:
        # A snapshot can outlive the loop.
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._soon.ask, self._kept_seconds)

    async def _run(self, collect: Callable[[], bool]) -> None:
        if await off_loop(collect):
            self._snapshots.replaced.emit()
