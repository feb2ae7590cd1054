"""Taking each open pull request through the steps that the rules give for it."""

import asyncio
import time
from dataclasses import dataclass, field

from covey.base.errors import CoveyError, ForgeUnreachableError, LimitError, TimedOutError
from covey.base.signals import background, until
from covey.features.landing.lanes import unexpected
from covey.features.pull_requests.fixing.errands import Errands
from covey.features.pull_requests.fixing.pusher import FixPusher
from covey.features.pull_requests.fixing.rules import HandOver, NeedPerson, Step, Wait, next_step
from covey.features.pull_requests.followed import Fixing, FollowedPull, FollowedPulls, failure_of, overall
from covey.features.pull_requests.opening.submission import Submissions
from covey.features.pull_requests.opening.submitter import Submitter
from covey.features.review.notes import NoteStore

RETRY_SECONDS = 60
MAX_RETRIES = 10
_PASSING_ERRORS = (ForgeUnreachableError, TimedOutError, LimitError)


@dataclass
class Fixer:
    """Runs a task for each open pull request that has a worktree."""

    followed: FollowedPulls
    errands: Errands
    pusher: FixPusher
    notes: NoteStore
    submissions: Submissions
    submitter: Submitter
    _tasks: dict[FollowedPull, tuple[Fixing | None, asyncio.Task[None]]] = field(default_factory=dict)
    """Each task, with the request for fixes that it began under. It is replaced when that is."""

    def resume(self) -> None:
        self.followed.changed.connect(self._update_tasks)
        self._update_tasks()

    def _update_tasks(self) -> None:
        wanted = [one for one in self.followed if one.is_open and one.worktree]
        for followed, (fixing, task) in list(self._tasks.items()):
            if followed not in wanted or followed.fixing is not fixing:
                del self._tasks[followed]
                task.cancel()
                if fixing and not (followed.fixing and followed in wanted):
                    background(self._call_off(fixing))
        for followed in wanted:
            if followed not in self._tasks:
                self._tasks[followed] = followed.fixing, background(self._run(followed, followed.fixing))

    async def _call_off(self, fixing: Fixing) -> None:
        """Take back what has not yet happened of an errand that is no longer wanted."""
        why = "its pull request is no longer being fixed"
        if errand := fixing.errand:
            self.errands.withdraw(errand, why)
            for submission in self.submissions:
                if submission.id == errand.submission:
                    await self.submitter.cancel(submission, why)

    async def _run(self, followed: FollowedPull, fixing: Fixing | None) -> None:
        retries = 0
        while True:
            errand = fixing.errand if fixing else None
            is_for_checks = errand.kind == "checks" if errand else overall(followed.pull) == "failed"
            try:
                await self._take_step(followed, fixing)
                retries = 0
            except _PASSING_ERRORS as error:
                retries += 1
                if retries > MAX_RETRIES:
                    self._need_person(followed, NeedPerson(error.sentence, stops_fixing=True), is_for_checks)
                await asyncio.sleep(RETRY_SECONDS)
            except Exception as error:
                said = error if isinstance(error, CoveyError) else unexpected(error)
                self._need_person(followed, NeedPerson(str(said), stops_fixing=True), is_for_checks)

    async def _take_step(self, followed: FollowedPull, fixing: Fixing | None) -> None:
        if fixing and fixing.errand:
            await self.pusher.complete(followed, fixing, fixing.errand)
            return
        match step := self._step(followed):
            case NeedPerson():
                self._need_person(followed, step, overall(followed.pull) == "failed")
            case HandOver(kind) if fixing:
                await self.errands.give(followed, fixing, kind)
            case Wait(moment):
                changes = [self.followed.changed, *([self.notes.changed, *self.errands.rest_changes] if fixing else [])]
                seconds = None if moment is None else max(0.0, moment - time.time())
                await until(lambda: self._step(followed) != step, *changes, timeout=seconds)

    def _step(self, followed: FollowedPull) -> Step:
        if followed not in self.followed or followed.worktree is None:
            return Wait()
        worktree = self.followed.worktree_of(followed)
        has_comments = followed.fixing is not None and bool(self.errands.unsent_comments(worktree))
        step = next_step(followed, has_comments, time.time())
        return Wait() if isinstance(step, HandOver) and not self.errands.is_at_rest(worktree) else step

    def _need_person(self, followed: FollowedPull, step: NeedPerson, is_for_checks: bool) -> None:
        if followed.fixing and step.stops_fixing:
            followed.fixing.has_stopped = True
            followed.fixing.errand = None
        followed.handled_failure = failure_of(followed.pull)
        followed.is_need_for_checks = is_for_checks
        followed.needs_you = step.sentence if followed.is_open else None
        self.followed.save(followed)
