"""Waiting for a submission on behalf of a call."""

import asyncio
from dataclasses import dataclass

from covey.agents.detect.watchers import Watchers
from covey.api.tool import Call
from covey.base.signals import until
from covey.base.waits import Awaited, awaiting
from covey.features.landing.check import Checks
from covey.features.landing.check_printing import CheckPrinter, printing
from covey.features.pull_requests.opening.submission import Progress, Submission, Submissions
from covey.features.pull_requests.opening.submitter import Submitter
from covey.features.pull_requests.tools.answers import Submitted
from covey.features.worktrees.worktrees import Worktree


def _awaited(worktree: Worktree, progress: Progress) -> Awaited:
    return Awaited(f"{worktree.name}: {progress.sentence}", cards=[progress.approval] if progress.approval else [])


@dataclass
class SubmissionWaits:
    """Waits for submissions, and prints their checks' output meanwhile."""

    submissions: Submissions
    submitter: Submitter
    checks: Checks
    watchers: Watchers

    def answer(self, submission: Submission, timed_out: bool = False) -> Submitted:
        return Submitted.of(submission, self.submissions.progress.get(submission), timed_out)

    async def wait(
        self, call: Call, worktree: Worktree, submission: Submission, seconds: float | None, is_asker: bool
    ) -> Submitted:
        """Wait for the outcome. The asker is answered at a card too, and stops the submission by going away."""
        call.on_loss(
            "pr", {"action": "wait", "name": worktree.name, "resumed": is_asker, "workspace": worktree.workspace}
        )
        progress = self.submissions.progress.get(submission)
        in_time = True
        if progress:
            printer = CheckPrinter(lambda: [progress.run], call.caller.is_owner)
            # The owner has to hear of a stop, so another's answer does not take the place of the card.
            followers = int(call.caller.is_owner)
            progress.followers += followers
            try:
                async with printing(call, self.watchers, printer, self.submissions.changed, self.checks.wrote):
                    with awaiting(lambda: _awaited(worktree, progress), self.submissions.changed):
                        in_time = await until(
                            lambda: submission.outcome or (is_asker and progress.approval),
                            self.submissions.changed,
                            timeout=seconds,
                        )
            except asyncio.CancelledError:
                if is_asker:
                    await self.submitter.cancel(submission, "its command was interrupted")
                if not (submission.outcome and submission.url and not submission.outcome.is_stop):
                    raise
            finally:
                progress.followers -= followers
        if call.caller.is_owner:
            self.submissions.mark_told(submission)
        return self.answer(submission, timed_out=not in_time)
