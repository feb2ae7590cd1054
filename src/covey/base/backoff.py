"""Pauses that grow, between tries at something that does not say when it is back."""

import asyncio
from contextlib import suppress


class Backoff:
    """A pause that grows with each try, up to a longest one."""

    def __init__(self, first: float, longest: float, growth: float = 2) -> None:
        self._first = first
        self._longest = longest
        self._growth = growth
        self.reset()

    def reset(self) -> None:
        self._pause = self._first
        self.pauses = 0

    async def wait(self, news: asyncio.Event | None = None) -> bool:
        """Wait out the next pause. Returns whether `news` cut it short."""
        pause = self._pause
        self._pause = min(self._growth * self._pause, self._longest)
        self.pauses += 1
        with suppress(TimeoutError):
            async with asyncio.timeout(pause):
                return await (news or asyncio.Event()).wait()
        return False
