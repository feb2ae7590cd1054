"""The step that checks an attempt's work, as it would be once merged with the base."""

import asyncio
from dataclasses import dataclass

from covey.features.board.attempt_machine import Checked, Ended, Event, Failed, NothingChanged, Problem
from covey.features.board.attempts import Attempt, Attempts
from covey.features.board.forge_base import ForgeBase
from covey.features.board.kept_diffs import KeptDiffs
from covey.features.board.steps.queue_entries import PLACE, QueueEntries
from covey.features.board.workplaces import Workplaces
from covey.features.landing.admission import Admission
from covey.features.landing.preparer import Preparer
from covey.features.landing.queue import LandingQueue
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git import interruptible
from covey.git.program import off_loop
from covey.git.snapshots.snapshots import Snapshot, Snapshots
from covey.workspace.workspaces import Workspaces


@dataclass
class CheckingStep:
    """Has the landing queue rehearse an attempt's landing."""

    attempts: Attempts
    workplaces: Workplaces
    queue_entries: QueueEntries
    preparer: Preparer
    admission: Admission
    queue: LandingQueue
    kept_diffs: KeptDiffs
    forge_base: ForgeBase
    workspaces: Workspaces
    worktrees: Worktrees
    snapshots: Snapshots

    async def check(self, attempt: Attempt) -> Event:
        while True:
            if event := await self._check_at_rest(attempt, self.workplaces.worktree(attempt)):
                return event

    async def _check_at_rest(self, attempt: Attempt, worktree: Worktree) -> Event | None:
        """Return None if an agent has begun another turn meanwhile."""
        if unfinished := await self.workplaces.worker(attempt).bring_work(attempt, worktree):
            prompt = f"The {unfinished} in {PLACE} is not finished. Finish it, run the tests and commit. Do not push."
            problem = Problem(f"Its agent has left a {unfinished} unfinished.", prompt)
            return Checked((await self.snapshot(worktree)).commit, problem)
        if attempt.is_from_forge:
            await self.forge_base.fetch(self.workspaces[worktree.workspace], attempt.options.base)
        request = await self.queue_entries.request(attempt, worktree, only_checks=True)
        preview = await self.preparer.preview(request, approved=True)
        revision = preview.snapshot.commit
        if not await self.keep_diff(attempt, worktree, preview.snapshot) or preview.brings_nothing:
            return self._without_changes(attempt, preview.brings_nothing)
        if revision == attempt.state.passed:
            return Checked(revision)
        (entry,) = await self.admission.admit([request], {request: preview}, is_lead=False)
        # It keeps a snapshot on the disk.
        del preview
        try:
            outcome = await self.queue_entries.follow(attempt, entry)
        except asyncio.CancelledError:
            await self.queue.cancel([entry], "its attempt has moved on")
            raise
        if outcome.verdict == "in a turn":
            return None
        if outcome.verdict in ("ready", "nothing"):
            return Checked(revision)
        if outcome.verdict == "failed":
            return Failed(outcome.said)
        return Checked(revision, await self.queue_entries.problem(attempt, worktree, entry, outcome))

    def _without_changes(self, attempt: Attempt, brings_nothing: bool) -> Event:
        commit = self.queue_entries.landed_commit(attempt)
        if commit and brings_nothing:
            attempt.commit = commit
            return Ended("landed")
        return NothingChanged()

    async def snapshot(self, worktree: Worktree) -> Snapshot:
        return await off_loop(self.snapshots.take, await self.worktrees.existing(worktree), worktree.included)

    async def keep_diff(self, attempt: Attempt, worktree: Worktree, snapshot: Snapshot) -> bool:
        """Keep an attempt's diff, and return whether it has any. An empty one does not replace what was kept."""
        if attempt.changes and attempt.changes.revision == snapshot.commit:
            return True

        async def keep() -> bool:
            fork = await off_loop(worktree.fork, snapshot.git, snapshot.status.head)
            if changes := await off_loop(self.kept_diffs.keep, attempt.id, snapshot, fork):
                attempt.changes = changes
                self.attempts.save(attempt)
            return changes is not None

        return await interruptible.completed(keep())
