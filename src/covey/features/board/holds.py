"""The board's hold on the tasks that it runs. Only an attempt that still has that hold can close its task."""

import asyncio
import secrets
from dataclasses import dataclass

from covey.base.errors import WrongStateError
from covey.base.redact import redact
from covey.base.signals import background
from covey.features.board.attachments import Attachments
from covey.features.board.attempt_machine import Ended, Ending, Failed
from covey.features.board.attempts import Attempt, Attempts, FarWork
from covey.features.board.kept_diffs import KeptDiffs
from covey.features.board.options import WorkOptions
from covey.features.board.runner import Runner
from covey.features.board.steps.landing import LandingStep
from covey.features.board.steps.pull_request import PullRequestSteps
from covey.features.board.steps.queue_entries import QueueEntries
from covey.features.board.wording import describe
from covey.features.board.workplaces import why_removed
from covey.features.landing.entries import Entries
from covey.features.landing.entry import Entry
from covey.features.machines.machines import Machine
from covey.features.rooms.messages import MAX_TEXT, clipped
from covey.features.rooms.tasks import Task, Tasks
from covey.features.worktrees import naming
from covey.features.worktrees.titles import title_of
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.names import name_list
from covey.store.database import Database
from covey.workspace.workspaces import Workspaces

_OPEN_TO_FINISH = ("ready", "stuck", "review", "pull request")
"""The steps at which someone's own `finish` of the worktree ends the attempt at once. The others come to notice it."""


def new_attempt(task: Task, agent: str, options: WorkOptions, machine: Machine | None) -> Attempt:
    """Return an attempt with a hold of its own, for `Holds.begin`."""
    token = secrets.token_hex(6)
    name = f"task-{task.id}-{naming.from_task(redact(task.title[:300]))}".rstrip("-")
    title = title_of(task.title) or f"Task {task.id}"
    far = FarWork(machine.id, machine.name, f"{name}-{token[:6]}") if machine else None
    return Attempt(task.id, task.room, title, f"board {token}", agent, options, name, far=far)


@dataclass
class Holds:
    """Keeps each task and its attempts in step with one another."""

    tasks: Tasks
    attempts: Attempts
    runner: Runner
    landing: LandingStep
    pull_requests: PullRequestSteps
    entries: Entries
    queue_entries: QueueEntries
    worktrees: Worktrees
    workspaces: Workspaces
    attachments: Attachments
    kept_diffs: KeptDiffs
    database: Database

    def __post_init__(self) -> None:
        later = self.database.write_behind.listener
        self.attempts.moved.connect(later(self._settle))
        self.tasks.finished_one.connect(self._on_finished)
        self.tasks.removed.connect(later(self._on_removed))
        self.entries.ended.connect(self._on_landing)
        self.worktrees.removed.connect(self._on_worktree_removed)
        self.workspaces.removed.connect(self._on_workspace_removed)

    def resume(self) -> None:
        """Take up the attempts of an earlier host, which may have ended between a task's change and its attempt's."""
        for attempt in self.attempts:
            self.runner.start(attempt)
        for attempt in self.attempts:
            task = self.tasks.find(attempt.task)
            if attempt.stage and (task is None or task.done or task.holder_key != attempt.hold):
                self._end_stale(attempt, task)
            self.database.write_behind.listener(self._settle)(attempt)

    def begin(self, task: Task, attempts: list[Attempt]) -> None:
        """Take a task, and start some attempts at it. They share one hold."""
        earlier = len({one.hold for one in self.attempts.all_of(task.id)})
        for attempt in attempts:
            # An earlier attempt's name still leads to its saved work.
            attempt.name += f"-try{earlier + 1}" if earlier else ""
            attempt.record(describe(attempt))
        self.attempts.add_together(attempts, lambda: self.tasks.give(task, attempts[0].holder))
        for attempt in attempts:
            self.runner.start(attempt)
            self.attempts.moved.emit(attempt)

    async def release(self, task: Task) -> str:
        """Take a task off the board, if it is there. Return a sentence about what that leaves to the person."""
        names = [one.name for one in self.attempts.active(task.id) if one.worktree]
        if (task.run and not task.done) or self.attempts.active(task.id):
            await self.give_up(task, "released")
        return f"Its agent and the worktree {name_list(names)} are left as they are." if names else ""

    async def give_up(self, task: Task, ending: Ending) -> None:
        """End a task's attempts, and take it out of its run. Raise if its work has just landed after all."""
        for attempt in self.attempts.active(task.id):
            if attempt.state.step == "landing" and (commit := await self.landing.withdraw(attempt)):
                attempt.commit = commit
                self.runner.apply(attempt, Ended("landed"))
                raise WrongStateError(f"It was too late for that: the work on task {task.id} has just landed.")
        self.tasks.put_in_run([task.id], None)
        for attempt in self.attempts.active(task.id):
            self.runner.apply(attempt, Ended(ending))

    def _settle(self, attempt: Attempt) -> None:
        """Close or let go of the task of an attempt that is over."""
        if attempt.stage:
            return
        task = self.tasks.find(attempt.task)
        if task is None:
            self._forget(attempt.task)
        elif task.holder_key == attempt.hold and not task.done:
            if attempt.state.ending == "landed":
                self.tasks.finish(task, attempt.holder, clipped(attempt.state.answer or describe(attempt), MAX_TEXT))
            elif not self.attempts.active(task.id):
                self.tasks.release(task, attempt.holder)

    def _on_finished(self, task: Task) -> None:
        """End what is left of a task's attempts: the others in a race, or the one whose pull request was merged."""
        for attempt in self.attempts.active(task.id):
            self._end_stale(attempt, task)

    def _end_stale(self, attempt: Attempt, task: Task | None) -> None:
        has_lost_race = task is not None and task.holder_key == attempt.hold
        ended = self.pull_requests.merged(attempt) or Ended("cancelled" if has_lost_race else "released")
        self.runner.apply(attempt, ended)

    def _on_removed(self, numbers: list[int]) -> None:
        for number in numbers:
            for attempt in self.attempts.active(number):
                self._end_stale(attempt, None)
            self._forget(number)

    def _forget(self, task: int) -> None:
        background(asyncio.to_thread(self._delete_files, task, self.attempts.delete_ended(task)))

    def _delete_files(self, task: int, attempts: list[int]) -> None:
        self.attachments.delete_all(task)
        for attempt in attempts:
            self.kept_diffs.delete(attempt)

    def _on_landing(self, entry: Entry) -> None:
        for attempt in self.attempts:
            is_open = attempt.worktree == entry.worktree and attempt.state.step in _OPEN_TO_FINISH
            if is_open and not entry.options.dry_run and (commit := self.queue_entries.landed_commit(attempt)):
                attempt.commit = commit
                self.runner.apply(attempt, Ended("landed"))

    def _on_worktree_removed(self, worktree: Worktree) -> None:
        for attempt in self.attempts:
            if attempt.worktree == worktree.id and attempt.stage == "ready":
                self.runner.apply(attempt, Failed(why_removed(attempt), by_person=True))

    def _on_workspace_removed(self, workspace: int) -> None:
        for attempt in self.attempts:
            if attempt.options.workspace == workspace:
                self.runner.apply(attempt, Ended("released"))
