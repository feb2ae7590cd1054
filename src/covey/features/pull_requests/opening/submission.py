"""A submission: one run of `pr` for one worktree, and how far it has come."""

from dataclasses import dataclass, field
from typing import Literal

from covey.base.errors import BusyError
from covey.base.hints import advised, use
from covey.base.signals import Signal
from covey.features.landing.check_run import CheckRun
from covey.features.landing.entry import Asker
from covey.features.landing.preparer import OtherUse
from covey.features.pull_requests.destination import Destination
from covey.features.pull_requests.opening.outcomes import Outcome
from covey.features.pull_requests.opening.request import Request
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.committing import WorkCommit
from covey.store.database import Database
from covey.store.stored_records import Record, StoredRecords

Stage = Literal["committing", "pending", "checking", "pushing", "opening"]


@dataclass(frozen=True)
class Push:
    """A push as it was proposed. What is pushed is what was shown."""

    destination: Destination
    local_branch: str
    snapshot: str
    """The worktree's files."""
    fork_point: str
    """The last commit that the worktree shares with the base on the forge."""
    tip: str | None
    """The commit of the branch on the forge, if that has the branch."""
    has_news: bool
    """Whether the worktree has anything that this branch lacks."""
    is_forced: bool
    replaced: int
    """How many commits it takes off that branch."""


@dataclass(eq=False)
class Submission(Record):
    """One run of `pr`. It outlasts its call and the host."""

    worktree: int
    name: str
    asker: Asker
    request: Request
    push: Push
    number: int | None
    """The pull request that is updated, or that has been opened."""
    url: str | None = None
    is_fix: bool = False
    """Whether `--fix` began it, which then deals with its outcome."""
    made: list[str] = field(default_factory=list)
    """The last few commits that Covey has set out to push from this worktree."""
    work: WorkCommit | None = None
    """The commit to push, once it has passed the check."""
    staged: list[str] = field(default_factory=list)
    log: str | None = None
    """The name of the check's log."""
    outcome: Outcome | None = None
    is_told: bool = False
    """Whether a caller has been given the outcome, or the owner has dismissed it."""

    @property
    def needs_person(self) -> bool:
        return bool(self.outcome and self.outcome.is_stop and not self.is_told and not self.is_fix)


@dataclass
class Progress:
    """What a submission is doing now. A later host works this out again, so it is not stored."""

    stage: Stage = "committing"
    sentence: str = "Its files are being committed."
    run: CheckRun | None = None
    approval: int | None = None
    """The card for the repository's check, while that is waited for."""
    followers: int = 0
    """How many calls are waiting for the outcome, whose answer makes a card for the person needless."""


class Submissions(StoredRecords[Submission], OtherUse):
    """The stored submissions. A worktree has its latest one."""

    def __init__(self, database: Database, worktrees: Worktrees) -> None:
        super().__init__(database, "submissions", Submission)
        self.ended: Signal[Submission] = Signal()
        self.progress = {one: Progress() for one in self if one.outcome is None}
        """The progress of each that has not ended."""
        present = {worktree.id for worktree in worktrees}
        for submission in self:
            if submission.worktree not in present:
                self.progress.pop(submission, None)
                self.remove(submission)

    def of(self, worktree: Worktree) -> Submission | None:
        return next((one for one in self if one.worktree == worktree.id), None)

    def check_free(self, worktree: Worktree) -> None:
        name = worktree.name
        if self.of(worktree) in self.progress:
            raise BusyError(
                advised(
                    f"{name} is being pushed",
                    use("pr wait", name),
                    " waits for that, and ",
                    use("pr cancel", name),
                    " stops it",
                )
            )

    def begin(self, submission: Submission, earlier: Submission | None) -> None:
        """Store a submission in place of its worktree's last one, which must have ended."""
        self.progress[submission] = Progress()
        try:
            self.add(submission)
        except BaseException:
            del self.progress[submission]
            raise
        if earlier:
            self.remove(earlier)

    def show(self, submission: Submission, stage: Stage, sentence: str, approval: int | None = None) -> None:
        progress = self.progress[submission]
        progress.stage = stage
        progress.sentence = sentence
        progress.approval = approval
        self.changed.emit()

    def end(self, submission: Submission, outcome: Outcome) -> None:
        submission.is_told = self.progress.pop(submission).followers > 0
        submission.outcome = outcome
        self.save(submission)
        self.ended.emit(submission)

    def mark_told(self, submission: Submission) -> None:
        if submission.outcome and not submission.is_told:
            submission.is_told = True
            self.save(submission)
