"""Runs of the board. Each task says which run it belongs to, and a room can have several."""

import time
from dataclasses import dataclass, field
from typing import Literal

from covey.features.board.options import RunOptions
from covey.features.rooms.tasks import Task
from covey.store.database import Database
from covey.store.stored_records import Record, StoredRecords


@dataclass(eq=False)
class Run(Record):
    """One `task run`, which goes on for as long as it has tasks."""

    room: int
    options: RunOptions
    takes_new: bool
    """Whether the run is of the whole board, so that a task which the owner adds meanwhile joins it."""
    paused: str | None = None
    """Why nothing new is started."""
    needs_person: bool = False
    """Whether the person has yet to hear of the pause."""
    frees_tasks: bool = False
    """Whether the pause is the owner's own, during which agents may claim the run's tasks."""
    failures: list[int] = field(default_factory=list)
    """The tasks that have failed since the last one that came through."""
    retries: list[int] = field(default_factory=list)
    """The attempts that are to be tried again, as places come free."""
    started: int = 0
    """How many tasks the run has started."""
    created: float = field(default_factory=time.time)
    costs: dict[int, float] = field(default_factory=dict)
    """The known cost of each attempt, in a run with a budget."""
    uncounted: str | None = None
    """Why some of the run's cost is not known."""
    accepts_uncounted: bool = False
    raised_budget: float | None = None
    """The budget since the person has gone on past the first."""
    budget_stop: Literal["spent", "uncounted"] | None = None
    """Why the budget has paused the run."""

    @property
    def spent(self) -> float:
        return sum(self.costs.values())

    @property
    def budget_now(self) -> float | None:
        return self.raised_budget or self.options.budget


class Runs(StoredRecords[Run]):
    """The stored runs, oldest first."""

    def __init__(self, database: Database) -> None:
        super().__init__(database, "board_runs", Run)

    def in_room(self, room: int) -> list[Run]:
        return [one for one in self if one.room == room]

    def of(self, task: Task | None) -> Run | None:
        return self._all.get(task.run or 0) if task else None

    def will_start(self, task: Task) -> bool:
        """Whether a task is kept for a run to take up."""
        run = self.of(task) if task.status in ("open", "waiting") else None
        return run is not None and not run.frees_tasks

    def pause(self, run: Run, why: str, by_owner: bool = False) -> None:
        run.paused = why
        run.needs_person = not by_owner
        run.frees_tasks = by_owner
        self.save(run)

    def dismiss(self, run: Run) -> None:
        run.needs_person = False
        self.save(run)
