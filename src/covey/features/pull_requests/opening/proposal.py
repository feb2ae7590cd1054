"""Working out what `pr` would do. This asks the forge and fetches commits, and moves no ref."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from covey.base.errors import NotFoundError, UsageError, WrongStateError
from covey.features.landing.screening import MergeFinding, screen
from covey.features.landing.working_files import WorkingFiles, check_nested_repos, read_files
from covey.features.pull_requests.destination import Destination
from covey.features.pull_requests.followed import FollowedPull, FollowedPulls
from covey.features.pull_requests.forge_text import cleaned
from covey.features.pull_requests.forges.interface import Forge, Pull
from covey.features.pull_requests.forges.locator import Forges
from covey.features.pull_requests.linked_tasks import LinkedTasks
from covey.features.pull_requests.opening import outcomes
from covey.features.pull_requests.opening.describer import Describer
from covey.features.pull_requests.opening.description import body_for, title_for
from covey.features.pull_requests.opening.outcomes import Outcome
from covey.features.pull_requests.opening.request import Request
from covey.features.pull_requests.opening.routing import Router
from covey.features.pull_requests.opening.submission import Push, Submissions
from covey.features.pull_requests.opening.template import read_template
from covey.features.pull_requests.own_commits import Commit, commits_of, has_work_of, others_among
from covey.features.pull_requests.remotes import Remotes, is_same
from covey.features.pull_requests.transfer import Transfer
from covey.features.worktrees.agents import WorktreeAgents
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.merged import is_merged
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


def findings_in(git: Git, push: Push, head: str, commit: str, allowed: Collection[str]) -> list[MergeFinding]:
    """Return the markers and secrets in a commit that neither the base nor the forge's branch has. It blocks."""
    tree = git.tree_of(commit)
    found = screen(git, push.fork_point, head, tree, allowed)
    if found and push.tip:
        unpushed = {(one.kind, one.path) for one in screen(git, push.tip, head, tree, allowed)}
        return [one for one in found if (one.kind, one.path) in unpushed]
    return found


@dataclass
class Proposer:
    """Makes proposals."""

    worktrees: Worktrees
    snapshots: Snapshots
    forges: Forges
    router: Router
    followed: FollowedPulls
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
        forge = await self._forge(worktree, destination)
        remote = await remotes.still(destination.remote, destination.site)
        base, tip = await _tips(Transfer(checkout.git, forge, remote), destination)
        git = files.snapshot.git
        fork_point = await off_loop(git.maybe, "merge-base", base, files.head)
        if fork_point is None:
            raise WrongStateError(f"{worktree.name} shares no history with {destination.base}; choose with --base.")
        commits = await off_loop(commits_of, git, files.head, [base, *filter(None, [tip])])
        has_news = tip is None or bool(files.uncommitted) or not await off_loop(git.is_ancestor, files.head, tip)
        lacking = await off_loop(commits_of, git, tip, [files.head, base]) if tip else []
        is_forced = bool(tip) and has_news and not await off_loop(git.is_ancestor, tip or "", files.head)
        push = Push(destination, branch, files.snapshot.commit, fork_point, tip, has_news, is_forced)
        # A branch of the same name that has none of this work is someone else's, and so is its pull request.
        is_related = is_followed or not lacking or await off_loop(has_work_of, git, tip or "", worktree, branch)
        obstacle = await self._obstacle(worktree, files, push, base, lacking, existing if is_related else None, request)
        if not request.force and (
            handles := [one.handle for one in self.agents.in_turn(worktree) if one is not asking]
        ):
            obstacle = outcomes.in_a_turn(worktree.name, handles) if has_news else obstacle
        if existing is None or not is_related:
            existing = None
            request = await self._described(worktree, git, files.head, base, request)
        url = remote.shown_push_url(destination.head_repository)
        replaced = lacking if is_forced else []
        return Proposal(worktree, request, push, url, existing, commits, replaced, sorted(files.uncommitted), obstacle)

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
            if pull and pull.status == "open":
                return replace(followed.destination, base=request.base or pull.base_branch), followed.pull, True
        destination = await self.router.choose(worktree, remotes, branch, request)
        forge = await self._forge(worktree, destination)
        pull = (await forge.pulls([destination.by_branch]))[destination.by_branch]
        if pull is None or pull.status != "open":
            return destination, None, False
        return replace(destination, base=request.base or pull.base_branch), cleaned(pull), False

    async def _obstacle(
        self,
        worktree: Worktree,
        files: WorkingFiles,
        push: Push,
        base: str,
        lacking: list[Commit],
        existing: Pull | None,
        request: Request,
    ) -> Outcome | None:
        git = files.snapshot.git
        if existing is None and await off_loop(_brings_nothing, worktree, files, push.fork_point, base):
            return outcomes.nothing(worktree.name, push.destination)
        if not push.has_news:
            return None
        if lacking:
            last = self.submissions.of(worktree)
            if others := await off_loop(others_among, git, push.local_branch, lacking, last.made if last else []):
                return outcomes.diverged(worktree.name, push.destination, others, push.tip or "")
        if found := await off_loop(findings_in, git, push, files.head, files.snapshot.commit, request.allowed):
            return outcomes.screened(worktree.name, found)
        await off_loop(check_nested_repos, worktree, files.checkout)
        return None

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
    was_renamed = branch != followed.local_branch and not git.commit(f"refs/heads/{followed.local_branch}")
    return (
        (branch == followed.local_branch or was_renamed)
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
        raise NotFoundError(f"{destination.repository} has no branch {destination.base}; choose one with --base.")
    return bases[destination.base], heads.get(destination.branch)


def _brings_nothing(worktree: Worktree, files: WorkingFiles, fork_point: str, base: str) -> bool:
    git = files.snapshot.git
    if git.tree_of(files.snapshot.commit) == git.tree_of(fork_point):
        return True
    if files.uncommitted:
        return False
    was_merged = worktree.merged_on_forge and git.is_ancestor(files.head, worktree.merged_on_forge)
    return bool(was_merged) or is_merged(files.checkout.git, files.head, base)
