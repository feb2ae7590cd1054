"""Pauses that grow, between tries at something that does not say when it is back."""

import asyncio
from contextlib import suppress


class Backoff:
    def __init__(self, first: float, longest: float, growth: float = 2) -> None:
        self._first, self._longest, self._growth = first, longest, growth
        self.reset()

    def reset(self) -> None:
        self._pause, self.pauses = self._first, 0

    async def wait(self, news: asyncio.Event | None = None) -> bool:
        """Sit out the next pause. True means that `news` cut it short."""
        pause, self._pause = self._pause, min(self._growth * self._pause, self._longest)
        self.pauses += 1
        with suppress(TimeoutError):
            async with asyncio.timeout(pause):
                return await (news or asyncio.Event()).wait()
        return False
