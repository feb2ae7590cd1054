"""The steps that take an attempt's work to a pull request, and wait for that to be merged."""

from dataclasses import dataclass

from covey.base.signals import until
from covey.features.board.attempt_machine import Ended, Event, Failed, FilesChanged, PullOpened
from covey.features.board.attempts import Attempt, Attempts
from covey.features.board.workplaces import Workplaces
from covey.features.pull_requests.followed import FollowedPull, FollowedPulls
from covey.features.pull_requests.opening.outcomes import SUCCESSES, Outcome
from covey.features.pull_requests.opening.proposal import Proposer
from covey.features.pull_requests.opening.request import Request
from covey.features.pull_requests.opening.submission import Submission, Submissions
from covey.features.pull_requests.opening.submitter import Submitter
from covey.features.worktrees.worktrees import Worktree


@dataclass
class PullRequestSteps:
    """Opens an attempt's pull request. Its failed checks and its comments then go to the agent, as with `pr --fix`."""

    attempts: Attempts
    workplaces: Workplaces
    proposer: Proposer
    submitter: Submitter
    submissions: Submissions
    followed: FollowedPulls

    async def open(self, attempt: Attempt, worktree: Worktree) -> Event:
        submission = self.submissions.of(worktree)
        # An earlier host may have begun it.
        if submission is None or submission.is_told or submission.request.task != attempt.task:
            options = attempt.options
            request = Request(
                check=await self.workplaces.check_for(attempt, worktree),
                is_check_given=bool(options.check or options.no_check),
                fix=attempt.far is None,
                task=attempt.task,
            )
            proposal = await self.proposer.propose(worktree, request)
            if proposal.push.snapshot != attempt.state.revision:
                return FilesChanged()
            if proposal.obstacle:
                return _stopped(proposal.obstacle)
            submission = self.submitter.start(proposal, options.asker)
        outcome = await self._follow(submission)
        if outcome.verdict not in SUCCESSES:
            return _stopped(outcome)
        attempt.pull = submission.url
        return PullOpened()

    async def _follow(self, submission: Submission) -> Outcome:
        """Wait for a push to end. The board tells the person how it did, so that needs no card of its own."""
        if progress := self.submissions.progress.get(submission):
            progress.followers += 1
            try:
                await until(lambda: submission.outcome, self.submissions.changed, timeout=None)
            finally:
                progress.followers -= 1
        self.submissions.mark_told(submission)
        return submission.outcome or Outcome("failed", "The push gave no outcome.")

    def pull_of(self, attempt: Attempt) -> FollowedPull | None:
        """Return an attempt's own pull request, which the person may have opened from its worktree."""
        own = (one for one in self.followed if one.pull.url == attempt.pull or one.worktree == (attempt.worktree or 0))
        return max(own, key=lambda one: one.id, default=None)

    def unlink(self, attempt: Attempt) -> str | None:
        """Keep the pull request of an attempt that is given up from closing the task, and say that it is still open."""
        followed = self.pull_of(attempt)
        if followed is None or not followed.is_open:
            return None
        followed.task = None
        self.followed.stop_fixing(followed)
        return f"Its pull request is still open, and its merge would not close the task: {followed.pull.url}"

    async def await_merge(self, attempt: Attempt) -> Event:
        def is_over() -> bool:
            followed = self.pull_of(attempt)
            return followed is None or followed.is_settled

        await until(is_over, self.followed.changed, timeout=None)
        return self.merged(attempt) or Failed("Its pull request was closed, and not merged.", by_person=True)

    def merged(self, attempt: Attempt) -> Event | None:
        """Return the end of an attempt whose task's pull request has been merged."""
        followed = self.pull_of(attempt)
        if followed is None or followed.pull.status != "merged":
            return None
        attempt.pull = followed.pull.url
        attempt.commit = followed.pull.head
        return Ended("landed")

    async def withdraw(self, attempt: Attempt) -> None:
        worktree = self.workplaces.find(attempt)
        submission = self.submissions.of(worktree) if worktree else None
        if submission and submission.request.task == attempt.task:
            await self.submitter.cancel(submission, "its task was taken off the board")


def _stopped(outcome: Outcome) -> Event:
    if outcome.verdict == "in a turn":
        return FilesChanged()
    return Failed(outcome.sentence, by_person=outcome.verdict == "cancelled")
