"""Running each submission from its proposal to its end, in this host or the next."""

import asyncio
from dataclasses import dataclass, field

from covey.base.errors import BusyError, CoveyError
from covey.base.hints import advised, use
from covey.base.signals import background
from covey.features.landing.entries import Entries
from covey.features.landing.entry import Asker
from covey.features.landing.lanes import unexpected
from covey.features.pull_requests.opening import outcomes
from covey.features.pull_requests.opening.committer import Committer
from covey.features.pull_requests.opening.outcomes import Outcome
from covey.features.pull_requests.opening.proposal import Proposal
from covey.features.pull_requests.opening.publisher import Publisher
from covey.features.pull_requests.opening.submission import Submission, Submissions
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git import interruptible

_REMEMBERED_COMMITS = 10


@dataclass
class Submitter:
    """Runs a task for each submission that has not ended. A worktree has one at a time."""

    worktrees: Worktrees
    submissions: Submissions
    committer: Committer
    publisher: Publisher
    landings: Entries
    _tasks: dict[Submission, asyncio.Task[None]] = field(default_factory=dict)
    _reasons: dict[Submission, str] = field(default_factory=dict)
    """Why each submission that is being cancelled is."""

    def __post_init__(self) -> None:
        self.worktrees.removed.connect(lambda worktree: background(self._forget(worktree)))

    def resume(self) -> None:
        for submission in self.submissions.progress:
            self._tasks[submission] = background(self._run(submission, is_resumed=True))

    def check_free(self, worktree: Worktree) -> None:
        name = worktree.name
        self.submissions.check_free(worktree)
        if (entry := self.landings.of(worktree.id)) and not entry.ended:
            raise BusyError(
                advised(f"{name} is in the landing queue", use("finish", name, cancel=True), " takes it out")
            )

    def start(self, proposal: Proposal, asker: Asker, is_fix: bool = False) -> Submission:
        worktree = self.worktrees.current(proposal.worktree)
        self.check_free(worktree)
        earlier = self.submissions.of(worktree)
        submission = Submission(worktree.id, worktree.name, asker, proposal.request, proposal.push, None, is_fix=is_fix)
        if proposal.existing:
            submission.number = proposal.existing.number
            submission.url = proposal.existing.url
        if earlier:
            submission.made = earlier.made[-_REMEMBERED_COMMITS:]
        self.submissions.begin(submission, earlier)
        self._tasks[submission] = background(self._run(submission, is_resumed=False))
        return submission

    async def cancel(self, submission: Submission, why: str) -> None:
        """Stop a submission, and wait until it has ended. One that has been pushed still gets its pull request."""
        if task := self._tasks.get(submission):
            if submission not in self._reasons:
                self._reasons[submission] = why
                # Later, so that a task which has yet to begin does, and records its end.
                asyncio.get_running_loop().call_soon(task.cancel)
            await interruptible.despite_cancel(asyncio.wait([task]))

    async def _forget(self, worktree: Worktree) -> None:
        if submission := self.submissions.of(worktree):
            await self.cancel(submission, "its worktree was removed")
            self.submissions.remove(submission)

    async def _run(self, submission: Submission, is_resumed: bool) -> None:
        try:
            outcome = await self._submit(submission, is_resumed)
        except asyncio.CancelledError:
            if submission not in self._reasons:
                raise
            was_pushing = self.submissions.progress[submission].stage in ("pushing", "opening")
            outcome = outcomes.cancelled(submission.name, self._reasons[submission], was_pushing)
        except CoveyError as error:
            outcome = outcomes.failed(error)
        except Exception as error:
            outcome = outcomes.failed(unexpected(error))
        finally:
            del self._tasks[submission]
            self._reasons.pop(submission, None)
        self.submissions.end(submission, outcome)

    async def _submit(self, submission: Submission, is_resumed: bool) -> Outcome:
        worktree = self.worktrees.with_id(submission.worktree, submission.name)
        if submission.work is None:
            prepared = await self.committer.prepare(submission, worktree)
            if isinstance(prepared, Outcome):
                return prepared
            submission.work = prepared
            if prepared.commit != prepared.head:
                submission.made.append(prepared.commit)
            await self.submissions.save_durably(submission)
        return await self.publisher.publish(submission, self.worktrees.current(worktree), submission.work, is_resumed)
