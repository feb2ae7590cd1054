"""Attempts: each is one agent's work on one task, in one worktree. A task may have several."""

import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from covey.base.signals import Signal
from covey.features.board.attempt_machine import STAGES, Stage, State
from covey.features.board.options import WorkOptions
from covey.features.board.usage import Usage
from covey.features.review.agent_reviews import ReviewStatus
from covey.features.rooms.messages import Sender
from covey.store.database import Database
from covey.store.stored_records import Record, StoredRecords

MAX_HISTORY = 60
_ENDED = "json_extract(record, '$.ended')"
_BUSY = ("prompting", "working", "checking", "review", "landing")
CheckStatus = Literal["passed", "failed", "conflict", "none"]


@dataclass(frozen=True)
class Changes:
    """The size of an attempt's diff, and the commits in the archive that keeps it."""

    files: list[str]
    """The first of the changed files."""
    count: int
    added: int
    removed: int
    old: str
    new: str
    revision: str
    left_out: list[str]
    """The files that are too large to keep."""


@dataclass(frozen=True)
class CheckResult:
    """How the latest check of an attempt ended. Its status is `none` if no check is set."""

    status: CheckStatus
    command: str | None
    output: str | None


@dataclass(frozen=True)
class ReviewResult:
    """The latest review of an attempt."""

    agent: str
    status: ReviewStatus
    text: str
    """The reviewer's notes, and whatever else it said."""


@dataclass(frozen=True)
class HistoryLine:
    """One thing that has happened to an attempt."""

    time: float
    text: str


@dataclass(frozen=True)
class Note:
    """What an attempt waits for just now."""

    text: str
    is_silent: bool
    """Whether no other card tells the person of that wait."""
    card: int | None = None
    """The card that is waited for."""
    since: float = field(default_factory=time.time, compare=False)


@dataclass
class FarWork:
    """What is known of the part of an attempt that is on another machine."""

    machine: int
    machine_name: str
    worktree: str
    """The name of the worktree there."""
    base_name: str = ""
    """The name of the base there."""
    brought: str | None = None
    """The commit with the files that were last brought from there."""
    mirrored: str | None = None
    """The revision of the worktree here just after that. It is None while the files are being put in place."""
    usage: Usage = field(default_factory=Usage)


@dataclass(eq=False)
class Attempt(Record):
    """One attempt. It outlasts the host, and is kept for as long as its task."""

    task: int
    room: int
    title: str
    hold: str
    """The key under which the board holds the task. An attempt with another key is stale, and cannot close it."""
    agent: str
    options: WorkOptions
    name: str
    """The name of the worktree."""
    state: State = field(default_factory=State)
    is_in_race: bool = False
    far: FarWork | None = None
    worktree: int | None = None
    pane: int | None = None
    """The agent's pane, by its id on the machine where it runs."""
    changes: Changes | None = None
    check: CheckResult | None = None
    review: ReviewResult | None = None
    reviewing: tuple[int, int] | None = None
    """The serial of the step that has started a review, and that review's id."""
    is_from_forge: bool = False
    """Whether the worktree began from the forge's base, and so can land only by a pull request."""
    by_pull_request: bool = False
    """Whether the person has chosen a pull request for work that would otherwise be merged."""
    pull: str | None = None
    """The address of the pull request."""
    commit: str | None = None
    """The commit that the base moved to, or the last one of the pull request that was merged."""
    usage: Usage = field(default_factory=Usage)
    is_measured: bool = False
    """Whether `usage` has been read since the last step began."""
    seconds: float = 0
    """How long the agent's turns have taken."""
    is_told: bool = False
    """Whether the person has dismissed the card for the present step."""
    cleared: str = ""
    """What has become of the worktree and its work, once the attempt is over."""
    history: list[HistoryLine] = field(default_factory=list)
    created: float = field(default_factory=time.time)
    since: float = field(default_factory=time.time)
    """When the present stage began."""
    ended: float | None = None

    @property
    def stage(self) -> Stage | None:
        """The stage, which is None once the work has landed or the attempt has been given up."""
        return STAGES.get(self.state.step)

    @property
    def is_busy(self) -> bool:
        """Whether the attempt goes on without the person."""
        return self.state.step in _BUSY

    @property
    def needs_pull_request(self) -> bool:
        return self.is_from_forge or self.by_pull_request or self.options.land == "pr"

    @property
    def holder(self) -> Sender:
        return Sender("the board", self.hold, "covey")

    @property
    def key(self) -> str:
        """A name for what the present step begins, which no other step of any attempt has."""
        return f"{self.hold} attempt {self.id} step {self.state.serial}"

    @property
    def whole_usage(self) -> Usage:
        return self.usage + self.far.usage if self.far else self.usage

    def record(self, text: str) -> None:
        self.history = [*self.history, HistoryLine(time.time(), text)][-MAX_HISTORY:]


class Attempts(StoredRecords[Attempt]):
    """The stored attempts. Those that have not ended are in memory, and iterating gives only those."""

    def __init__(self, database: Database) -> None:
        super().__init__(database, "attempts", Attempt, f"{_ENDED} IS NULL")
        self.began: Signal[Attempt] = Signal()
        self.moved: Signal[Attempt] = Signal()
        """The signal that an attempt has come to another step."""
        self.noted: Signal[Attempt] = Signal()
        self._notes: dict[Attempt, Note] = {}
        self._by_task: dict[int, list[Attempt]] = defaultdict(list)
        for attempt in self:
            self._by_task[attempt.task].append(attempt)

    def add_together(self, records: list[Attempt], alongside: Callable[[], object]) -> None:
        super().add_together(records, alongside)
        for attempt in records:
            self._by_task[attempt.task].append(attempt)
            self.began.emit(attempt)

    def active(self, task: int) -> list[Attempt]:
        """Return the attempts at a task that have a stage. Only a race has several."""
        return [one for one in self._by_task.get(task, ()) if one.stage]

    def all_of(self, task: int) -> list[Attempt]:
        """Return every attempt at a task, oldest first."""
        stored = self._read("json_extract(record, '$.task') = ?", task)
        return [self._all.get(one.id, one) for one in stored]

    def in_room(self, room: int) -> list[Attempt]:
        return [one for one in self if one.room == room]

    def note_of(self, attempt: Attempt) -> Note | None:
        return self._notes.get(attempt)

    def note(self, attempt: Attempt, text: str | None, is_silent: bool = False, card: int | None = None) -> None:
        """Say what an attempt waits for. A later host works this out again, so it is not stored."""
        note = Note(text, is_silent, card) if text else None
        if note != self._notes.get(attempt):
            self._notes.pop(attempt, None)
            if note:
                self._notes[attempt] = note
                self.noted.emit(attempt)
            self.changed.emit()

    def is_at_work(self, attempt: Attempt) -> bool:
        """Whether an attempt is worth a command's wait. A clean-up that waits for a link is not."""
        return attempt.is_busy or (attempt.state.step == "ending" and attempt not in self._notes)

    def end(self, attempt: Attempt) -> None:
        """Store an attempt for the last time, and let it leave the memory."""
        attempt.ended = time.time()
        del self._all[attempt.id]
        self._by_task[attempt.task].remove(attempt)
        if not self._by_task[attempt.task]:
            del self._by_task[attempt.task]
        self.save(attempt)

    def delete_ended(self, task: int) -> list[int]:
        """Delete a task's attempts that have ended, and return their ids."""
        statement = f"DELETE FROM attempts WHERE json_extract(record, '$.task') = ? AND {_ENDED} RETURNING id"
        return [row[0] for row in self._database.execute(statement, task)]
