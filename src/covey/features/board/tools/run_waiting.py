"""Waiting for a run on behalf of a call, printing how it goes meanwhile, and the answer at the end."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from covey.agents.detect.watchers import Watchers
from covey.api.results import Waited
from covey.api.tool import Call
from covey.api.topics import AnySignal
from covey.base.errors import NotFoundError
from covey.base.hints import advised, option, use
from covey.base.ids import Sentence
from covey.base.signals import until
from covey.base.text import counted, first_few, one_line
from covey.base.time_slices import paced
from covey.base.waits import Awaited, awaiting
from covey.features.board.attempts import Attempt, Attempts
from covey.features.board.races import RaceRecords
from covey.features.board.runs import Run, Runs
from covey.features.board.scheduler import Scheduler
from covey.features.board.tools.listing import TaskList
from covey.features.board.views import BoardViews
from covey.features.landing.check_printing import CheckPrinter, printing
from covey.features.rooms.rooms import Room
from covey.features.rooms.tasks import Task, Tasks
from covey.features.worktrees.setup_runner import SetupRunner

_STANDINGS = {
    "done": "done",
    "ready": "ready to land",
    "stuck": "stuck",
    "open": "not begun",
    "waiting": "waiting for others",
    "claimed": "taken by someone else",
}


class RunResult(TaskList, Waited):
    """How the tasks of a run stand."""

    paused: str | None
    """Why the run starts nothing new."""
    is_at_rest: bool
    """Whether nothing more will happen until the person, or a forge, does something."""
    is_full: bool
    """Whether the run starts no more until some work has been landed or mended."""
    stranded: list[int]
    """The tasks that follow one which nobody is doing and no run has."""
    note: str = ""
    """What the run has been started with."""

    def lines(self) -> Iterator[str]:
        yield from (task.line() for task in self.tasks)
        counts = Counter(_STANDINGS.get(task.stage or task.status, "under way") for task in self.tasks)
        standings = ", ".join(f"{count:,} {standing}" for standing, count in counts.items())
        yield f"Of {counted(len(self.tasks), 'task')}: {standings}." if standings else "The run has no tasks."
        stages = {task.stage for task in self.tasks}
        if "ready" in stages:
            yield Sentence(
                use("task show", "ID"),
                " and ",
                use("task diff", "ID"),
                " show work that is ready, and ",
                use("task land", "ID"),
                " lands it.",
            )
        if "stuck" in stages:
            yield Sentence(
                use("task retry", "ID", "TEXT"),
                " has a stuck task go on, and ",
                use("task cancel", "ID"),
                " gives it up.",
            )
        if self.is_full:
            yield Sentence("No more tasks start while this many wait for you; ", option("max_waiting"), " raises that.")
        if self.stranded:
            numbers = first_few(list(map(str, self.stranded)), 8)
            yield Sentence(f"These follow a task that nobody is doing: {numbers}. ", use("task run"), " runs that too.")
        if self.paused:
            yield Sentence(f"The run has paused. {self.paused} ", use("task resume"), " goes on.")
        if not self.is_at_rest:
            yield Sentence(
                f"{self.note}\nThe run goes on; ",
                use("task wait"),
                " waits for it, and ",
                use("task pause"),
                " pauses it.",
            ).lstrip()

    def exit_code(self) -> int:
        is_stuck = any(task.stage == "stuck" for task in self.tasks)
        return 1 if (is_stuck or self.stranded) and self.is_at_rest else super().exit_code()


class Narration(CheckPrinter):
    """Prints a line for each step of some attempts."""

    def __init__(self, views: BoardViews, is_owner: bool) -> None:
        super().__init__(tuple, is_owner)
        self._views = views
        self._lines: list[str] = []
        self._said: dict[int, str] = {}

    def say(self, text: str) -> None:
        self._lines.append(self._line(text))

    def hear(self, attempt: Attempt) -> None:
        name = attempt.name if attempt.is_in_race else f"Task {attempt.task}"
        text = f"{name} {attempt.stage or attempt.state.ending}: {one_line(self._views.sentence(attempt))}"
        if self._said.get(attempt.id) != text:
            self._said[attempt.id] = text
            self.say(text)

    def output(self) -> str:
        text = "".join(self._lines)
        self._lines.clear()
        return text


@dataclass
class BoardWaits:
    """Waits for the board to come to rest."""

    tasks: Tasks
    attempts: Attempts
    runs: Runs
    scheduler: Scheduler
    views: BoardViews
    watchers: Watchers
    races: RaceRecords
    setups: SetupRunner

    def _awaited(self, is_about: Callable[[Attempt], bool]) -> Awaited:
        attempts = [one for one in self.attempts if is_about(one)]
        at_work = [one for one in attempts if self.attempts.is_at_work(one)]
        tasks = {one.task for one in attempts}
        judges = [race.turn for race in self.races if race.task in tasks and race.turn and not race.verdict]
        worktrees = [one.worktree for one in at_work if one.worktree]
        checks = (note.card for note in filter(None, map(self.attempts.note_of, at_work)))
        stages = Counter(one.stage or "ending" for one in at_work)
        standing = ", ".join(f"{count:,} {stage}" for stage, count in stages.items())
        return Awaited(
            "Waiting for the judge" if judges else f"Waiting for the board: {standing}".removesuffix(": "),
            panes=list(filter(None, map(self.views.pane_of, at_work))),
            turns=[*judges, *(one.reviewing[1] for one in at_work if one.reviewing)],
            cards=list(filter(None, [*checks, *map(self.setups.cards.get, worktrees)])),
        )

    async def wait(
        self,
        call: Call,
        is_about: Callable[[Attempt], bool],
        is_over: Callable[[], object],
        seconds: float | None,
        *changes: AnySignal,
        heading: str = "",
    ) -> bool:
        """Wait for a condition, and print the steps of some attempts meanwhile. False means that the time ran out."""
        narration = Narration(self.views, call.caller.is_owner)

        def hear(attempt: Attempt) -> None:
            if is_about(attempt) and call.progress:
                narration.hear(attempt)

        if heading:
            narration.say(heading)
        for attempt in self.attempts:
            hear(attempt)
        with self.attempts.moved.listening(hear), self.attempts.noted.listening(hear):
            async with printing(call, self.watchers, narration, self.attempts.changed):
                with awaiting(
                    lambda: self._awaited(is_about), self.attempts.changed, self.attempts.noted, self.races.changed
                ):
                    return await until(is_over, self.attempts.changed, self.tasks.changed, *changes, timeout=seconds)

    async def for_run(self, call: Call, room: Room, seconds: float | None, note: str = "") -> RunResult:
        follow: dict[str, object] = {"action": "wait"} if seconds is None else {"action": "wait", "timeout": seconds}
        call.on_loss("task", follow | {"room": room.name} if call.caller.acts_for_owner else follow)
        heading = note and f"{note}\nCtrl+C stops only this wait; `task pause` starts nothing new."
        in_time = await self.wait(
            call,
            lambda one: one.room == room.id and not one.is_in_race,
            lambda: self.scheduler.is_at_rest(room.id),
            seconds,
            self.runs.changed,
            heading=heading,
        )
        result = await self.result(room)
        result.timed_out = not in_time
        return result

    async def for_task(self, call: Call, task: Task, seconds: float | None) -> bool:
        """Wait until a task has landed and been cleared away, or needs the person."""

        def is_at_rest() -> bool:
            return not any(one.task == task.id and self.attempts.is_at_work(one) for one in self.attempts)

        return await self.wait(call, lambda one: one.task == task.id, is_at_rest, seconds)

    def runs_in(self, room: Room) -> list[Run]:
        if runs := self.runs.in_room(room.id):
            return runs
        raise NotFoundError(advised(f"The board of {room.name} has had no run", use("task run"), " starts one"))

    async def result(self, room: Room, note: str = "") -> RunResult:
        runs = self.runs_in(room)
        is_at_rest = self.scheduler.is_at_rest(room.id)
        tasks = self.tasks.in_runs(room.id)
        members = {task.id for task in tasks}
        outside = [self.tasks.get(one, None) for one in {one for task in tasks for one in task.waits_for} - members]
        unattended = {task.id for task in outside if task.holder_key is None}
        return RunResult(
            tasks=[self.views.task(task) async for task in paced(tasks)],
            paused=next((run.paused for run in runs if run.paused), None),
            is_at_rest=is_at_rest,
            is_full=any(map(self.scheduler.is_full, runs)),
            stranded=[task.id for task in tasks if unattended.intersection(task.waits_for)],
            note=note,
        )
