"""The step that lands an attempt's work through the landing queue."""

from dataclasses import dataclass

from covey.base.errors import WrongStateError
from covey.features.board.attempt_machine import Ended, Event, Failed, FilesChanged, Refused
from covey.features.board.attempts import Attempt
from covey.features.board.steps.checking import CheckingStep
from covey.features.board.steps.pull_request import PullRequestSteps
from covey.features.board.steps.queue_entries import QueueEntries
from covey.features.board.workplaces import Workplaces
from covey.features.landing.admission import Admission
from covey.features.landing.entries import Entries
from covey.features.landing.entry import Entry
from covey.features.landing.preparer import Preparer
from covey.features.landing.queue import LandingQueue
from covey.features.worktrees.worktrees import Worktree


@dataclass
class LandingStep:
    """Lands exactly the revision that was checked, or that the person has accepted."""

    workplaces: Workplaces
    queue_entries: QueueEntries
    checking: CheckingStep
    pull_requests: PullRequestSteps
    entries: Entries
    preparer: Preparer
    admission: Admission
    queue: LandingQueue

    async def land(self, attempt: Attempt) -> Event:
        entry = self.entries.of(attempt.worktree or 0)
        # An earlier host may have put it in the queue, and someone's own `finish` may have.
        if entry is None or entry.target != attempt.options.base or (entry.ended and entry.group != attempt.key):
            worktree = self.workplaces.worktree(attempt)
            if attempt.needs_pull_request:
                return await self.pull_requests.open(attempt, worktree)
            if (entry := await self._enter(attempt, worktree)) is None:
                return FilesChanged()
        outcome = await self.queue_entries.follow(attempt, entry)
        if outcome.verdict in ("merged", "nothing"):
            attempt.commit = outcome.commit
            return Ended("landed")
        if outcome.verdict == "in a turn" or (
            outcome.verdict == "cancelled" and self.entries.of(entry.worktree) is not entry
        ):
            return FilesChanged()
        if outcome.verdict in ("failed", "cancelled"):
            return Failed(outcome.said, by_person=outcome.verdict == "cancelled")
        return Refused(await self.queue_entries.problem(attempt, self.workplaces.worktree(attempt), entry, outcome))

    async def _enter(self, attempt: Attempt, worktree: Worktree) -> Entry | None:
        request = await self.queue_entries.request(attempt, worktree, only_checks=False)
        preview = await self.preparer.preview(request, approved=True)
        if preview.snapshot.commit != attempt.state.revision:
            return None
        if not await self.checking.keep_diff(attempt, worktree, preview.snapshot):
            raise WrongStateError(f"{worktree.name} has nothing to land.")
        return (await self.admission.admit([request], {request: preview}, is_lead=False))[0]

    async def withdraw(self, attempt: Attempt) -> str | None:
        """Take an attempt's work out of the queue. Return the commit, if it has landed all the same."""
        await self.pull_requests.withdraw(attempt)
        entry = self.entries.of(attempt.worktree or 0)
        if entry is None or not entry.group.startswith(attempt.hold):
            return None
        await self.queue.cancel([entry], "its task was taken off the board")
        return self.queue_entries.landed_commit(attempt)
