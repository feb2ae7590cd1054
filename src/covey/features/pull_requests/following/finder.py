"""Finding the pull requests that were opened outside Covey. A forge is asked only about branches that were pushed."""

import asyncio
import os
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from covey.agents.detect.attention import Attention, AttentionMoment
from covey.api.audience import Audience
from covey.base.errors import CoveyError
from covey.base.signals import Throttle, background
from covey.features.pull_requests.destination import Destination
from covey.features.pull_requests.followed import FollowedPulls
from covey.features.pull_requests.following.scheduler import Answers, Scheduler, Watch
from covey.features.pull_requests.forges.interface import ByBranch, Forge
from covey.features.pull_requests.forges.locator import Forges, ForgeSite
from covey.features.pull_requests.linked_tasks import LinkedTasks
from covey.features.pull_requests.opening.submission import Submissions
from covey.features.pull_requests.own_commits import has_work_made_on, has_work_of, own_upstream
from covey.features.pull_requests.remotes import Remote, Remotes
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.discovery import discover
from covey.git.program import Git, off_loop
from covey.git.watching import TreeWatches
from covey.workspace.pane import Pane

SEARCH_SECONDS = 3600
"""How long after a push the forge goes on being asked whether the branch has a pull request."""
_GATHER_SECONDS = 1.0
_RETURN_SECONDS = 300


@dataclass(frozen=True)
class _Pushed:
    """A worktree's branch as a remote had it at the last push or fetch."""

    local_branch: str
    remote: str
    branch: str
    commit: str
    is_guess: bool = False
    """Whether git keeps no record of pushes there, as in a clone of one branch. `commit` is then the local one."""


def _pushed(git: Git, worktrees: list[Worktree], may_guess: bool) -> dict[int, list[_Pushed]]:
    """Return the remotes' branches that bear the name of each worktree's, or that it was pushed to. It blocks."""
    if not any(os.path.isdir(f"{worktrees[0].repository}/{name}") for name in ("refs/remotes", "reftable")):
        return {}
    listing = git.text("for-each-ref", "--format=%(refname) %(objectname) %(upstream)", "refs/heads", "refs/remotes")
    rows = [line.split(" ") for line in listing.splitlines()]
    commits = {ref: commit for ref, commit, _ in rows}
    upstreams = {ref: upstream for ref, _, upstream in rows}
    remotes = sorted({ref.split("/")[2] for ref in commits if ref.startswith("refs/remotes/")})
    unrecorded = _unrecorded(git) if may_guess else []
    found = {}
    for worktree in worktrees:
        branch = discover(worktree.path).branch
        if branch and (head := commits.get(f"refs/heads/{branch}")):
            refs = [f"refs/remotes/{remote}/{branch}" for remote in remotes]
            if upstreams[f"refs/heads/{branch}"] not in ("", *refs):
                refs.append(own_upstream(git, worktree, branch) or "")
            places = [(ref.split("/", 3), commits[ref]) for ref in refs if ref in commits]
            pushed = [_Pushed(branch, parts[2], parts[3], commit) for parts, commit in places]
            found[worktree.id] = pushed or [_Pushed(branch, remote, branch, head, True) for remote in unrecorded]
    return found


def _unrecorded(git: Git) -> list[str]:
    """Return the remotes of which git follows only certain branches."""
    refspecs = git.settings(r"^remote\..*\.fetch$")
    keys = {key for key, _ in refspecs} - {key for key, refspec in refspecs if "refs/heads/*" in refspec}
    return sorted(key.removeprefix("remote.").removesuffix(".fetch") for key in keys)


@dataclass
class Finder:
    """Looks at the remotes' branches whenever they may have changed, and has the scheduler ask about new ones."""

    worktrees: Worktrees
    followed: FollowedPulls
    submissions: Submissions
    scheduler: Scheduler
    forges: Forges
    tasks: LinkedTasks
    watches: TreeWatches
    attention: Attention
    audience: Audience
    _seen: dict[int, list[_Pushed]] = field(default_factory=dict)
    _searches: dict[int, float] = field(default_factory=dict)
    """When the search for each worktree's pull request ends."""
    _again: set[int] = field(default_factory=set)
    """The worktrees to ask about once more, although their branches have not moved."""
    _parents: dict[tuple[ForgeSite, str], str | None] = field(default_factory=dict)
    _lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    _returned: float = 0

    def resume(self) -> None:
        self._looking = Throttle(lambda: background(self._look_at_all()))
        self.watches.remotes_changed.connect(lambda repository: self._look_soon())
        self.worktrees.changed.connect(self._on_worktrees_changed)
        self.worktrees.removed.connect(self._forget)
        self.attention.happened.connect(self._on_state_changed)
        self.audience.changed.connect(self._on_audience_changed)
        self._on_worktrees_changed()

    def _look_soon(self) -> None:
        self._looking.ask(_GATHER_SECONDS)

    async def _look_at_all(self) -> None:
        # Nobody has asked, so a remote that cannot be searched is nobody's problem.
        await self.look(list(self.worktrees))

    def _on_worktrees_changed(self) -> None:
        if any(worktree.id not in self._seen for worktree in self.worktrees):
            self._look_soon()

    def _on_state_changed(self, pane: Pane, moment: AttentionMoment | None) -> None:
        if moment == "finished" and (worktree := self.worktrees.holding(pane.record.cwd)):
            self._again.add(worktree.id)
            self._look_soon()

    def _on_audience_changed(self) -> None:
        """Ask again when the person comes back, since they may have opened one in the browser."""
        if self.audience.has_visible_page and time.time() > self._returned + _RETURN_SECONDS:
            self._returned = time.time()
            if pushed := {number for number, branches in self._seen.items() if branches}:
                self._again |= pushed
                self._look_soon()

    def _forget(self, worktree: Worktree) -> None:
        self._seen.pop(worktree.id, None)
        self._again.discard(worktree.id)
        self._end_search(worktree.id)

    async def look(self, among: list[Worktree], is_asked: bool = False) -> list[CoveyError]:
        """Begin a search for each worktree whose branch is newly pushed. Return why any could not be begun."""
        errors = []
        async with self._lock:
            for repository in {worktree.repository for worktree in among}:
                worktrees = [one for one in among if one.repository == repository]
                env = await self.worktrees.environment(worktrees[0].workspace)
                git = Git.of("/", env).in_git_folder(repository).offline()
                pushed = {}
                with suppress(CoveyError):
                    pushed = await off_loop(_pushed, git, worktrees, is_asked)
                for worktree in worktrees:
                    try:
                        await self._look_at(git, worktree, pushed.get(worktree.id, []), is_asked)
                    except CoveyError as error:
                        errors.append(error)
        return errors

    async def _look_at(self, git: Git, worktree: Worktree, branches: list[_Pushed], is_asked: bool) -> None:
        worktree = self.worktrees.current(worktree)
        before = self._seen.get(worktree.id)
        self._seen[worktree.id] = branches
        is_due = branches != before or is_asked or worktree.id in self._again
        self._again.discard(worktree.id)
        followed = self.followed.of(worktree)
        if not is_due or not branches:
            return
        if followed and followed.is_open and followed.local_branch == branches[0].local_branch:
            if all(one.commit != followed.pull.head for one in branches):
                self.scheduler.hurry(followed.destination.site)
            return
        for pushed in branches:
            is_over = followed and followed.pull.status == "merged" and followed.pull.head == pushed.commit
            if not is_over and await off_loop(has_work_of, git, pushed.commit, worktree, pushed.local_branch):
                remotes = await Remotes.read(git, self.forges)
                if remote := await (remotes.identify(pushed.remote) if is_asked else remotes.known(pushed.remote)):
                    is_new_push = before is not None and pushed not in before
                    await self._search(git, worktree, pushed, remote, remotes, is_new_push)
                    return

    async def _search(
        self, git: Git, worktree: Worktree, pushed: _Pushed, remote: Remote, remotes: Remotes, is_new_push: bool
    ) -> None:
        head = remote.push_repository
        targets = {one.repository for one in await remotes.on(remote.site)}
        if (remote.site, head) not in self._parents:
            forge = await self.forges.reach(remote.site, await self.worktrees.environment(worktree.workspace))
            with forge.quota.charging():
                self._parents[remote.site, head] = (await forge.repository(head)).parent
        targets.update(filter(None, [self._parents[remote.site, head]]))
        questions = [ByBranch(target, head, pushed.branch) for target in sorted(targets)]
        ends = time.time() + SEARCH_SECONDS if is_new_push else 0
        self._searches[worktree.id] = max(ends, self._searches.get(worktree.id, 0))
        on_answers = partial(self._on_answers, git, worktree, pushed, remote, questions)
        watch = Watch(remote.site, worktree.workspace, questions, on_answers, lambda _: self._end_if_due(worktree.id))
        self.scheduler.watch(("search", worktree.id), watch, is_news=is_new_push)

    async def _on_answers(
        self,
        git: Git,
        worktree: Worktree,
        pushed: _Pushed,
        remote: Remote,
        questions: list[ByBranch],
        forge: Forge,
        answers: Answers,
        asked: float,
    ) -> bool:
        found = [(question, pull) for question in questions if (pull := answers[question])]
        for question, pull in sorted(found, key=lambda pair: pair[1].status != "open"):
            is_current = pull.status == "open" and not pushed.is_guess
            is_its = is_current or await off_loop(has_work_of, git, pull.head, worktree, pushed.local_branch)
            known = self.followed.of(worktree)
            if known and known.pull.url == pull.url and (known.is_open or pull.status != "open"):
                continue
            submission = self.submissions.of(worktree)
            if is_its and not (submission and submission.outcome is None):
                ends = question.repository, pull.base_branch, pull.head_repository or question.head_repository
                destination = Destination(remote.site, *ends, pushed.branch, remote.name)
                followed = self.followed.attach(
                    self.worktrees.current(worktree), pushed.local_branch, destination, pull
                )
                # A worktree may only have someone else's branch checked out.
                is_own = await off_loop(has_work_made_on, git, pushed.commit, worktree, pushed.local_branch)
                task = self.tasks.guess(worktree) if is_own and pull.status == "open" else None
                self.tasks.link(followed, followed.task or (task.id if task else None))
                self._end_search(worktree.id)
                return True
        if (known := self.followed.of(worktree)) and known.is_open and known.local_branch == pushed.local_branch:
            self._end_search(worktree.id)
        self._end_if_due(worktree.id)
        return False

    def _end_if_due(self, worktree: int) -> None:
        if time.time() >= self._searches.get(worktree, 0):
            self._end_search(worktree)

    def _end_search(self, worktree: int) -> None:
        self._searches.pop(worktree, None)
        self.scheduler.unwatch(("search", worktree))
