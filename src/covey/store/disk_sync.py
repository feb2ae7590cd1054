"""The database's fsyncs and checkpoints, on a thread of their own so that a slow disk stalls no terminal."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from covey.base.errors import StorageError
from covey.store.database_file import DatabaseFile

# A checkpoint starts over if something was written meanwhile. Writers wait for it, so they soon run out.
CHECKPOINT_ROUNDS = 4
log = logging.getLogger(__name__)


class DiskSync:
    """Brings commits to the disk in groups: one fsync serves all who were waiting when it began."""

    def __init__(self, file: DatabaseFile) -> None:
        self.commits = 1
        """How many commits have had to reach the disk. The first stands for whatever the last host left unsynced."""
        self._synced_commits = 0
        self._has_failed = False
        self._file = file
        self._lock = asyncio.Lock()
        self._thread = ThreadPoolExecutor(1, "database")

    async def wait(self) -> None:
        """Wait until the commits so far are on disk and no checkpoint runs, or raise StorageError."""
        if self._synced_commits < self.commits or self._lock.locked():
            # A caller that goes away must not free the lock while the thread still works.
            await asyncio.shield(self._sync_up_to(self.commits))

    async def checkpoint(self) -> None:
        """Move the log into the main file, or raise StorageError. `is_whole` says whether all of it went."""
        async with self._lock:
            await self._checkpoint()

    async def _sync_up_to(self, wanted: int) -> None:
        async with self._lock:
            if self._synced_commits >= wanted:
                return
            if self._has_failed:
                # The system drops what a failed fsync could not write, and the next fsync would report success.
                await self._checkpoint()
                if self._has_failed:
                    raise self._failure("an earlier write to it was lost")
            else:
                commits = self.commits
                await self._on_thread(self._file.sync_log)
                self._synced_commits = commits

    async def _checkpoint(self) -> None:
        for _ in range(CHECKPOINT_ROUNDS):
            commits = self.commits
            if not self._file.is_whole:
                if not self._file.begin_checkpoint():
                    return
                try:
                    await self._on_thread(self._file.copy_log)
                finally:
                    was_overtaken = self._file.end_checkpoint()
            if self._file.is_whole:
                self._has_failed = False
                self._synced_commits = commits
                return
            if not was_overtaken:
                return

    async def _on_thread(self, work: Callable[[], None]) -> None:
        try:
            await asyncio.get_running_loop().run_in_executor(self._thread, work)
        except OSError as error:
            if not self._has_failed:
                log.warning("%s", self._failure(error.strerror))
            self._has_failed = True
            raise self._failure(error.strerror) from error
        except sqlite3.Error as error:
            raise self._failure(error) from error

    def _failure(self, cause: object) -> StorageError:
        return StorageError(
            f"{self._file.path} could not be synced to the disk ({cause}), so a power cut may undo the latest changes."
        )
