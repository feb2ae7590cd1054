"""Who waits on whom, so that agents that wait on each other are told instead of both standing still."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from covey.base.signals import Signal


@dataclass(frozen=True, eq=False)
class Edge:
    waiter: int | None
    awaited: int
    yields: Callable[[], bool]
    """Whether this wait should be the one to give way: what it waits for has not even begun."""


def _reaches(edges: Iterable[Edge], start: int, goal: int | None) -> bool:
    edges, reached, frontier = list(edges), {start}, {start}
    while frontier := {edge.awaited for edge in edges if edge.waiter in frontier} - reached:
        reached |= frontier
    return goal in reached


class WaitGraph:
    def __init__(self, is_free: Callable[[int], bool] = lambda pane: False) -> None:
        self.changed: Signal[()] = Signal()
        self.is_free = is_free
        """Whether this pane's agent is between turns, and so is held up by no call that it has left open."""
        self._edges: set[Edge] = set()
        self._abandoned: set[Edge] = set()
        """The waits that have outlived the turn that began them."""

    @contextmanager
    def waiting(self, edge: Edge) -> Iterator[None]:
        self._edges.add(edge)
        self.changed.emit()
        try:
            yield
        finally:
            self._edges.remove(edge)
            self._abandoned.discard(edge)

    def note_ended_turns(self) -> None:
        """Remember the waits of agents that are now between turns, so that they do not hold up those agents' next."""
        self._abandoned.update(edge for edge in self._edges if edge.waiter is not None and self.is_free(edge.waiter))

    def must_give_way(self, edge: Edge) -> bool:
        """Whether this wait closes a circle, and no other wait in the circle should give way instead.

        An agent can come back to a wait that it has abandoned. So such a wait still gives way, and before any other.
        """
        if not self._is_in_turn(edge):
            return False
        others = (other for other in self._edges if self._is_in_turn(other) and self._rank(other) <= self._rank(edge))
        return _reaches(others, edge.awaited, edge.waiter)

    def _is_in_turn(self, edge: Edge) -> bool:
        return edge.waiter is not None and not self.is_free(edge.waiter)

    def _rank(self, edge: Edge) -> tuple[bool, bool]:
        """How readily a wait gives way. In a circle, those of the highest rank do."""
        return edge in self._abandoned, edge.yields()
