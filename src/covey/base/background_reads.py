"""Values that are read from the disk on a thread, for code on the loop that cannot wait for a stalled mount."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from typing import Generic, TypeVar

from covey.base.signals import Signal, background, until

K = TypeVar("K")
V = TypeVar("V")
# A read that takes this long is left to its thread, and another thread goes on with the rest.
SLOW_SECONDS = 0.1
# Nobody waits any longer than this for a read, counted from when it was first asked for.
PATIENCE_SECONDS = 1.0
MAX_KEPT = 4096


class BackgroundReads(Generic[K, V]):
    """The last known value for each key. A key whose read has stalled keeps its value, and holds up no other."""

    def __init__(self, read: Callable[[K], V], unknown: V) -> None:
        """`read` runs on a thread, and must not raise. `unknown` is the value of a key that has not been read yet."""
        self.changed: Signal[()] = Signal()
        self._read = read
        self._unknown = unknown
        self._values: dict[K, V] = {}
        self._asked: dict[K, float] = {}
        """When each key that is queued or being read was asked for."""
        self._queue: deque[K] = deque()
        self._stored: Signal[()] = Signal()
        self._is_working = False

    def known(self, key: K) -> V:
        return self._values.get(key, self._unknown)

    def refresh(self, keys: Iterable[K]) -> None:
        """Have some keys read again. `changed` tells of any difference."""
        now = time.monotonic()
        for key in keys:
            if key not in self._asked:
                self._asked[key] = now
                self._queue.append(key)
        if self._queue and not self._is_working:
            self._is_working = True
            background(self._work())

    async def refreshed(self, keys: Iterable[K]) -> None:
        """Read some keys again, and wait for all whose reads have not stalled."""
        wanted = set(keys)
        # A read that has begun already may have missed what the caller has just done.
        await self._wait_for(wanted)
        self.refresh(wanted)
        await self._wait_for(wanted)

    async def _wait_for(self, keys: set[K]) -> None:
        now = time.monotonic()
        awaited = {key: asked for key, asked in self._asked.items() if key in keys and now < asked + PATIENCE_SECONDS}

        def are_read() -> bool:
            return all(self._asked.get(key) != asked for key, asked in awaited.items())

        await until(are_read, self._stored, timeout=PATIENCE_SECONDS)

    async def _work(self) -> None:
        loop = asyncio.get_running_loop()
        try:
            while self._queue:
                found: deque[tuple[K, V]] = deque()
                reading = loop.run_in_executor(None, self._read_queue, found)
                await asyncio.wait([reading], timeout=SLOW_SECONDS)
                self._store(found)
                if not reading.done():
                    reading.add_done_callback(partial(self._store_late, found))
        finally:
            self._is_working = False

    def _read_queue(self, found: deque[tuple[K, V]]) -> None:
        """On a thread, read keys until none is left, or until those that have been read are due to be stored."""
        deadline = time.monotonic() + SLOW_SECONDS / 2
        while time.monotonic() < deadline:
            try:
                key = self._queue.popleft()
            except IndexError:
                return
            found.append((key, self._read(key)))

    def _store_late(self, found: deque[tuple[K, V]], reading: object) -> None:
        self._store(found)

    def _store(self, found: deque[tuple[K, V]]) -> None:
        differs = False
        while found:
            key, value = found.popleft()
            del self._asked[key]
            differs |= self._values.pop(key, self._unknown) != value
            self._values[key] = value
        while len(self._values) > MAX_KEPT:
            del self._values[next(iter(self._values))]
        if differs:
            self.changed.emit()
        self._stored.emit()
