"""What the person can decide about an attempt that waits: to land it, to have it go on, or to begin again."""

from dataclasses import dataclass, replace

from covey.base.errors import BusyError, ChangedError, WrongStateError
from covey.base.hints import advised, use
from covey.base.signals import until
from covey.features.board.attempt_machine import Accepted, Retried
from covey.features.board.attempts import Attempt, Attempts
from covey.features.board.holds import Holds, new_attempt
from covey.features.board.options import DEFAULT_TRIES
from covey.features.board.remote.client import FarWorker
from covey.features.board.runner import Runner
from covey.features.board.steps.checking import CheckingStep
from covey.features.board.workplaces import Workplaces
from covey.features.landing.entry import Asker
from covey.features.rooms.tasks import Task, Tasks

_BRING_SECONDS = 10


@dataclass
class Decisions:
    """Checks decisions, and gives them to the attempts."""

    tasks: Tasks
    attempts: Attempts
    runner: Runner
    holds: Holds
    workplaces: Workplaces
    checking: CheckingStep
    far: FarWorker

    def check_waits(self, attempt: Attempt) -> None:
        """Raise unless an attempt waits for the person, and no other in its race is landing."""
        if attempt.stage not in ("ready", "stuck"):
            now = f"at the stage {attempt.stage}" if attempt.stage else "over"
            raise WrongStateError(f"The work on task {attempt.task} is {now}, and is neither ready nor stuck.")
        if other := next((one for one in self.attempts.active(attempt.task) if one.stage == "landing"), None):
            raise WrongStateError(f"{other.name} has been picked, and is landing.")

    async def revision_to_land(self, attempt: Attempt, seen: str | None) -> str:
        """Return the revision that `task diff` shows, or raise if the caller has seen another."""
        self.check_waits(attempt)
        revision = attempt.state.revision if attempt.stage == "ready" else None
        if revision is None:
            if attempt.far and not await until(
                lambda: attempt.is_measured, self.attempts.changed, timeout=_BRING_SECONDS
            ):
                raise BusyError(f"Its latest work has yet to come from {attempt.far.machine_name}; try again later.")
            worktree = self.workplaces.worktree(attempt)
            snapshot = await self.checking.snapshot(worktree)
            if not await self.checking.keep_diff(attempt, worktree, snapshot):
                raise WrongStateError(f"{attempt.name} has changed nothing, so there is nothing to land.")
            revision = snapshot.commit
        if seen not in (None, revision):
            raise ChangedError(f"The work on task {attempt.task} has changed since you looked, so nothing was landed.")
        return revision

    def accept(self, attempt: Attempt, revision: str, asker: Asker, by_pull_request: bool) -> None:
        """Land a revision. In a race too, whatever keeps it from landing now goes back to its agent."""
        self.check_waits(attempt)
        options = attempt.options
        tries = DEFAULT_TRIES if attempt.is_in_race else options.tries
        attempt.options = replace(options, asker=asker, tries=tries)
        attempt.by_pull_request = by_pull_request
        self.runner.apply(attempt, Accepted(revision))

    def retry(self, attempt: Attempt, text: str | None) -> None:
        self.check_waits(attempt)
        self.runner.apply(attempt, Retried(text))

    async def begin_again(self, task: Task, attempt: Attempt, agent: str) -> Attempt:
        """Give up an attempt, and return another that has been begun in its place."""
        if attempt.is_in_race or attempt.stage is None:
            raise WrongStateError(
                advised(
                    f"That attempt at task {task.id} is over, or in a race",
                    use("task run", str(task.id)),
                    " begins one",
                )
            )
        machine = self.far.machine_of(attempt) if attempt.far else None
        await self.holds.give_up(task, "cancelled")
        task_now = self.tasks.get(task.id, None)
        fresh = new_attempt(task_now, agent, attempt.options, machine)
        self.holds.begin(task_now, [fresh])
        self.tasks.put_in_run([task.id], task.run)
        return fresh
