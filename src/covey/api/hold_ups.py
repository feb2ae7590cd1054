"""Following how a waiting call stands, and the extension points that tell which cards hold it up."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

from covey.access.approvals.views import ApprovalView
from covey.base.signals import background
from covey.base.waits import Waits
from covey.workspace.pane import AnyPane

# Most calls have ended by then, and cost only a timer.
MOMENT_SECONDS = 0.5
MAX_WORDS = 300


@dataclass(frozen=True)
class Standing:
    """How a waiting call stands."""

    words: str
    cards: list[ApprovalView]
    """The pending cards that hold it up, on any machine, oldest first."""


class HoldUps(Protocol):
    """The service that follows a call's waits."""

    def follow(self, waits: Waits) -> AsyncIterator[Standing]:
        """Yield how the call stands now, and again whenever that may have changed."""

    def ending_of(self, card: int) -> str:
        """Return a sentence for why a card no longer holds a call up."""


class PaneHold(Protocol):
    """A service that keeps a pane's work waiting on cards which are not the pane's own."""

    def cards_holding(self, pane: AnyPane) -> Iterable[int]: ...


@contextmanager
def following(hold_ups: HoldUps, waits: Waits, tell: Callable[[Standing], None]) -> Iterator[None]:
    """Tell how the call that the present task makes during a block stands, once it has taken more than a moment."""
    task: asyncio.Task[None] | None = None

    async def follow() -> None:
        async for standing in hold_ups.follow(waits):
            tell(standing)

    def begin() -> None:
        nonlocal task
        task = background(follow())

    timer = asyncio.get_running_loop().call_later(MOMENT_SECONDS, begin)
    try:
        with waits.in_this_task():
            yield
    finally:
        timer.cancel()
        if task:
            task.cancel()
