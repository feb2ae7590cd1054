"""Runs of the board. A room has its latest one, and each task says which run it belongs to."""

import time
from dataclasses import dataclass, field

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
    """Whether the run has paused by itself, and the person has yet to hear of that."""
    failures: list[int] = field(default_factory=list)
    """The tasks that have failed since the last one that came through."""
    started: int = 0
    """How many tasks the run has started."""
    created: float = field(default_factory=time.time)


class Runs(StoredRecords[Run]):
    """The stored runs."""

    def __init__(self, database: Database) -> None:
        super().__init__(database, "board_runs", Run)

    def of(self, room: int) -> Run | None:
        return next((one for one in self if one.room == room), None)

    def will_start(self, task: Task) -> bool:
        """Whether a run is going to take up a task, unless it is paused first."""
        run = self.of(task.room) if task.run and task.status in ("open", "waiting") else None
        return run is not None and run.id == task.run and not run.paused

    def pause(self, run: Run, why: str, needs_person: bool = False) -> None:
        run.paused = why
        run.needs_person = needs_person
        self.save(run)

    def dismiss(self, run: Run) -> None:
        run.needs_person = False
        self.save(run)
