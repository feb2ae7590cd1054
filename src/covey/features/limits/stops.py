"""The panes whose work a usage limit has cut short, and the rule for what follows the limit's end."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from covey.base.signals import Signal
from covey.store.database import Database

_FACT = "limit stops"
NextStep = Literal["wait", "prompt", "press", "leave"]


@dataclass(frozen=True)
class Stop:
    """Work in one pane that a limit has cut short."""

    pane: int
    account: str
    turn: int | None
    """The turn that failed. None stands for one that waits at its agent's dialog about the limit."""
    is_unattended: bool = False
    """Whether the work goes on after the reset whatever the setting says, as the board's does."""
    by_itself: bool = False
    """Whether the agent has said that it will go on by itself."""
    left_until: float = 0
    """How long the agent gets for that, once the reset has come."""
    is_over: bool = False
    """The limit has ended, and only its dialog is still there."""


def next_step(stop: Stop, now: float, is_wanted: bool, has_gone_on: bool) -> NextStep:
    """Return what to do about a stop whose limit has ended. With `has_gone_on`, the agent has had a turn since."""
    if has_gone_on:
        return "leave"
    if stop.is_over or (stop.by_itself and now < stop.left_until):
        return "wait"
    if not (is_wanted or stop.is_unattended):
        return "leave"
    return "press" if stop.turn is None else "prompt"


class Stops:
    """The stored stops, by pane."""

    def __init__(self, database: Database) -> None:
        self.changed: Signal[()] = Signal()
        self._database = database
        self.by_pane = {one["pane"]: Stop(**one) for one in database.fact(_FACT) or []}

    def put(self, stop: Stop) -> None:
        if self.by_pane.get(stop.pane) != stop:
            self.by_pane[stop.pane] = stop
            self._store()

    def change(self, pane: int, **fields: Any) -> None:
        if stop := self.by_pane.get(pane):
            self.put(replace(stop, **fields))

    def remove(self, pane: int) -> None:
        if self.by_pane.pop(pane, None):
            self._store()

    def _store(self) -> None:
        self._database.write_behind.add(
            lambda: self._database.set_fact(_FACT, [asdict(one) for one in self.by_pane.values()])
        )
        self.changed.emit()
