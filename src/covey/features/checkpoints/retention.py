"""Keeping checkpoints within their age and size."""

import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from covey.agents.delivery.turns import KEPT_SECONDS
from covey.base.errors import StorageError
from covey.base.signals import Throttle, background
from covey.features.checkpoints.archive import Archives
from covey.features.checkpoints.followed_trees import FollowedTrees
from covey.features.checkpoints.records import TurnRecords
from covey.features.checkpoints.stores import Stores
from covey.git.program import off_loop
from covey.store.settings import CheckpointsSection
from covey.store.settings_file import SettingsFile

DAY = 86400
# Several turns often end together.
GATHER_SECONDS = 1.0


def expired(archives: Iterable[tuple[int, float, int]], limits: CheckpointsSection, now: float) -> dict[int, str]:
    """Return why each archive that has to go does. They come newest first, each with its id, time and size."""
    going = {}
    room = limits.megabytes * (1 << 20)
    for turn, ended, size in archives:
        room -= size
        if now - ended >= limits.days * DAY:
            going[turn] = f"Its checkpoints were deleted after {limits.days:g} days (`checkpoints.days`)."
        elif room < 0:
            going[turn] = f"Its checkpoints were deleted to stay in {limits.megabytes:g} MiB (`checkpoints.megabytes`)."
    return going


class Retention:
    """Deletes the archives that are too old or too many, and the stores that nothing needs."""

    def __init__(
        self, records: TurnRecords, archives: Archives, stores: Stores, trees: FollowedTrees, settings: SettingsFile
    ) -> None:
        self._records = records
        self._archives = archives
        self._stores = stores
        self._settings = settings
        self._soon = Throttle(lambda: background(self._sweep()))
        self._at_next_expiry = Throttle(self._ask)
        trees.released.connect(self._ask)
        settings.changed.connect(self._ask)

    def resume(self) -> None:
        self._ask()

    def _ask(self) -> None:
        self._soon.ask(GATHER_SECONDS)

    async def _sweep(self) -> None:
        # On a full disk, or with no descriptor to spare, the next turn's end tries again.
        with suppress(StorageError, OSError):
            on_disk = await off_loop(self._archives.listed)
            self._expire()
            unfinished = self._records.unfinished()
            needed = {turn for turn, _, _ in self._records.archived()} | {record.id for record in unfinished}
            await off_loop(self._archives.delete, on_disk - needed)
            await off_loop(self._stores.sweep, {one.start.store for one in self._records.unfinished() if one.start})

    def _expire(self) -> None:
        limits = self._settings.current.checkpoints
        now = time.time()
        for turn, reason in expired(self._records.archived(), limits, now).items():
            if record := self._records.get(turn):
                self._records.save(replace(record, bytes=0, problem=reason))
        self._records.remove_before(now - KEPT_SECONDS)
        self._at_next_expiry.cancel()
        if left := self._records.archived():
            self._at_next_expiry.ask(left[-1][1] + limits.days * DAY - now)
