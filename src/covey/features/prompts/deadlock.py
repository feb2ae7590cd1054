"""Who waits on whom, so that agents that wait on each other are told instead of both standing still."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from covey.agents.delivery.call_receipts import CallWait
from covey.base.signals import Signal


@dataclass(frozen=True, eq=False)
class Edge:
    """One caller's wait for a pane. The waiter is None for a caller that has no pane."""

    waiter: int | None
    awaited: int
    yields: Callable[[], bool]
    """Whether this wait should be the one to give way: what it waits for has not even begun."""


def _reaches(edges: list[Edge], start: int, goal: int | None) -> bool:
    reached = {start}
    frontier = {start}
    while frontier:
        frontier = {edge.awaited for edge in edges if edge.waiter in frontier} - reached
        reached |= frontier
    return goal in reached


class WaitGraph:
    """The waits of panes for each other."""

    def __init__(self, is_free: Callable[[int], bool], changes_of: Callable[[int], Signal[()]]) -> None:
        """Start with no waits.

        `is_free` says whether a pane's agent is between turns, and so is held up by no call that it has left open.
        `changes_of` gives the signal after which that may be different.
        """
        self.changed: Signal[()] = Signal()
        self._is_free = is_free
        self._changes_of = changes_of
        self._waits: dict[Edge, CallWait] = {}

    @contextmanager
    def waiting(self, edge: Edge) -> Iterator[None]:
        waiter = edge.waiter
        if waiter is None:
            # Nobody can wait for this caller, so its wait closes no circle.
            yield
            return
        wait = self._waits[edge] = CallWait(waiter, abandoned=self._is_free(waiter))
        try:
            # A wait that outlives the turn that began it must not hold up the agent's next.
            with wait.abandoned_when(lambda: self._is_free(waiter), self._changes_of(waiter)):
                self.changed.emit()
                yield
        finally:
            del self._waits[edge]

    def must_give_way(self, edge: Edge) -> bool:
        """Return whether this wait closes a circle, and no other wait in the circle should give way instead.

        An agent can come back to a wait that it has abandoned. So such a wait still gives way, and before any other.
        """
        if not self._is_in_turn(edge):
            return False
        others = [other for other in self._waits if self._is_in_turn(other) and self._rank(other) <= self._rank(edge)]
        return _reaches(others, edge.awaited, edge.waiter)

    def _is_in_turn(self, edge: Edge) -> bool:
        return edge.waiter is not None and not self._is_free(edge.waiter)

    def _rank(self, edge: Edge) -> tuple[bool, bool]:
        """Return how readily a wait gives way. In a circle, those of the highest rank do."""
        return edge in self._waits and self._waits[edge].abandoned, edge.yields()
