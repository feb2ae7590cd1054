"""Races: several attempts at one task at once, of which the person picks one."""

from dataclasses import dataclass, field, replace
from typing import Literal

from covey.access.policy.policy import Group, Policy, Risk
from covey.agents.catalog import Catalog
from covey.agents.delivery.turns import Turns
from covey.base.errors import CoveyError, WrongStateError
from covey.base.redact import redact
from covey.base.signals import Throttle, background, until
from covey.base.text import shortened
from covey.features.board import judging, prompts
from covey.features.board.attempts import Attempt, Attempts
from covey.features.board.holds import Holds, new_attempt
from covey.features.board.kept_diffs import KeptDiffs
from covey.features.board.options import WorkOptions
from covey.features.panes.starter import PaneStarter
from covey.features.rooms.tasks import Task, Tasks
from covey.git import diff
from covey.git.program import off_loop
from covey.store.database import Database
from covey.store.stored_records import Record, StoredRecords
from covey.workspace.closing import Closer
from covey.workspace.names import numbered
from covey.workspace.pane import PaneRecord
from covey.workspace.panes import Panes
from covey.workspace.tabs import Place
from covey.workspace.workspaces import Workspaces

MAX_ENTRIES = 8
_VERDICT_LENGTH = 4000
RaceStatus = Literal["racing", "judging", "finished", "landing"]


@dataclass(frozen=True)
class Verdict:
    """What a judge has said."""

    winner: str | None
    """The name of the best entry, if the judge has named one."""
    text: str


@dataclass(eq=False)
class Race(Record):
    """One race. It is kept until one of its entries has landed, or all have been given up."""

    task: int
    room: int
    hold: str
    judge: str | None
    turn: int | None = None
    """The judge's turn."""
    judged: list[str] = field(default_factory=list)
    """The names of the entries that the judge was shown, in the order of their letters."""
    verdict: Verdict | None = None
    is_told: bool = False
    """Whether the person has dismissed the card that asks for a pick."""


class RaceRecords(StoredRecords[Race]):
    """The stored races."""

    def __init__(self, database: Database, attempts: Attempts) -> None:
        super().__init__(database, "races", Race)
        self._attempts = attempts

    def of(self, task: int) -> Race | None:
        return next((one for one in self if one.task == task), None)

    def entries(self, race: Race) -> list[Attempt]:
        return [one for one in self._attempts.active(race.task) if one.hold == race.hold]

    def status(self, race: Race) -> RaceStatus:
        entries = self.entries(race)
        if any(one.stage == "landing" for one in entries):
            return "landing"
        if any(one.is_busy or not one.is_measured for one in entries):
            return "racing"
        return "judging" if race.judge and race.verdict is None else "finished"

    def dismiss(self, race: Race) -> None:
        race.is_told = True
        self.save(race)


@dataclass
class Races:
    """Starts races, has them judged, and lands the entry that is picked."""

    records: RaceRecords
    attempts: Attempts
    holds: Holds
    tasks: Tasks
    kept_diffs: KeptDiffs
    catalog: Catalog
    starter: PaneStarter
    panes: Panes
    closer: Closer
    turns: Turns
    workspaces: Workspaces
    policy: Policy
    _being_judged: set[Race] = field(default_factory=set)

    def resume(self) -> None:
        looking = Throttle(self._look)
        self.attempts.changed.connect(lambda: looking.ask(0))
        self._look()

    def begin(self, task: Task, agents: list[str], options: WorkOptions, judge: str | None) -> Race:
        """Give a task to each of some agents. Each has one turn, since help would blur the comparison."""
        first = new_attempt(task, agents[0], replace(options, tries=0), None)
        entries: list[Attempt] = []
        for agent in agents:
            names = numbered(f"race-{task.id}-{agent}")
            name = next(name for name in names if all(name != one.name for one in entries))
            entries.append(replace(first, agent=agent, name=name, is_in_race=True))
        race = Race(task.id, task.room, first.hold, judge)
        self.records.add(race)
        self.tasks.put_in_run([task.id], None)
        self.holds.begin(task, entries)
        return race

    def _look(self) -> None:
        for race in self.records:
            status = self.records.status(race)
            if not self.records.entries(race):
                self.records.remove(race)
            elif status == "judging" and race not in self._being_judged:
                self._being_judged.add(race)
                background(self._judge(race))
            elif status != "finished" and race.is_told:
                race.is_told = False
                self.records.save(race)

    async def _judge(self, race: Race) -> None:
        try:
            race.verdict = await self._verdict(race)
        except CoveyError as error:
            race.verdict = Verdict(None, f"There is no verdict. {error}")
        finally:
            self._being_judged.discard(race)
        for entry in self.records.entries(race):
            if entry.name == race.verdict.winner:
                entry.record(f"The judge, {race.judge}, chose it. {race.verdict.text}")
                self.attempts.save(entry)
        self.records.save(race)

    async def _verdict(self, race: Race) -> Verdict:
        turn = self.turns.get(race.turn or await self._start_judge(race))
        await until(lambda: turn.ended, self.turns.ended, timeout=None)
        pane = self.panes.get(turn.pane)
        if pane and not pane.ended and not pane.record.closes:
            await self.closer.close([pane])
        if turn.status != "answered":
            raise WrongStateError(f"The judge's turn ended as {turn.status}: {turn.reason or 'it gave no reason'}.")
        place, text = judging.read_verdict(turn.reply or "", len(race.judged))
        key = ", ".join(f"{judging.letter(number)} is {name}" for number, name in enumerate(race.judged))
        return Verdict(None if place is None else race.judged[place], f"{shortened(text, _VERDICT_LENGTH)}\n({key}.)")

    async def _start_judge(self, race: Race) -> int:
        entries = [one for one in self.records.entries(race) if one.changes]
        if not entries:
            raise WrongStateError("No entry has changed anything.")
        options = entries[0].options
        caller = options.speaker(race.task)
        self.policy.check(options.asker.caller(self.panes), "race", Group.HOST, Risk(amounts_to="new"))
        workspace = self.workspaces[options.workspace]
        env = await self.workspaces.environment(workspace)
        task = self.tasks.get(race.task, None)
        text = shortened(prompts.task_text(task, self.tasks.body_of(task)), prompts.RESULTS_LENGTH)
        prompt = judging.judge_prompt(text, [await off_loop(self._contender, one, env) for one in entries])
        agent = self.catalog.named(race.judge or "")
        once = bool(agent.launch.once)
        record = PaneRecord(workspace.id, workspace.folder, agent=agent.id, closes=once, depth=options.depth)
        launch = await self.starter.prepare(caller, record, [], prompt, once=once, skip_approvals=False)
        race.judged = [one.name for one in entries]
        race.turn = (await self.starter.start(caller, launch, Place(alone=True)))[1]
        self.records.save(race)
        return race.turn or 0

    def _contender(self, attempt: Attempt, env: dict[str, str]) -> judging.Contender:
        text = ""
        if changes := attempt.changes:
            new = self.kept_diffs.stored(attempt.id, changes, env)
            text = redact(diff.raw_patch(new, changes.old, [], binary=False).decode(errors="replace"))
        return judging.Contender(attempt.check.status if attempt.check else "not run", text)
