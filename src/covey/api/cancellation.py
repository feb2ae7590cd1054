"""Stopping a long action that a card has allowed. It runs apart from its call, where no cancel reaches it."""

import asyncio
from collections.abc import Awaitable, Callable

from covey.access.outcomes import Report
from covey.api.results import Done, Result


class Stopped(Done):
    """The result of an action that was stopped."""

    def exit_code(self) -> int:
        return 1

    def report(self) -> Report:
        return Report("interrupted", "its call was cancelled before it had finished")


class Stopper:
    """Runs one action, and cancels it on request, even if it has not begun yet."""

    def __init__(self) -> None:
        self._stopped = False
        self._task: asyncio.Future[Result] | None = None

    async def run(self, action: Callable[[], Awaitable[Result]]) -> Result:
        if not self._stopped:
            self._task = asyncio.ensure_future(action())
            await asyncio.wait([self._task])
            if not self._task.cancelled():
                return self._task.result()
        return Stopped(done="It was cancelled before it had finished.")

    def stop(self) -> None:
        self._stopped = True
        if self._task:
            self._task.cancel()
