"""Tasks, attempts, runs and races as callers and pages are shown them."""

from dataclasses import dataclass, replace
from typing import Self

from pydantic import BaseModel

from covey.agents.transcripts.spending import Spending
from covey.base.ids import PaneId, RoomName, SentenceField, WorkspaceId
from covey.base.redact import mask
from covey.base.text import counted, valid
from covey.features.board.attempt_machine import Cause, Ending, Stage
from covey.features.board.attempts import Attempt, Attempts, CheckResult, CheckStatus, HistoryLine, ReviewResult
from covey.features.board.options import Land
from covey.features.board.races import Race, RaceRecords, RaceStatus, Verdict
from covey.features.board.runs import Run, Runs
from covey.features.board.scheduler import Scheduler
from covey.features.board.wording import describe
from covey.features.machines.machines import Machines
from covey.features.review.agent_reviews import ReviewStatus
from covey.features.rooms.rooms import Room, Rooms
from covey.features.rooms.task_view import TaskView
from covey.features.rooms.tasks import Task, Tasks
from covey.git.names import short_ref

HERE = "here"
"""The word for this machine in a list of machines."""
_FURTHEST_FIRST: tuple[Stage, ...] = ("landing", "working", "checking", "review", "ready", "stuck")


def spent(spending: Spending | None) -> str:
    """Return some spending in a few words. A cost is at list prices, whatever the account pays."""
    if spending is None:
        return "tokens unknown"
    cost = "price unknown" if spending.cost is None else f"about ${spending.cost:,.2f}"
    return f"{counted(spending.tokens, 'token')}, {cost}"


class AttemptView(BaseModel):
    """One attempt, as its card on the board shows it."""

    attempt: int
    task: int
    name: str
    """The name of its worktree."""
    agent: str
    machine: str | None
    pane: PaneId | None
    stage: Stage | None
    """None once the attempt is over."""
    ending: Ending | None
    cause: Cause | None
    """The kind of reason that it is stuck for."""
    sentence: SentenceField
    """What it is doing, why it is stuck, or how it has ended."""
    is_in_race: bool
    needs_pull_request: bool
    """Whether it lands by a pull request, whatever `task land` is told."""
    tries: int
    """How many problems have gone back to its agent."""
    since: float
    seconds: float
    """How long its agent's turns have taken."""
    changed: int
    """How many files it has changed."""
    added: int
    removed: int
    check: CheckStatus | None
    review: ReviewStatus | None
    pull: str | None
    commit: str | None
    spending: Spending | None

    def size(self) -> str:
        return f"{counted(self.changed, 'file')}, +{self.added:,} -{self.removed:,}"


class AttemptDetail(AttemptView):
    """All that is known of an attempt."""

    files: list[str]
    answer: str | None
    """What its agent has said of the work."""
    check_result: CheckResult | None
    review_result: ReviewResult | None
    history: list[HistoryLine]
    conversations: list[str]
    """The agent of each conversation that is on record, in the order in which `task transcript` counts them."""

    def masked(self) -> Self:
        check = self.check_result
        if check is None:
            return self
        masked = replace(
            check, command=check.command and mask(check.command), output=check.output and mask(check.output)
        )
        return self.model_copy(update={"check_result": masked})

    def lines(self) -> list[str]:
        where = f" on {self.machine}" if self.machine else ""
        lines = [f"{self.name}, by {self.agent}{where}: {self.stage or self.ending}. {self.sentence}"]
        lines.append(f"  {self.size()}; {self.seconds:,.0f} s of work; {spent(self.spending)}")
        if (check := self.check_result) and check.command:
            lines += [
                f"  Check {check.status}: {check.command}",
                *_indented(check.output if check.status != "passed" else None),
            ]
        if review := self.review_result:
            lines += [f"  Review by {review.agent}: {review.status}", *_indented(review.text)]
        if self.answer and self.stage:
            lines += ["  Its agent says:", *_indented(self.answer)]
        return lines


def _indented(text: str | None) -> list[str]:
    return [f"    {line}" for line in (text or "").splitlines()]


class BoardTask(TaskView):
    """A task, with how far the board has come with it."""

    stage: Stage | None
    """None unless the board is at work on the task."""
    reason: SentenceField | None
    """What its attempt is doing, or why that is stuck."""
    queued: bool
    """Whether a run is going to start the task."""

    def _heading(self) -> str:
        if self.stage:
            return f"{self.task} [{self.stage}]"
        heading = super()._heading()
        return f"{heading.removesuffix(']')}, queued]" if self.queued else heading

    def line(self) -> str:
        return f"{super().line()} => {self.reason}" if self.stage == "stuck" else super().line()


class RunView(BaseModel):
    """A room's run that has paused, or else its latest."""

    is_going: bool
    paused: str | None
    """Why the run starts nothing new."""
    is_full: bool
    """Whether the run waits for the person to land or mend some work before it starts more."""
    asked_by: str
    base: str
    agents: list[str]
    parallel: int
    max_waiting: int
    land: Land
    review: str | None
    check: str | None
    """The check that was given in place of the workspace's."""
    tries: int
    handoff: list[str]
    machines: list[str]
    budget: float | None
    spent: float | None
    """The known cost so far, in a run with a budget."""


class RaceView(BaseModel):
    """A race that nobody has won yet. Its entries are the attempts at its task."""

    task: int
    status: RaceStatus
    judge: str | None
    verdict: Verdict | None


class BoardView(BaseModel):
    """What is under way on one room's board."""

    room: RoomName
    workspace: WorkspaceId | None
    """The workspace whose main room this is."""
    run: RunView | None
    attempts: list[AttemptView]
    races: list[RaceView]


@dataclass
class BoardViews:
    """Makes the views."""

    tasks: Tasks
    attempts: Attempts
    runs: Runs
    races: RaceRecords
    scheduler: Scheduler
    rooms: Rooms
    machines: Machines

    def sentence(self, attempt: Attempt) -> str:
        note = self.attempts.note_of(attempt) if attempt.is_busy else None
        return note.text if note else valid(describe(attempt))

    def pane_of(self, attempt: Attempt) -> int | None:
        if attempt.pane is None or attempt.ended:
            return None
        if attempt.far is None:
            return attempt.pane
        machine = self.machines.find(attempt.far.machine_name)
        return machine.numbering.id(attempt.pane) if machine and machine.id == attempt.far.machine else None

    def attempt(self, attempt: Attempt) -> AttemptView:
        changes = attempt.changes
        return AttemptView(
            attempt=attempt.id,
            task=attempt.task,
            name=attempt.name,
            agent=attempt.agent,
            machine=attempt.far.machine_name if attempt.far else None,
            pane=self.pane_of(attempt),
            stage=attempt.stage,
            ending=attempt.state.ending,
            cause=attempt.state.cause,
            sentence=self.sentence(attempt),
            is_in_race=attempt.is_in_race,
            needs_pull_request=attempt.is_from_forge or attempt.options.land == "pr",
            tries=attempt.state.tries,
            since=attempt.since,
            seconds=attempt.seconds,
            changed=changes.count if changes else 0,
            added=changes.added if changes else 0,
            removed=changes.removed if changes else 0,
            check=attempt.check.status if attempt.check else None,
            review=attempt.review.status if attempt.review else None,
            pull=attempt.pull,
            commit=attempt.commit,
            spending=attempt.whole_usage.spending,
        )

    def detail(self, attempt: Attempt) -> AttemptDetail:
        return AttemptDetail(
            **dict(self.attempt(attempt)),
            files=attempt.changes.files if attempt.changes else [],
            answer=attempt.state.answer,
            check_result=attempt.check,
            review_result=attempt.review,
            history=attempt.history,
            conversations=[one.agent for one in attempt.whole_usage.conversations],
        )

    def progress(self, task: Task) -> dict[str, object]:
        """Return the fields that a `BoardTask` adds. A race is at the stage of the entry that matters most."""
        active = self.attempts.active(task.id)
        first = min(active, key=lambda one: _FURTHEST_FIRST.index(one.stage or "stuck"), default=None)
        reason = self.sentence(first) if first else None
        return {"stage": first.stage if first else None, "reason": reason, "queued": self.runs.will_start(task)}

    def task(self, task: Task, body: str | None = None) -> BoardTask:
        return BoardTask.of(task, body, **self.progress(task))

    def run(self, run: Run) -> RunView:
        options = run.options
        return RunView(
            is_going=self.scheduler.is_going(run),
            paused=run.paused,
            is_full=self.scheduler.is_full(run),
            asked_by=options.work.asker.name,
            base=short_ref(options.work.base),
            agents=list(options.agents),
            parallel=options.parallel,
            max_waiting=options.max_waiting,
            land=options.work.land,
            review=next(iter(options.work.reviewers), None),
            check=options.work.check,
            tries=options.work.tries,
            handoff=list(options.work.handoff),
            machines=[name or HERE for name in options.machines],
            budget=run.budget_now,
            spent=None if options.budget is None else run.spent,
        )

    def race(self, race: Race) -> RaceView:
        return RaceView(task=race.task, status=self.races.status(race), judge=race.judge, verdict=race.verdict)

    def _board(self, room: Room) -> BoardView:
        run = max(self.runs.in_room(room.id), key=lambda one: (bool(one.paused), one.id), default=None)
        return BoardView(
            room=room.name,
            workspace=room.workspace,
            run=self.run(run) if run else None,
            attempts=[self.attempt(one) for one in self.attempts.in_room(room.id) if one.stage],
            races=[self.race(one) for one in self.races if one.room == room.id],
        )

    def boards(self) -> list[BoardView]:
        """Return the board of each workspace's main room, and of any other room that has had a run or a race."""
        in_use = {*(one.room for one in self.runs), *(one.room for one in self.attempts)}
        return [self._board(room) for room in self.rooms if room.workspace is not None or room.id in in_use]
