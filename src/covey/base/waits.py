"""What a call is waiting for, so that its command can say so. For any other caller, all this does nothing."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from covey.base import call_clock
from covey.base.signals import Signal


@dataclass(frozen=True)
class Awaited:
    """What a call waits for just now."""

    words: str
    """A phrase for the status line, such as "Waiting for builder to answer"."""
    panes: Collection[int] = ()
    """The panes whose cards hold the call up."""
    turns: Collection[int] = ()
    """The turns whose panes' cards do."""
    cards: Collection[int] = ()
    """Any other cards that do."""


class Waits(call_clock.CallClock):
    """The waits of one call, with its clock."""

    def __init__(self, command: str) -> None:
        super().__init__()
        self.changed: Signal[()] = Signal()
        self.words = f"Working on `{command}`"
        """What is said while the work has declared no wait."""
        self.declared: list[Callable[[], Awaited]] = []

    def innermost(self) -> Awaited:
        return self.declared[-1]() if self.declared else Awaited(self.words)


def _current() -> Waits | None:
    clock = call_clock.current()
    return clock if isinstance(clock, Waits) else None


def doing(words: str) -> None:
    """Say what the present call does from now on, outside any wait that it declares."""
    if waits := _current():
        waits.words = words
        waits.changed.emit()


@contextmanager
def awaiting(what: str | Callable[[], Awaited], *changes: Signal[*tuple[Any, ...]]) -> Iterator[None]:
    """Declare what the present call waits for during a block. A function is asked again after each of the signals."""
    waits = _current()
    if waits is None:
        yield
        return

    def tell(*_: object) -> None:
        waits.changed.emit()

    waits.declared.append((lambda: Awaited(what)) if isinstance(what, str) else what)
    for signal in changes:
        signal.connect(tell)
    tell()
    try:
        yield
    finally:
        waits.declared.pop()
        for signal in changes:
            signal.disconnect(tell)
        tell()
