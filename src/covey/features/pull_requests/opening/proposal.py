"""Working out what `pr` would do. This asks the forge and fetches commits, and moves no ref."""

from dataclasses import dataclass, replace

from covey.base.errors import NotFoundError, UsageError, WrongStateError
from covey.base.hints import advised, option
from covey.features.landing.working_files import WorkingFiles, read_files
from covey.features.pull_requests.destination import Destination
from covey.features.pull_requests.followed import FollowedPull, FollowedPulls
from covey.features.pull_requests.following.follower import Follower
from covey.features.pull_requests.forge_text import cleaned
from covey.features.pull_requests.forges.interface import Forge, Pull
from covey.features.pull_requests.forges.locator import Forges
from covey.features.pull_requests.linked_tasks import LinkedTasks
from covey.features.pull_requests.opening import outcomes
from covey.features.pull_requests.opening.describer import Describer
from covey.features.pull_requests.opening.description import body_for, title_for
from covey.features.pull_requests.opening.obstacles import Comparison, first_obstacle
from covey.features.pull_requests.opening.outcomes import Outcome
from covey.features.pull_requests.opening.request import Request
from covey.features.pull_requests.opening.routing import Router, no_pull_request
from covey.features.pull_requests.opening.submission import Push, Submissions
from covey.features.pull_requests.opening.template import read_template
from covey.features.pull_requests.own_commits import Commit, commits_of, has_work_of, was_renamed
from covey.features.pull_requests.remotes import Remotes, is_same
from covey.features.pull_requests.transfer import Transfer
from covey.features.worktrees.agents import WorktreeAgents
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.program import Git, off_loop
from covey.git.snapshots.snapshots import Snapshots
from covey.workspace.pane import Pane


@dataclass(frozen=True)
class Proposal:
    """What a run of `pr` would do, as the card and the preview show it."""

    worktree: Worktree
    request: Request
    """The request, with the title, the body and the task filled in if the pull request is a new one."""
    push: Push
    url: str
    """The address that is pushed to."""
    existing: Pull | None
    commits: list[Commit]
    """The commits that the push brings."""
    replaced: list[Commit]
    """The commits that it takes off the forge's branch."""
    uncommitted: list[str]
    obstacle: Outcome | None


@dataclass
class Proposer:
    """Makes proposals."""

    worktrees: Worktrees
    snapshots: Snapshots
    forges: Forges
    router: Router
    followed: FollowedPulls
    follower: Follower
    submissions: Submissions
    describer: Describer
    tasks: LinkedTasks
    agents: WorktreeAgents

    async def propose(self, worktree: Worktree, request: Request, asking: Pane | None = None) -> Proposal:
        """Return a proposal. An agent that is `asking` is in a turn, but has said that its files are ready."""
        checkout = await self.worktrees.existing(worktree)
        files = await off_loop(read_files, worktree, checkout, self.snapshots)
        branch = files.snapshot.status.branch
        if branch is None:
            raise WrongStateError(f"{worktree.name} is on no branch; `git switch -c NAME` there makes one.")
        await off_loop(_check_names, checkout.git, request)
        remotes = await Remotes.read(checkout.git, self.forges)
        destination, existing, is_followed = await self._destination(worktree, remotes, checkout.git, branch, request)
        # That may have shown that an earlier pull request has been merged.
        worktree = self.worktrees.current(worktree)
        remote = await remotes.still(destination.remote, destination.site)
        url = remote.shown_push_url(destination.head_repository)
        base, tip = await _tips(Transfer(checkout.git, await self._forge(worktree, destination), remote), destination)
        compared = await off_loop(_compare, worktree, files, branch, destination, base, tip)
        push = compared.push
        git = files.snapshot.git
        if existing and tip and not is_followed and not await off_loop(has_work_of, git, tip, worktree, branch):
            # A branch of the same name that has none of this work is someone else's, and so is its pull request.
            existing = None
        last = self.submissions.of(worktree)
        made = last.made if last else []
        obstacle = await off_loop(first_obstacle, worktree, compared, request, existing is None, made)
        replaced = compared.lacking if push.is_forced and not (obstacle and obstacle.verdict == "diverged") else []
        working = [pane.handle for pane in self.agents.in_turn(worktree) if pane is not asking]
        if working and push.has_news and not request.force:
            obstacle = outcomes.in_a_turn(worktree.name, working)
        if existing is None:
            request = await self._described(worktree, git, files.head, base, request)
        uncommitted = sorted(files.uncommitted)
        return Proposal(worktree, request, push, url, existing, compared.commits, replaced, uncommitted, obstacle)

    async def _forge(self, worktree: Worktree, destination: Destination) -> Forge:
        return await self.forges.reach(destination.site, await self.worktrees.environment(worktree.workspace))

    async def _destination(
        self, worktree: Worktree, remotes: Remotes, git: Git, branch: str, request: Request
    ) -> tuple[Destination, Pull | None, bool]:
        """Return the destination, its open pull request, and whether Covey follows that already."""
        followed = self.followed.of(worktree)
        if followed and followed.is_open and await off_loop(_goes_on_with, git, followed, branch, request):
            forge = await self._forge(worktree, followed.destination)
            pull = (await forge.pulls([followed.question]))[followed.question]
            if pull:
                self.followed.update(followed, pull)
                await self.follower.settle(followed)
            if pull and pull.status == "open":
                await _check_pushable(forge, followed)
                return replace(followed.destination, base=request.base or pull.base_branch), followed.pull, True
        destination = await self.router.choose(worktree, remotes, branch, request)
        forge = await self._forge(worktree, destination)
        pull = (await forge.pulls([destination.by_branch]))[destination.by_branch]
        if pull is None or pull.status != "open":
            return destination, None, False
        return replace(destination, base=request.base or pull.base_branch), cleaned(pull), False

    async def _described(self, worktree: Worktree, git: Git, head: str, base: str, request: Request) -> Request:
        earlier = self.followed.of(worktree)
        since = earlier.checked if earlier and earlier.pull.status == "merged" else worktree.created
        task = self.tasks.get(request.task) or self.tasks.guess(worktree)
        commits = await off_loop(commits_of, git, head, [base, *filter(None, [worktree.merged_on_forge])])
        subjects = [commit.subject for commit in commits]
        work = await self.describer.work_in(worktree, since, task, subjects, git.env.get("HOME"))
        body = body_for(work, await off_loop(read_template, git, base)) if request.body is None else request.body
        return replace(request, title=request.title or title_for(work), body=body, task=task.id if task else None)


def _check_names(git: Git, request: Request) -> None:
    for name in filter(None, (request.base, request.branch)):
        if git.maybe("check-ref-format", f"refs/heads/{name}") is None:
            raise UsageError(f"{name[:80]!r} cannot be the name of a branch.")


def _goes_on_with(git: Git, followed: FollowedPull, branch: str, request: Request) -> bool:
    """Whether a request is about a worktree's pull request, and not for another of a different branch. It blocks."""
    destination = followed.destination
    return (
        (branch == followed.local_branch or was_renamed(git, followed.local_branch, branch))
        and request.branch in (None, destination.branch)
        and request.remote in (None, destination.remote)
        and is_same(request.repository or destination.repository, destination.repository)
    )


async def _tips(transfer: Transfer, destination: Destination) -> tuple[str, str | None]:
    """Return the commits of the base and of the branch on the forge."""
    if destination.is_from_fork:
        bases = await transfer.tips(destination.repository, destination.base)
        heads = await transfer.tips(destination.head_repository, destination.branch)
    else:
        bases = heads = await transfer.tips(destination.repository, destination.base, destination.branch)
    if destination.base not in bases:
        raise NotFoundError(
            advised(
                f"{destination.repository} has no branch {destination.base}",
                "choose one with ",
                option("base"),
                in_page="choose one above",
            )
        )
    return bases[destination.base], heads.get(destination.branch)


async def _check_pushable(forge: Forge, followed: FollowedPull) -> None:
    """Refuse a push to a pull request that Covey did not open, if its branch is gone or is the project's own."""
    destination = followed.destination
    if not (followed.pull.head_repository and destination.head_repository):
        raise WrongStateError(
            advised(
                f"The fork of #{followed.pull.number} has been deleted",
                "push elsewhere with ",
                option("branch"),
                in_page="push to another branch",
            )
        )
    if followed.is_for_review and not destination.is_from_fork:
        default = (await forge.repository(destination.repository)).default_branch
        if destination.branch == default:
            raise no_pull_request(default, destination.repository)


def _compare(
    worktree: Worktree, files: WorkingFiles, branch: str, destination: Destination, base: str, tip: str | None
) -> Comparison:
    """Compare a worktree with the commits of the base and of its branch on the forge. It blocks."""
    git = files.snapshot.git
    fork_point = git.maybe("merge-base", base, files.head)
    if fork_point is None:
        raise WrongStateError(
            advised(
                f"{worktree.name} shares no history with {destination.base}",
                "choose with ",
                option("base"),
                in_page="choose one above",
            )
        )
    commits = commits_of(git, files.head, [base, *filter(None, [tip])])
    lacking = commits_of(git, tip, [files.head, base]) if tip else []
    has_news = tip is None or bool(files.uncommitted) or not git.is_ancestor(files.head, tip)
    is_forced = tip is not None and has_news and not git.is_ancestor(tip, files.head)
    if tip and is_forced and not lacking:
        # The branch is a part of the base, and all the same its commits must not be taken off it.
        lacking = commits_of(git, tip, [files.head])
    replaced = len(lacking) if is_forced else 0
    push = Push(destination, branch, files.snapshot.commit, fork_point, tip, has_news, is_forced, replaced)
    return Comparison(files, base, push, commits, lacking)
