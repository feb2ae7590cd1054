"""The clock for a command's timeouts, which stands still while the person decides a card on its terminal."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager

# By task, since a context variable would pass to all the lasting work that a call sets going.
_clocks: dict[object, "CallClock"] = {}


class CallClock:
    """One command's clock."""

    def __init__(self) -> None:
        self._stopped_at: float | None = None
        self._lost = 0.0
        self._deadlines: dict[asyncio.Timeout, float] = {}

    @contextmanager
    def in_this_task(self) -> Iterator[None]:
        """Have the present task go by this clock for the length of a block."""
        task = asyncio.current_task()
        _clocks[task] = self
        try:
            yield
        finally:
            del _clocks[task]

    def now(self) -> float:
        return (time.monotonic() if self._stopped_at is None else self._stopped_at) - self._lost

    def lost(self) -> float:
        """Return how long the clock has stood still in all."""
        return self._lost + (0.0 if self._stopped_at is None else time.monotonic() - self._stopped_at)

    def stop(self) -> None:
        if self._stopped_at is None:
            self._stopped_at = time.monotonic()
            self._reschedule()

    def start(self) -> None:
        if self._stopped_at is not None:
            self._lost += time.monotonic() - self._stopped_at
            self._stopped_at = None
            self._reschedule()

    @contextmanager
    def driving(self, limit: asyncio.Timeout, seconds: float) -> Iterator[None]:
        """Have a timeout that has just begun go by this clock."""
        self._deadlines[limit] = self.now() + seconds
        if self._stopped_at is not None and seconds > 0:
            limit.reschedule(None)
        try:
            yield
        finally:
            del self._deadlines[limit]

    def _reschedule(self) -> None:
        loop = asyncio.get_running_loop()
        for limit, deadline in self._deadlines.items():
            if not limit.expired():
                limit.reschedule(loop.time() + deadline - self.now() if self._stopped_at is None else None)


def current() -> CallClock | None:
    """Return the clock of the command that the present task serves, if it serves one."""
    return _clocks.get(asyncio.current_task()) if _clocks else None


def now() -> float:
    """Return `time.monotonic`, less the time that the present command has spent on the person's decisions."""
    clock = current()
    return clock.now() if clock else time.monotonic()
