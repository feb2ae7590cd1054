"""The second half of a submission: pushing, and opening or updating the pull request. Each step can be done again."""

from contextlib import suppress
from dataclasses import dataclass, replace

from covey.access.policy.policy import Group, Policy, Risk
from covey.base.errors import ERRORS_BY_CODE, ChangedError, CoveyError, ForgeUnreachableError
from covey.base.text import counted
from covey.features.pull_requests.followed import Fixing, FollowedPull, FollowedPulls
from covey.features.pull_requests.forges.interface import ByNumber, NewPull, Pull, PullEdit
from covey.features.pull_requests.linked_tasks import LinkedTasks
from covey.features.pull_requests.links import Link, Links
from covey.features.pull_requests.opening.outcomes import Outcome
from covey.features.pull_requests.opening.routing import Router
from covey.features.pull_requests.opening.submission import Submission, Submissions
from covey.features.worktrees.worktrees import Worktree
from covey.git import committing, interruptible
from covey.git.committing import WorkCommit
from covey.git.program import off_loop
from covey.workspace.panes import Panes


@dataclass
class Publisher:
    """Takes a checked commit to the forge."""

    submissions: Submissions
    followed: FollowedPulls
    links: Links
    router: Router
    tasks: LinkedTasks
    policy: Policy
    panes: Panes

    async def publish(self, submission: Submission, worktree: Worktree, work: WorkCommit, is_resumed: bool) -> Outcome:
        push = submission.push
        destination = push.destination
        link = await self.links.to(worktree, destination)
        # The asker's rights, the branch and the pull request may all have changed during the check.
        self.policy.check(submission.asker.caller(self.panes), "pr", Group.HOST, Risk())
        await off_loop(committing.awaits_branch, link.checkout, work, push.local_branch)
        existing = await self._existing(submission, link) if submission.number or is_resumed else None
        is_new_branch = False
        if push.has_news:
            self.submissions.show(submission, "pushing", f"It is being pushed to {destination.head_repository}.")
            lease = push.tip if push.is_forced else None
            is_new_branch = await link.transfer.push(
                destination.head_repository, work.commit, destination.branch, lease
            )
        self.submissions.show(submission, "opening", f"{destination.site.host} is being asked for the pull request.")
        concluding = self._conclude(submission, worktree, work, link, existing, is_new_branch)
        return (await interruptible.despite_cancel(concluding))[0]

    async def _existing(self, submission: Submission, link: Link) -> Pull | None:
        destination = submission.push.destination
        question = ByNumber(destination.repository, submission.number) if submission.number else destination.by_branch
        pull = (await link.forge.pulls([question]))[question]
        if pull and pull.status == "open":
            return pull
        if submission.number:
            what = pull.status if pull else "removed"
            raise ChangedError(f"#{submission.number} has been {what} meanwhile, so nothing was pushed.")
        return None

    async def _conclude(
        self,
        submission: Submission,
        worktree: Worktree,
        work: WorkCommit,
        link: Link,
        existing: Pull | None,
        is_new_branch: bool,
    ) -> Outcome:
        push = submission.push
        edit = _edit_for(submission, existing) if existing else PullEdit()
        try:
            pull = existing or await self._open(submission, link)
            if edit != PullEdit():
                pull = await link.forge.edit(push.destination.repository, pull.number, edit)
        except CoveyError as error:
            is_taken_back = is_new_branch and existing is None and await _take_back(submission, work, link, error)
            if is_taken_back or not push.has_news:
                raise
            await off_loop(_put_on_branch, submission, work, link)
            raise ERRORS_BY_CODE[error.code](
                f"The branch is pushed, but the pull request is not done. {error}"
            ) from None
        remark = await off_loop(_put_on_branch, submission, work, link)
        if push.has_news and pull.head != work.commit:
            # A forge takes a moment to notice a push, and the old commit's checks say nothing of the new one.
            pull = replace(pull, head=work.commit, checks=(), has_conflicts=None)
        if push.replaced:
            remark += f"\nThat replaced {counted(push.replaced, 'commit')} of yours, up to {(push.tip or '')[:7]}."
        followed = self._follow(submission, worktree, pull)
        said = f"#{pull.number}: {followed.pull.url}{remark}"
        if submission.number is None:
            outcome = Outcome("opened", f"Opened {'the draft ' if pull.is_draft else ''}{said}")
        elif push.has_news or edit != PullEdit():
            outcome = Outcome("updated", f"{'Pushed to' if push.has_news else 'Updated'} {said}")
        else:
            outcome = Outcome("unchanged", f"There is nothing new for {said}")
        submission.number = pull.number
        submission.url = followed.pull.url
        return outcome

    async def _open(self, submission: Submission, link: Link) -> Pull:
        request = submission.request
        destination = submission.push.destination
        ends = destination.head_repository, destination.branch, destination.base
        new = NewPull(*ends, request.title or submission.name, request.body or "", bool(request.is_draft))
        try:
            return await link.forge.open(destination.repository, new)
        except CoveyError as error:
            # Only the answer may have been lost, or someone may have opened it meanwhile.
            try:
                pull = await self._existing(submission, link)
            except CoveyError:
                raise ForgeUnreachableError(error.sentence) from None
            if pull is None:
                raise
            return pull

    def _follow(self, submission: Submission, worktree: Worktree, pull: Pull) -> FollowedPull:
        request = submission.request
        followed = self.followed.attach(worktree, submission.push.local_branch, submission.push.destination, pull)
        self.tasks.link(followed, request.task)
        if request.fix:
            self.followed.keep_guards(followed, request)
            self.followed.start_fixing(followed, Fixing(submission.asker))
        if request.repository and submission.asker.is_owner:
            self.router.remember(worktree, submission.push.destination)
        return followed


def _edit_for(submission: Submission, pull: Pull) -> PullEdit:
    """Return what a request asks to change in a pull request. One that it has just opened is as it should be."""
    request = submission.request
    if submission.number is None:
        return PullEdit()
    return PullEdit(
        title=None if request.title == pull.title else request.title,
        body=request.body,
        base_branch=None if request.base == pull.base_branch else request.base,
        is_draft=None if request.is_draft == pull.is_draft else request.is_draft,
    )


async def _take_back(submission: Submission, work: WorkCommit, link: Link, error: CoveyError) -> bool:
    """Delete a branch that was pushed only for a pull request which the forge has refused. Return whether it went."""
    push = submission.push
    if not isinstance(error, ForgeUnreachableError):
        with suppress(CoveyError):
            await link.transfer.push(push.destination.head_repository, "", push.destination.branch, work.commit)
            return True
    return False


def _put_on_branch(submission: Submission, work: WorkCommit, link: Link) -> str:
    """Put the pushed commit on the worktree's branch, and return a remark if that can no longer be done. It blocks."""
    try:
        if committing.awaits_branch(link.checkout, work, submission.push.local_branch):
            committing.put_on_branch(link.checkout, work, submission.staged)
            committing.run_post_commit_hook(link.checkout.git)
    except CoveyError:
        return f"\n{submission.name} changed during the push, so its own branch lacks the commit {work.commit[:7]}."
    return ""
