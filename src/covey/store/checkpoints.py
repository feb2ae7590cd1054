"""The upkeep of a running host's database: checkpoints soon after writes, and the answer to a file that has gone."""

import logging

from covey.base.errors import StorageError
from covey.base.signals import Signal, Throttle, background
from covey.store.database import Database

# What is deleted or overwritten leaves the disk within this time.
CHECKPOINT_SECONDS = 2.0
# Batches are written for calls that only read, and should rarely cost an fsync.
BATCH_CHECKPOINT_SECONDS = 30.0
# A log that has grown by this much gets its checkpoint at once, as it would from SQLite itself.
CHECKPOINT_BYTES = 4 << 20
log = logging.getLogger(__name__)


class Checkpoints:
    """Decides when the database gets a checkpoint, and mends or gives up its files when they have been harmed."""

    def __init__(self, database: Database) -> None:
        self.checkpointed: Signal[()] = Signal()
        self.written_again: Signal[()] = Signal()
        """The files had been deleted, and are back with all that they held."""
        self.lost: Signal[()] = Signal()
        """The file has been emptied or replaced, and only a new host can go on with it."""
        self._database = database
        self._soon = Throttle(self._start)
        self._later = Throttle(self._start)
        self._is_running = False
        self._log_bytes_left = 0
        database.written.connect(self._schedule)
        self._schedule(batched=False)

    def _schedule(self, batched: bool) -> None:
        if self._database.file.log_bytes > self._log_bytes_left + CHECKPOINT_BYTES:
            self._soon.cancel()
            self._soon.ask(0)
        elif batched:
            self._later.ask(BATCH_CHECKPOINT_SECONDS)
        else:
            self._soon.ask(CHECKPOINT_SECONDS)

    def _start(self) -> None:
        self._soon.cancel()
        self._later.cancel()
        if not self._is_running and self.inspect():
            self._is_running = True
            background(self._checkpoint())

    async def _checkpoint(self) -> None:
        try:
            await self._database.disk.checkpoint()
        except StorageError as error:
            log.debug("A checkpoint has to wait. %s", error)
        finally:
            self._is_running = False
        self._log_bytes_left = self._database.file.log_bytes
        if not self._database.abandoned:
            self.checkpointed.emit()
        if not self._database.file.is_whole:
            self._soon.ask(CHECKPOINT_SECONDS)

    def checkpoint_last(self) -> None:
        """Make the main file a whole copy, waiting for the disk and for any reader. The host is about to exit."""
        if self.inspect():
            self._database.file.checkpoint(waits_for_readers=True)
            self.checkpointed.emit()

    def rebuild(self) -> None:
        """Rebuild the file for its last checkpoint. That is too slow for a host that still has panes to serve."""
        if self.inspect():
            self._database.file.rebuild()

    def leave_if_replaced(self) -> None:
        """Stop at once if the file has been replaced, since whatever is stored from then on would be lost."""
        if self._database.file.condition() == "replaced":
            self.inspect()

    def inspect(self) -> bool:
        """Deal with whatever has been done to the files, and return whether they are in order now."""
        if self._database.abandoned:
            return False
        condition = self._database.file.condition()
        if condition == "intact":
            return True
        try:
            restored = condition == "deleted" and self._database.file.write_again()
        except StorageError as error:
            log.warning("%s", error)
            self._soon.ask(CHECKPOINT_SECONDS)
            return False
        if restored:
            self._soon.ask(CHECKPOINT_SECONDS)
            self.written_again.emit()
        else:
            self._database.abandon()
            self.lost.emit()
        return restored
