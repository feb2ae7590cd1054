"""The pull requests that Covey follows."""

import time
from dataclasses import dataclass, field, replace
from typing import Literal

from covey.base.ids import SentenceField
from covey.features.landing.entry import Asker
from covey.features.pull_requests.destination import Destination
from covey.features.pull_requests.forge_text import cleaned
from covey.features.pull_requests.forges.interface import WORST_FIRST, ByNumber, Check, CheckStatus, Pull
from covey.features.pull_requests.opening.request import Request
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.store.database import Database
from covey.store.stored_records import Record, StoredRecords

SENDER = "Pull request"
"""The heading of notices to the person."""
ErrandKind = Literal["checks", "comments"]


@dataclass(frozen=True)
class Errand:
    """One turn that an agent has been given about a pull request."""

    kind: ErrandKind
    turn: int
    snapshot: str
    """The worktree's files before the turn."""
    pushed: str | None
    """The worktree's commit before the turn, if that had all its work and had been pushed."""
    earlier_turns: tuple[int, ...] = ()
    """The turns since that commit whose work failed the check here."""
    submission: int | None = None


@dataclass
class Fixing:
    """How far `--fix` has come with one pull request."""

    asker: Asker
    tries: int = 0
    """How many times an agent has been given failed checks."""
    rounds: int = 0
    """How many times it has been given comments."""
    errand: Errand | None = None
    has_stopped: bool = False


@dataclass(eq=False)
class FollowedPull(Record):
    """A pull request, and what Covey has done about it."""

    worktree: int | None
    """The worktree's id, or None once that has gone and the pull request is followed only for its task."""
    name: str
    workspace: int
    local_branch: str
    destination: Destination
    pull: Pull
    is_for_review: bool = False
    """Whether the worktree was made from the pull request, so that its failures are not the person's to mend."""
    task: int | None = None
    guards: Request = field(default_factory=Request)
    """The check and the allowed files that were given along with `--fix`. They hold for the fixes too."""
    fixing: Fixing | None = None
    needs_you: SentenceField | None = None
    """Why the person is needed."""
    is_need_for_checks: bool = False
    """Whether that reason goes once the checks no longer fail."""
    failed_at: float | None = None
    """When a check of the last commit was first seen to have failed."""
    handled_failure: str | None = None
    """The last failed run that has been given to an agent or to the person."""
    comments: dict[str, str] = field(default_factory=dict)
    """A digest of each comment that has been made a note, by its key."""
    notes: dict[str, int] = field(default_factory=dict)
    """The id of each such note."""
    activity: str = ""
    """The pull request's activity when its comments were last read."""
    is_settled: bool = False
    """Whether it has been merged or closed, and all that follows from that has been done."""
    checked: float = field(default_factory=time.time)
    trouble: str | None = None
    """Why the forge could not be asked about it, the last time."""

    @property
    def is_open(self) -> bool:
        return self.pull.status == "open"

    @property
    def question(self) -> ByNumber:
        return ByNumber(self.destination.repository, self.pull.number)

    @property
    def label(self) -> str:
        return f"#{self.pull.number} ({self.name})"


def checks_with(pull: Pull, status: CheckStatus) -> list[Check]:
    return [check for check in pull.checks if check.status == status]


def overall(pull: Pull) -> CheckStatus | Literal["none"]:
    """Return the worst status among a pull request's checks."""
    return next((status for status in WORST_FIRST if checks_with(pull, status)), "none")


def _failed_runs(pull: Pull) -> set[tuple[str, str | None, str | None]]:
    return {(check.name, check.log_key, check.url) for check in checks_with(pull, "failed")}


def failure_of(pull: Pull) -> str | None:
    """Return a name for the failed run of a pull request's checks. More failures of the same commit are that run's."""
    failed = checks_with(pull, "failed")
    if not failed:
        return None
    return pull.head if any(check.has_verdict for check in failed) else f"{pull.head}, cancelled"


class FollowedPulls(StoredRecords[FollowedPull]):
    """The stored pull requests. A worktree has its latest one."""

    def __init__(self, database: Database, worktrees: Worktrees) -> None:
        super().__init__(database, "followed_pulls", FollowedPull)
        self._worktrees = worktrees
        worktrees.removed.connect(self._let_go_of)
        worktrees.changed.connect(self._follow_worktrees)
        present = {worktree.id for worktree in worktrees}
        for followed in self:
            if followed.worktree not in present:
                self._detach(followed)

    def of(self, worktree: Worktree) -> FollowedPull | None:
        return next((one for one in self if one.worktree == worktree.id), None)

    def worktree_of(self, followed: FollowedPull) -> Worktree:
        """Return a pull request's worktree, or raise if that has been removed."""
        return self._worktrees.with_id(followed.worktree or 0, followed.name)

    def attach(self, worktree: Worktree, local_branch: str, destination: Destination, pull: Pull) -> FollowedPull:
        """Return the record of a worktree's pull request, which is made if Covey does not follow that yet."""
        pull = cleaned(pull)
        earlier = self.of(worktree)
        same = next((one for one in self if one.pull.url == pull.url and one.worktree in (None, worktree.id)), None)
        if earlier and earlier is not same:
            self._detach(earlier)
        if same is None:
            same = FollowedPull(worktree.id, worktree.name, worktree.workspace, local_branch, destination, pull)
            self.add(same)
            return same
        if same.worktree is None:
            # Its notes went with the earlier worktree.
            same.comments = {}
            same.activity = ""
        same.worktree = worktree.id
        same.name = worktree.name
        same.local_branch = local_branch
        same.destination = destination
        self.update(same, pull)
        self.save(same)
        return same

    def update(self, followed: FollowedPull, pull: Pull) -> bool:
        """Take in what the forge says of a pull request, and return whether that is news."""
        pull = cleaned(pull)
        if pull.has_conflicts is None and pull.head == followed.pull.head:
            # A forge works that out anew whenever the base moves.
            pull = replace(pull, has_conflicts=followed.pull.has_conflicts)
        is_news = pull != followed.pull
        is_over = pull.head != followed.pull.head or pull.status != "open"
        failed_before = _failed_runs(followed.pull)
        has_run_again = not is_over and bool(failed_before) and failed_before.isdisjoint(_failed_runs(pull))
        if is_over or has_run_again:
            followed.failed_at = None
        # Not for another commit, since a forge may name the earlier one again for a moment after a push.
        if has_run_again:
            followed.handled_failure = None
        if is_over or (has_run_again and followed.is_need_for_checks) or followed.needs_you == followed.trouble:
            followed.needs_you = None
        if overall(pull) == "failed":
            followed.failed_at = followed.failed_at or time.time()
        followed.pull = pull
        followed.is_settled &= not followed.is_open
        followed.checked = time.time()
        if is_news or followed.trouble:
            followed.trouble = None
            self.save(followed)
        return is_news

    def keep_guards(self, followed: FollowedPull, request: Request) -> None:
        followed.guards = Request(check=request.check, is_check_given=request.is_check_given, allowed=request.allowed)
        self.save(followed)

    def start_fixing(self, followed: FollowedPull, fixing: Fixing) -> None:
        """Begin to fix a pull request, with all its tries. An errand that is under way goes on."""
        fixing.errand = followed.fixing.errand if followed.fixing else None
        if fixing.errand is None:
            followed.handled_failure = None
        followed.fixing = fixing
        self.dismiss(followed)

    def stop_fixing(self, followed: FollowedPull) -> None:
        if followed.fixing and followed.fixing.has_stopped:
            followed.needs_you = None
        followed.fixing = None
        self.save(followed)

    def dismiss(self, followed: FollowedPull) -> None:
        followed.needs_you = None
        self.save(followed)

    def _let_go_of(self, worktree: Worktree) -> None:
        if followed := self.of(worktree):
            self._detach(followed)

    def _detach(self, followed: FollowedPull) -> None:
        """Part a pull request from its worktree. It is followed on only if its merge would close a task."""
        if followed.task is None or followed.is_settled:
            self.remove(followed)
        elif followed.worktree is not None:
            followed.worktree = None
            followed.fixing = None
            followed.needs_you = None
            self.save(followed)

    def _follow_worktrees(self) -> None:
        workspaces = {worktree.id: worktree.workspace for worktree in self._worktrees}
        for followed in self:
            if (workspace := workspaces.get(followed.worktree or 0, followed.workspace)) != followed.workspace:
                followed.workspace = workspace
                self.save(followed)
