"""An entry of the landing queue: one request to finish one worktree, and how far it has come."""

import time
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from covey.access.identity.callers import OWNER, Caller, Guest, in_pane, pane_of_key
from covey.base.ids import SentenceField, joined
from covey.features.landing.check_run import CheckRun
from covey.features.worktrees.commands import WorktreeCommand
from covey.features.worktrees.worktrees import Worktree
from covey.git.committing import WorkCommit
from covey.git.names import short_ref
from covey.git.strategies import Strategy
from covey.workspace.panes import Panes

Stage = Literal["committing", "pending", "queued", "checking", "landing", "handed over", "in a turn", "removing"]
Verdict = Literal[
    "merged",
    "ready",
    "nothing",
    "conflict",
    "conflict markers",
    "secret",
    "check failed",
    "in a turn",
    "failed",
    "cancelled",
]
_NEEDS_NOBODY = ("merged", "ready", "nothing", "cancelled")


@dataclass(frozen=True)
class FinishOptions:
    """How a worktree is to be finished."""

    into: str | None = None
    message: str | None = None
    check: WorktreeCommand | None = None
    is_check_given: bool = False
    """Whether the request named the check, or said that none runs. Otherwise it is the workspace's."""
    strategy: Strategy = "merge"
    allowed: tuple[str, ...] = ()
    """The files that may hold conflict markers or secrets."""
    seen: str | None = None
    """The snapshot that the caller was shown. No other files land, but for those that a hand-over brings."""
    force: bool = False
    dry_run: bool = False
    only_checks: bool = False
    """Whether a dry run asks only how the work and the base go together. That base need not be one that can move."""
    hand_over: bool = False
    pane: int | None = None
    """The agent to hand over to, in place of the one that works in the worktree."""
    agent: str | None = None
    """The agent to start for a hand-over, if none works in the worktree."""
    remove: bool = False


@dataclass(frozen=True)
class Asker:
    """The caller who asked for an entry, in a form that outlasts the host. The queue acts with their rights."""

    key: str
    name: str
    is_owner: bool

    @classmethod
    def of(cls, caller: Caller) -> Self:
        return cls(caller.key, caller.name, caller.is_owner)

    def caller(self, panes: Panes) -> Caller:
        if self.is_owner:
            return OWNER
        pane = panes.get(pane_of_key(self.key))
        return in_pane(pane) if pane else Guest(self.key, self.name)


@dataclass(frozen=True)
class Work:
    """All that an entry is to land. It is fixed before the entry waits its turn."""

    commits: WorkCommit
    branch: str | None
    staged: list[str]
    """The paths that git listed as changed when the worktree's files were read."""
    message: str
    """The message of the merge or squash commit."""
    has_merge_hook: bool


@dataclass(frozen=True)
class Outcome:
    """How an attempt to land ended, or would end."""

    verdict: Verdict
    sentence: SentenceField
    advice: SentenceField = ""
    """What the caller can do about it, which is left out once that has been tried."""
    files: list[str] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    output: str | None = None
    """The end of what a failed check wrote."""
    commit: str | None = None
    """The commit that the base moved to."""
    code: str | None = None
    """The code of the error, when the verdict is `failed`."""

    @property
    def said(self) -> str:
        return joined(" ", filter(None, [self.sentence, self.advice]))

    @property
    def is_stop(self) -> bool:
        """Whether the work has not landed, and will not until someone acts."""
        return self.verdict not in _NEEDS_NOBODY


@dataclass
class Progress:
    """What an entry is doing now. A later host works this out again, so it is not stored."""

    stage: Stage = "committing"
    sentence: str = "Its files are being committed."
    run: CheckRun | None = None
    """The latest run of the check that the entry took part in."""
    approval: int | None = None
    """The card for the repository's check, while the entry waits for that."""
    is_behind_others: bool = False
    """Whether the entry waits for those of another call."""
    followers: int = 0
    """How many calls are waiting for the entry to end, whose answer makes a card for the person needless."""
    is_recorded_by_call: bool = False
    """Whether the call that asked for the entry is waiting, and will put its outcome in the activity record."""

    @property
    def is_past_cancel(self) -> bool:
        return self.stage in ("landing", "removing")


@dataclass(eq=False)
class Entry:
    """One request to finish one worktree. It has no id until it joins the queue."""

    worktree: int
    name: str
    path: str
    workspace: int
    repository: str
    target: str
    """The whole ref of the base."""
    options: FinishOptions
    asker: Asker
    id: int = 0
    group: str = ""
    """A name that the entries of one call share. They wait for each other, so that they are checked together."""
    created: float = field(default_factory=time.time)
    snapshot: str | None = None
    """The worktree's files as they were last read."""
    uncommitted: int = 0
    work: Work | None = None
    landing: str | None = None
    """The checked commit that the base is moving to. It is on disk before any ref moves."""
    copied: list[str] = field(default_factory=list)
    """The entry's commits that `landing` has as copies."""
    turn: int | None = None
    """The turn of the hand-over that the entry waits for."""
    hand_overs: int = 0
    handed: str | None = None
    """The worktree's files at the last hand-over."""
    log: str | None = None
    """The name of the log of the entry's latest check."""
    outcome: Outcome | None = None
    """How the latest attempt ended."""
    ended: float | None = None
    is_told: bool = False
    """Whether a caller has been given the final outcome, or the owner has dismissed it."""
    progress: Progress = field(default_factory=Progress)

    @classmethod
    def for_worktree(cls, worktree: Worktree, options: FinishOptions, asker: Asker, group: str) -> Self:
        target = f"refs/heads/{options.into}" if options.into else worktree.base or "HEAD"
        place = worktree.id, worktree.name, worktree.path, worktree.workspace, worktree.repository
        return cls(*place, target, options, asker, group=group)

    def repeated(self) -> "Entry":
        """Return a new entry with the same request. It waits for any turn to end, and takes the files as they are."""
        place = self.worktree, self.name, self.path, self.workspace, self.repository
        return Entry(*place, self.target, replace(self.options, force=False, seen=None), self.asker, group=self.group)

    def follow(self, worktree: Worktree) -> bool:
        """Take on a worktree's present place, and return whether that has changed."""
        before = self.path, self.workspace, self.repository
        self.path = worktree.path
        self.workspace = worktree.workspace
        self.repository = worktree.repository
        return before != (self.path, self.workspace, self.repository)

    def answer_at_once(self, outcome: Outcome) -> None:
        """End an entry that does not join the queue."""
        self.outcome = outcome
        self.ended = time.time()
        self.is_told = True

    @property
    def into(self) -> str:
        return short_ref(self.target)

    @property
    def check(self) -> str | None:
        return self.options.check.text if self.options.check else None

    @property
    def needs_person(self) -> bool:
        return bool(self.ended and self.outcome and self.outcome.is_stop and not self.is_told)
