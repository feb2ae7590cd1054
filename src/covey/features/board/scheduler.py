"""Starting a run's tasks as they become ready, and pausing a run that keeps failing."""

import logging
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from covey.agents.delivery.accounts import AccountLimits
from covey.api.lifecycle import HostLifecycle
from covey.base.errors import StorageError
from covey.base.retry import RETRY_SECONDS
from covey.base.signals import Throttle
from covey.features.board.attempt_machine import OptionsChanged, Retried
from covey.features.board.attempts import Attempt, Attempts
from covey.features.board.budgets import Budgets
from covey.features.board.handoffs import not_limited
from covey.features.board.holds import Holds, new_attempt
from covey.features.board.options import RunOptions
from covey.features.board.runner import Runner
from covey.features.board.runs import Run, Runs
from covey.features.machines.machines import Machines
from covey.features.rooms.rooms import Room, Rooms
from covey.features.rooms.tasks import Task, Tasks
from covey.git.names import name_list
from covey.keeper.link import KeeperLink
from covey.workspace.workspaces import Workspaces

MAX_FAILURES = 3
T = TypeVar("T")
log = logging.getLogger(__name__)


def _least_used(choices: Sequence[T], in_use: Counter[T], turn: int) -> T:
    """Return the choice that is in use least. Equal ones take turns."""
    start = turn % len(choices)
    return min([*choices[start:], *choices[:start]], key=lambda choice: in_use[choice])


@dataclass
class Scheduler:
    """Keeps each run as busy as its options allow. All of a room's work counts towards each run's limits."""

    runs: Runs
    tasks: Tasks
    attempts: Attempts
    holds: Holds
    runner: Runner
    machines: Machines
    rooms: Rooms
    workspaces: Workspaces
    lifecycle: HostLifecycle
    keeper: KeeperLink
    budgets: Budgets
    limits: AccountLimits

    def __post_init__(self) -> None:
        self._filling = Throttle(self._fill)
        self.attempts.moved.connect(self._count_failure)
        self.rooms.deleting.connect(self._forget_room)
        self.workspaces.removed.connect(self._forget_workspace)
        for signal in self.attempts.moved, self.tasks.changed, self.runs.changed, self.machines.changed:
            signal.connect(self._fill_soon)

    def resume(self) -> None:
        self.budgets.resume()
        for run in self.runs:
            if self.keeper.fresh and self.is_going(run):
                self.runs.pause(run, "Covey was stopped.")
        self._fill_soon()

    def begin(
        self, room: Room, options: RunOptions, tasks: list[Task], takes_new: bool, given: Collection[str]
    ) -> None:
        """Start a run of some tasks. Those that are under way take on only the options that are named in `given`."""
        earlier = self.runs.in_room(room.id)
        is_afresh = not any(map(self.is_going, earlier))
        begun = [one for task in tasks for one in self.attempts.active(task.id)]
        # To name a task that is stuck is to want it tried again.
        run = Run(
            room.id, options, takes_new, retries=[one.id for one in begun if one.stage == "stuck" and not takes_new]
        )

        def take_tasks() -> None:
            if is_afresh:
                self.tasks.put_in_run([task.id for task in self.tasks.in_runs(room.id) if task.done], None)
            self.tasks.put_in_run([task.id for task in tasks], run.id)

        self.runs.add_together([run], take_tasks)
        in_use = {task.run for task in self.tasks.in_runs(room.id)}
        for old in earlier:
            if old.id not in in_use:
                self.runs.remove(old)
            elif takes_new:
                old.takes_new = False
                old.paused = None
                self.runs.save(old)
        for attempt in begun:
            names = {*given, "base"} if attempt.worktree is None else given
            changes = {name: getattr(options.work, name) for name in names}
            if (work := replace(attempt.options, **changes)) != attempt.options:
                attempt.options = replace(work, asker=options.work.asker)
                self.attempts.save(attempt)
                self.runner.apply(attempt, OptionsChanged())

    def go_on(self, run: Run, budget: float | None = None) -> None:
        """End a run's pause. A task whose agent's turn was cut short, as by what paused the run, is tried again."""
        cut_short = [one for one in self._attempts_in(run.room) if one.state.cause == "turn"]
        run.retries = [one.id for one in cut_short if self.runs.of(self.tasks.find(one.task)) is run]
        run.paused = None
        run.frees_tasks = False
        self.budgets.go_on(run, budget)
        run.failures = []
        self.runs.dismiss(run)

    def is_going(self, run: Run) -> bool:
        """Whether a run's room has work under way or waiting to land, or the run has a task that it could start."""
        is_under_way = any(one.stage != "stuck" for one in self._attempts_in(run.room))
        return not run.paused and (is_under_way or bool(run.retries or self.tasks.open(run.room, 1, run.id)))

    def is_at_rest(self, room: int) -> bool:
        """Whether nothing more will happen on a board until the person, or a forge, does something."""
        if any(self.attempts.is_at_work(one) for one in self.attempts.in_room(room) if not one.is_in_race):
            return False
        return not any(self._has_place(run) and (run.retries or self._next(run)) for run in self.runs.in_room(room))

    def is_full(self, run: Run) -> bool:
        """Whether a run has tasks that it does not start, because as much work as it allows waits for the person."""
        return self._is_capped(run) and bool(self.tasks.open(run.room, 1, run.id))

    def waits_for_links(self, run: Run) -> bool:
        """Whether a run would start a task, but none of its machines can be reached."""
        machines = [self.machines.find(name) if name else None for name in run.options.machines]
        return all(one and one.state == "down" for one in machines) and self._has_place(run) and bool(self._next(run))

    def _is_capped(self, run: Run) -> bool:
        """Work that lands by itself does not count on its way there. Stuck work has a cap of its own."""
        attempts = self._attempts_in(run.room)
        stuck = sum(one.stage == "stuck" for one in attempts)
        passing = sum(one.is_busy for one in attempts) if run.options.work.land == "merge" else 0
        return max(stuck, len(attempts) - stuck - passing) >= run.options.max_waiting

    def _attempts_in(self, room: int) -> list[Attempt]:
        return [one for one in self.attempts.in_room(room) if one.stage and not one.is_in_race]

    def _busy(self, run: Run) -> list[Attempt]:
        """Return the attempts that take up a run's places, whichever of the room's runs began them."""
        return [one for one in self._attempts_in(run.room) if one.is_busy]

    def _has_place(self, run: Run) -> bool:
        return len(self._busy(run)) < run.options.parallel and not (run.paused or self.lifecycle.is_stopping)

    def _next(self, run: Run) -> list[Task]:
        return [] if self._is_capped(run) else self.tasks.open(run.room, 1, run.id)

    def _fill_soon(self, *cause: object) -> None:
        if self.runs:
            self._filling.ask(0)

    def _fill(self) -> None:
        try:
            # The person's latest wish comes first.
            for run in reversed(list(self.runs)):
                if run.options.budget is not None and not self._can_afford(run):
                    continue
                while run.retries and self._has_place(run):
                    self._retry(run, run.retries.pop(0))
                while self._has_place(run) and (due := self._next(run)) and (places := self._places(run)):
                    self._start(run, due[0], places)
        except StorageError as error:
            log.info("The board starts its next task once there is room. %s", error)
            self._filling.cancel()
            self._filling.ask(RETRY_SECONDS)

    def _can_afford(self, run: Run) -> bool:
        would_start = self._has_place(run) and bool(run.retries or self._next(run))
        return would_start and not self.budgets.is_counting(run) and not self.budgets.pause_if_spent(run)

    def _retry(self, run: Run, number: int) -> None:
        self.runs.save(run)
        for attempt in self._attempts_in(run.room):
            if attempt.id == number and attempt.stage == "stuck":
                self.runner.apply(attempt, Retried())

    def _places(self, run: Run) -> list[str | None]:
        """Return the machines of a run that can be reached now."""
        known = {name: self.machines.find(name) for name in run.options.machines if name}
        if None not in run.options.machines and not any(known.values()):
            self.runs.pause(run, f"The run's machines have been removed: {name_list(known)}.")
        linked = {name for name, machine in known.items() if machine and machine.state == "connected"}
        return [name for name in run.options.machines if name is None or name in linked]

    def _start(self, run: Run, task: Task, places: list[str | None]) -> None:
        busy = self._busy(run)
        place = _least_used(places, Counter(one.far.machine_name if one.far else None for one in busy), run.started)
        agents = self._agents_here(run) if place is None else run.options.agents
        agent = task.agent or _least_used(agents, Counter(one.agent for one in busy), run.started)
        machine = self.machines.named(place) if place else None
        self.holds.begin(task, [new_attempt(task, agent, run.options.work, machine)])
        run.started += 1
        self.runs.save(run)

    def _agents_here(self, run: Run) -> Sequence[str]:
        """Return the agents that a task may start with. If all are at a limit, its prompt waits for the reset."""
        usual = run.options.agents
        return not_limited(usual, self.limits) or not_limited(run.options.work.handoff, self.limits)[:1] or usual

    def _count_failure(self, attempt: Attempt) -> None:
        if (run := self.runs.of(self.tasks.find(attempt.task))) is None:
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
                self.runs.pause(run, f"{len(run.failures)} tasks in a row are stuck: {tasks}.")

    def _forget_room(self, room: Room) -> None:
        for run in self.runs.in_room(room.id):
            self.runs.remove(run)

    def _forget_workspace(self, workspace: int) -> None:
        for run in self.runs:
            if run.options.work.workspace == workspace:
                self.tasks.put_in_run([task.id for task in self.tasks.in_runs(run.room) if task.run == run.id], None)
                self.runs.remove(run)
