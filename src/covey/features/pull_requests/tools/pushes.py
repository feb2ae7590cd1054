"""`pr wait` and `pr cancel`: the subcommands about a push that is under way."""

from typing import Annotated

from covey.api.arguments import not_over_mcp
from covey.api.results import Done
from covey.api.tool import Call, Plan
from covey.base.errors import NotFoundError, WrongStateError
from covey.base.hints import advised, use
from covey.features.pull_requests.opening.submission import Submissions
from covey.features.pull_requests.opening.submitter import Submitter
from covey.features.pull_requests.tools.answers import Submitted
from covey.features.pull_requests.tools.base import OnePullArgs, PullTool
from covey.features.pull_requests.tools.waiting import SubmissionWaits


class WaitForPushArgs(OnePullArgs):
    resumed: Annotated[bool, not_over_mcp("Ctrl+C cancels, as it does for `pr NAME` itself")] = False


class WaitForPush(PullTool[WaitForPushArgs, Submitted]):
    action = "wait"
    summary = "Wait for a worktree's push to end, and say how it did."
    examples = ("pr wait cart",)

    submissions: Submissions
    waits: SubmissionWaits

    async def plan(self, call: Call, args: WaitForPushArgs) -> Plan[Submitted]:
        worktree = await self.worktree(call, args)
        submission = self.submissions.of(worktree)
        if submission is None:
            raise NotFoundError(
                advised(f"Covey has not pushed {worktree.name}", use("pr", worktree.name), " does that")
            )
        is_asker = args.resumed and submission.asker.key == call.caller.key

        async def act() -> Submitted:
            seconds = None if call.caller.is_owner else call.time_left(args)
            return await self.waits.wait(call, worktree, submission, seconds, is_asker)

        return Plan(f"wait for the push of {worktree.name}", act, risk=self.looking(call, worktree))


class CancelPush(PullTool[OnePullArgs, Done]):
    action = "cancel"
    summary = "Stop a worktree's push, or dismiss what it or its pull request needs you for."
    over_mcp = False
    examples = ("pr cancel cart",)

    submissions: Submissions
    submitter: Submitter

    async def plan(self, call: Call, args: OnePullArgs) -> Plan[Done]:
        worktree = await self.worktree(call, args)
        submission = self.submissions.of(worktree)
        followed = self.followed.of(worktree)
        is_running = submission is not None and submission.outcome is None
        if not (is_running or (submission and submission.needs_person) or (followed and followed.needs_you)):
            raise WrongStateError(f"{worktree.name} is not being pushed, and does not need you.")

        async def act() -> Done:
            if submission:
                await self.submitter.cancel(submission, f"{call.caller.name} cancelled it")
                self.submissions.mark_told(submission)
                if is_running and submission.outcome:
                    return Done(done=submission.outcome.sentence)
            if followed:
                self.followed.dismiss(followed)
            return Done(done=f"Dismissed what {worktree.name} needed you for.")

        sentence = f"stop the push of {worktree.name}" if is_running else f"dismiss the notice about {worktree.name}"
        return Plan(sentence, act)
