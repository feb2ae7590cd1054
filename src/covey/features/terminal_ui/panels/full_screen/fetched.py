"""The answer of a tool, which is asked for again only when it is out of date and about to be drawn."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

from covey.base.errors import CoveyError
from covey.base.signals import Throttle, background
from covey.features.terminal_ui.ui import Ui

T = TypeVar("T")


class Fetched(Generic[T]):
    """The latest answer, or why there is none. At most one call is under way."""

    def __init__(self, ui: Ui, read: Callable[[], Awaitable[T]]) -> None:
        self.value: T | None = None
        self.problem = ""
        self._ui = ui
        self._read = read
        self._version: object = None
        self._is_stale = True
        self._is_resting = False
        self._is_closed = False
        self._rest = Throttle(self._wake)
        self._task: asyncio.Task[None] | None = None

    @property
    def is_current(self) -> bool:
        return not (self._is_stale or self._task or self.problem)

    def get(self, version: object = None) -> T | None:
        """Return the latest answer, and ask for another if this is stale or was for another version."""
        if version != self._version:
            self._version = version
            self._is_stale = True
        if self._is_stale and not (self._task or self._is_resting):
            self._begin()
        return self.value

    def mark_stale(self) -> None:
        self._is_stale = True

    def rest(self, seconds: float) -> None:
        """Ask nothing for a while, however stale the answer gets."""
        self._is_resting = True
        self._rest.ask(seconds)

    def _wake(self) -> None:
        self._is_resting = False
        if self._is_stale:
            self._ui.changed.emit()

    async def renew(self) -> None:
        """Ask now, in place of any call that is under way, and wait for the answer."""
        self.stop()
        self._begin()
        if self._task:
            await asyncio.wait([self._task])

    def _begin(self) -> None:
        if not self._is_closed:
            self._is_stale = False
            self._task = background(self._fetch())

    async def _fetch(self) -> None:
        try:
            self.value = await self._read()
            self.problem = ""
        except CoveyError as error:
            self.problem = str(error)
        self._task = None
        self._ui.changed.emit()

    def stop(self) -> None:
        """Give up any call that is under way. The next `get` asks again."""
        self._is_stale = True
        self._is_resting = False
        self._rest.cancel()
        if self._task:
            self._task.cancel()
            self._task = None

    def close(self) -> None:
        self._is_closed = True
        self.stop()
