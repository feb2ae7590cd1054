"""Starting a run's tasks as they become ready, and pausing a run that keeps failing."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from covey.api.lifecycle import HostLifecycle
from covey.base.errors import StorageError
from covey.base.retry import RETRY_SECONDS
from covey.base.signals import Throttle
from covey.features.board.attempt_machine import OptionsChanged, Retried
from covey.features.board.attempts import Attempt, Attempts
from covey.features.board.holds import Holds, new_attempt
from covey.features.board.options import RunOptions
from covey.features.board.runner import Runner
from covey.features.board.runs import Run, Runs
from covey.features.machines.machines import Machines
from covey.features.rooms.rooms import Room, Rooms
from covey.features.rooms.tasks import Task, Tasks
from covey.git.names import name_list
from covey.keeper.link import KeeperLink

MAX_FAILURES = 3
T = TypeVar("T")
log = logging.getLogger(__name__)


def _least_used(choices: Sequence[T], in_use: Counter[T], turn: int) -> T:
    """Return the choice that is in use least. Equal ones take turns."""
    start = turn % len(choices)
    return min([*choices[start:], *choices[:start]], key=lambda choice: in_use[choice])


@dataclass
class Scheduler:
    """Keeps each run as busy as its options allow."""

    runs: Runs
    tasks: Tasks
    attempts: Attempts
    holds: Holds
    runner: Runner
    machines: Machines
    rooms: Rooms
    lifecycle: HostLifecycle
    keeper: KeeperLink

    def __post_init__(self) -> None:
        self._filling = Throttle(self._fill)
        self.attempts.moved.connect(self._count_failure)
        self.rooms.deleting.connect(self._forget)
        for signal in self.attempts.moved, self.tasks.changed, self.runs.changed, self.machines.changed:
            signal.connect(self._fill_soon)

    def resume(self) -> None:
        for run in self.runs:
            if self.keeper.fresh and self.is_going(run):
                self.runs.pause(run, "Covey was stopped.", needs_person=True)
        self._fill_soon()

    def begin(self, room: Room, options: RunOptions, tasks: list[Task], takes_new: bool) -> Run:
        """Start a run of some tasks. The attempts that they have already go on under its options."""
        run = Run(room.id, options, takes_new)
        earlier = self.runs.of(room.id)
        kept = []
        if earlier and self.is_going(earlier):
            run.takes_new |= earlier.takes_new
            kept = [task for task in self.tasks.of_run(room.id, earlier.id) if task.done]
        self.runs.add(run)
        if earlier:
            self.tasks.put_in_run([task.id for task in self.tasks.of_run(room.id, earlier.id)], None)
            self.runs.remove(earlier)
        self.tasks.put_in_run([task.id for task in (*kept, *tasks)], run.id)
        for attempt in [one for task in tasks for one in self.attempts.active(task.id)]:
            if (work := options.work_for(attempt.options)) != attempt.options:
                attempt.options = work
                self.attempts.save(attempt)
                self.runner.apply(attempt, OptionsChanged())
        return run

    def go_on(self, run: Run) -> None:
        """End a run's pause. A task whose agent's turn was cut short, as by what paused the run, is tried again."""
        run.paused = None
        run.failures = []
        self.runs.dismiss(run)
        for attempt in self._attempts_of(run):
            if attempt.state.cause == "turn":
                self.runner.apply(attempt, Retried())

    def is_going(self, run: Run) -> bool:
        """Whether a run has work under way or waiting to land, or a task that it could start."""
        is_under_way = any(one.stage != "stuck" for one in self._attempts_of(run))
        return not run.paused and (is_under_way or bool(self.tasks.open(run.room, 1, run.id)))

    def is_at_rest(self, run: Run) -> bool:
        """Whether nothing more will happen in a run until the person, or a forge, does something."""
        for attempt in self.attempts.in_room(run.room):
            if not attempt.is_in_race and (attempt.is_busy or attempt.state.step == "ending"):
                return False
        return not self._due(run)

    def is_full(self, run: Run) -> bool:
        """Whether a run starts nothing new, because as much work as it allows waits to land or is on its way there."""
        unstuck = [one for one in self._attempts_of(run) if one.stage != "stuck"]
        if run.options.work.land == "merge":
            unstuck = [one for one in unstuck if not one.is_busy]
        return len(unstuck) >= run.options.max_waiting

    def _attempts_of(self, run: Run) -> list[Attempt]:
        return [one for one in self.attempts.in_room(run.room) if one.stage and not one.is_in_race]

    def _due(self, run: Run) -> list[Task]:
        """Return the next task, if the run may start one now."""
        busy = sum(one.is_busy for one in self._attempts_of(run))
        if run.paused or busy >= run.options.parallel or self.is_full(run) or self.lifecycle.is_stopping:
            return []
        return self.tasks.open(run.room, 1, run.id)

    def _fill_soon(self, *cause: object) -> None:
        if self.runs:
            self._filling.ask(0)

    def _fill(self) -> None:
        try:
            for run in self.runs:
                while (due := self._due(run)) and (places := self._places(run)):
                    self._start(run, due[0], places)
        except StorageError as error:
            log.info("The board starts its next task once there is room. %s", error)
            self._filling.cancel()
            self._filling.ask(RETRY_SECONDS)

    def _places(self, run: Run) -> list[str | None]:
        """Return the machines of a run that can be reached now."""
        known = {name: self.machines.find(name) for name in run.options.machines if name}
        if None not in run.options.machines and not any(known.values()):
            self.runs.pause(run, f"The run's machines have been removed: {name_list(known)}.", needs_person=True)
        linked = {name for name, machine in known.items() if machine and machine.state == "connected"}
        return [name for name in run.options.machines if name is None or name in linked]

    def _start(self, run: Run, task: Task, places: list[str | None]) -> None:
        busy = [one for one in self._attempts_of(run) if one.is_busy]
        agent = task.agent or _least_used(run.options.agents, Counter(one.agent for one in busy), run.started)
        place = _least_used(places, Counter(one.far.machine_name if one.far else None for one in busy), run.started)
        machine = self.machines.named(place) if place else None
        self.holds.begin(task, [new_attempt(task, agent, run.options.work, machine)])
        run.started += 1
        self.runs.save(run)

    def _count_failure(self, attempt: Attempt) -> None:
        run = self.runs.of(attempt.room)
        if run is None or attempt.is_in_race:
            return
        state = attempt.state
        if run.failures and (state.step in ("ready", "pull request") or state.ending == "landed"):
            run.failures = []
            self.runs.save(run)
        elif state.is_failure and attempt.task not in run.failures:
            run.failures.append(attempt.task)
            self.runs.save(run)
            if len(run.failures) >= MAX_FAILURES and not run.paused and self.tasks.has_unbegun(run.room, run.id):
                tasks = name_list(list(map(str, run.failures)))
                self.runs.pause(run, f"{len(run.failures)} tasks in a row are stuck: {tasks}.", needs_person=True)

    def _forget(self, room: Room) -> None:
        if run := self.runs.of(room.id):
            self.runs.remove(run)
