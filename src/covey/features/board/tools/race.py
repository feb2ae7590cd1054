"""`race`: give one task to several agents, compare their work, and land the best."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from covey.access.identity.device_rights import may_act, may_look
from covey.access.policy.policy import Group, Risk
from covey.agents.catalog import Catalog
from covey.api.arguments import ONE_OR_MANY, AgentName, Id, Word, not_over_mcp, only_in_help
from covey.api.redaction_kinds import Prose
from covey.api.results import Waited, table
from covey.api.tool import A, Call, Plan, R, giving
from covey.base.errors import ChangedError, NotFoundError, WrongStateError
from covey.base.hints import advised, option, use
from covey.base.ids import Sentence
from covey.base.text import one_line, shortened
from covey.features.board import agent_choice
from covey.features.board.attempts import Attempt
from covey.features.board.decisions import Decisions
from covey.features.board.races import MAX_ENTRIES, RaceRecords, Races, RaceStatus, Verdict
from covey.features.board.tools.base import TaskTool, asker_for
from covey.features.board.tools.run_waiting import BoardWaits
from covey.features.board.tools.work_options import WaitArgs, WorkArgs, WorkPlanner
from covey.features.board.views import AttemptDetail, spent
from covey.features.rooms.listing import Text
from covey.features.rooms.rooms import Room
from covey.features.rooms.tasks import Task
from covey.features.worktrees.titles import title_of
from covey.git.names import name_list, short_ref


class StartRaceArgs(WorkArgs):
    prompt: Annotated[Text, only_in_help("the task")] | None = None
    agents: Annotated[list[AgentName], ONE_OR_MANY, Field(max_length=MAX_ENTRIES), only_in_help("two or more")]
    judge: Annotated[AgentName, only_in_help("an agent that compares the entries")] | None = None
    task: Annotated[Id, not_over_mcp("a task of the board, in place of a prompt")] | None = None

    @model_validator(mode="after")
    def _one_task(self) -> Self:
        if bool((self.prompt or "").strip()) == bool(self.task):
            raise ValueError(Sentence("`race` needs either a prompt or ", option("task"), "."))
        if len(self.agents) < 2:
            raise ValueError(
                Sentence(
                    "`race` needs at least two agents, as in ",
                    option("agents", "claude,codex"),
                    "; one may be named twice.",
                )
            )
        return self


class ShowRaceArgs(WaitArgs):
    task: Annotated[Id, not_over_mcp("the race's task; default the latest")] | None = None
    no_wait: Annotated[bool, not_over_mcp()] = False


class PickArgs(WaitArgs):
    name: Annotated[Word, Field(max_length=200), only_in_help("an entry, as `race show` lists it")]
    pr: Annotated[bool, not_over_mcp("open a pull request, in place of merging")] = False
    no_wait: Annotated[bool, not_over_mcp()] = False


class RaceResult(Prose, Waited):
    """The entries of a race, side by side."""

    task: int
    status: RaceStatus | Literal["over"]
    entries: list[AttemptDetail]
    judge: str | None
    verdict: Verdict | None
    has_failed: bool = False
    """Whether the entry that was picked has not landed."""

    def exit_code(self) -> int:
        return 1 if self.has_failed else super().exit_code()

    def with_output_masked(self) -> Self:
        return self.model_copy(update={"entries": [one.masked() for one in self.entries]})

    def plain(self) -> str:
        rows = [["NAME", "STAGE", "CHECK", "DIFF", "TIME", "USED", "SAYS"]]
        for one in self.entries:
            says = one.sentence if one.stage != "ready" else one.answer or ""
            facts = [one.stage or one.ending or "", one.check or "-", one.size(), f"{one.seconds:,.0f} s"]
            rows.append([one.name, *facts, spent(one.spending), shortened(one_line(says), 100)])
        lines = [table(rows, cut=("SAYS", "USED", "TIME"))]
        if verdict := self.verdict:
            lines.append(f"{self.judge} chose {verdict.winner or 'none'}. {verdict.text}")
        if self.status == "finished":
            attempts = name_list([f"{one.attempt} ({one.agent})" for one in self.entries], MAX_ENTRIES)
            lines.append(Sentence(use("task diff", self.task, attempt="N"), f" shows the work of {attempts}."))
            lines.append(
                Sentence(
                    use("race pick", "NAME"), " lands one, and ", use("task cancel", self.task), " gives them all up."
                )
            )
        elif self.status in ("racing", "judging"):
            lines.append(Sentence(f"The race is {self.status}; ", use("race show", self.task), " waits for it."))
        return "\n".join(lines)

    def source(self) -> str | None:
        return "the agents of a race"


class RaceTool(TaskTool[A, R]):
    """What the subcommands of `race` share."""

    name = "race"
    description = "Give several agents one task."
    overview = "Give one task to several agents, compare their work, and land the best."
    group = Group.HOST
    positional: ClassVar[tuple[str, ...]] = ()

    records: RaceRecords
    waits: BoardWaits

    def result(self, task: int) -> RaceResult:
        race = self.records.of(task)
        raced = [one for one in self.attempts.all_of(task) if one.is_in_race]
        if not raced:
            raise NotFoundError(f"Task {task} has had no race.")
        entries = [self.views.detail(one) for one in raced if one.hold == raced[-1].hold]
        if race is None or not self.records.entries(race):
            return RaceResult(task=task, status="over", entries=entries, judge=None, verdict=None)
        return RaceResult(
            task=task, status=self.records.status(race), entries=entries, judge=race.judge, verdict=race.verdict
        )

    async def wait(self, call: Call, task: int, seconds: float | None) -> RaceResult:
        def is_over() -> bool:
            race = self.records.of(task)
            is_at_work = any(one.task == task and self.attempts.is_at_work(one) for one in self.attempts)
            return not is_at_work and (race is None or self.records.status(race) not in ("racing", "judging"))

        call.on_loss("race", {"action": "show", "task": task} | ({} if seconds is None else {"timeout": seconds}))
        in_time = await self.waits.wait(call, lambda one: one.task == task, is_over, seconds, self.records.changed)
        result = self.result(task)
        result.timed_out = not in_time
        return result


class StartRace(RaceTool[StartRaceArgs, RaceResult]):
    action = "start"
    summary = "Give one task to each of some agents, in a worktree of its own, and compare what they do."
    is_default = True
    takes_first_word = True
    positional = ("prompt",)
    from_stdin = ("prompt",)
    examples = ("race 'Make the search faster' --agents claude,codex --judge gemini",)

    planner: WorkPlanner
    races: Races
    catalog: Catalog

    async def plan(self, call: Call, args: StartRaceArgs) -> Plan[RaceResult]:
        room = self.room(call, args)
        ground = await self.planner.groundwork(call, room, args)
        agents = [agent_choice.taking_prompts(self.catalog, name) for name in args.agents]
        judge = self.planner.answering(args.judge) if args.judge else None
        await agent_choice.check_installed(filter(None, [*agents, judge]), ground.spec.source.git.env)
        text = self._text(self._free_task(room, args.task)) if args.task else (args.prompt or "").strip()

        def act() -> RaceResult:
            by = self.begin(call)
            if args.task:
                task = self._free_task(room, args.task)
                if self._text(task) != text:
                    raise ChangedError(f"Task {task.id} has changed meanwhile, so nothing was started.")
            else:
                self.tasks.check_room_for(room.id, 1)
                title = title_of(text) or "A race"
                task = self.tasks.add(room.id, title, [], by, body=None if text == title else text)
            self.races.begin(task, [agent.id for agent in agents], ground.options, judge.id if judge else None)
            return self.result(task.id)

        sentence = f"have {name_list([agent.name for agent in agents], MAX_ENTRIES)} each do one task"
        if judge:
            sentence += f", and {judge.name} judge them"
        risk = Risk(self.planner.warning(agents, ground.options.workspace), amounts_to="new")
        return Plan(sentence, giving(act), f"{text}\n\n{ground.check_sentence()}", risk=risk)

    async def follow(self, call: Call, args: StartRaceArgs, result: RaceResult, seconds: float) -> RaceResult:
        return result if args.no_wait else await self.wait(call, result.task, args.seconds(call, seconds))

    def _text(self, task: Task) -> str:
        return f"{task.title}\n{self.tasks.body_of(task) or ''}".strip()

    def _free_task(self, room: Room, number: int) -> Task:
        task = self.tasks.get(number, room.id)
        if task.status != "open":
            raise WrongStateError(f"Task {task.id} is {task.status}, and only an open one can be raced.")
        return task


class ShowRace(RaceTool[ShowRaceArgs, RaceResult]):
    action = "show"
    summary = "Wait for a race to finish, and compare its entries."
    positional = ("task",)
    for_devices = (may_look("board", "task", "no_wait", "room"),)
    examples = ("race show",)

    async def plan(self, call: Call, args: ShowRaceArgs) -> Plan[RaceResult]:
        room = self.room(call, args)
        latest = [one.task for one in self.records if one.room == room.id][-1:]
        if not (args.task or latest):
            raise NotFoundError(advised("No race is under way", use("race", "PROMPT", agents="A,B"), " starts one"))
        task = self.find(call, room, args.task or latest[0])
        return Plan(f"see the race for task {task.id}", giving(lambda: self.result(task.id)), risk=Risk(reads=True))

    async def follow(self, call: Call, args: ShowRaceArgs, result: RaceResult, seconds: float) -> RaceResult:
        return result if args.no_wait else await self.wait(call, result.task, args.seconds(call, seconds))


class PickWinner(RaceTool[PickArgs, RaceResult]):
    action = "pick"
    summary = "Land one entry. Once it has landed, the work of the others is saved, and they are removed."
    positional = ("name",)
    over_mcp = False
    for_devices = (may_act("board", "name", "no_wait", "room"),)
    examples = ("race pick search-codex",)

    decisions: Decisions

    async def plan(self, call: Call, args: PickArgs) -> Plan[RaceResult]:
        entry = self._entry(call, self.room(call, args), args.name)
        revision = await self.decisions.revision_to_land(entry, None)

        def act() -> RaceResult:
            self.decisions.accept(entry, revision, asker_for(call.caller), args.pr)
            return self.result(entry.task)

        how = "as a pull request" if args.pr or entry.needs_pull_request else f"on {short_ref(entry.options.base)}"
        sentence = f"land {entry.name} {how}, and then remove the other entries of its race"
        return Plan(sentence, giving(act), "\n".join(self.views.detail(entry).lines()))

    async def follow(self, call: Call, args: PickArgs, result: RaceResult, seconds: float) -> RaceResult:
        if args.no_wait:
            return result
        answer = await self.wait(call, result.task, args.seconds(call, seconds))
        answer.has_failed = answer.status == "finished"
        return answer

    def _entry(self, call: Call, room: Room, name: str) -> Attempt:
        """Return the entry of a name, or the only one by an agent of that name."""
        entries = [one for one in self.attempts if one.is_in_race and one.stage]
        entries = [one for one in entries if call.caller.acts_for_owner or one.room == room.id]
        found = [one for one in entries if one.name.casefold() == name.casefold()]
        found = found or [one for one in entries if one.agent == name.casefold() and one.room == room.id]
        if len(found) != 1:
            known = (
                f"choose among {name_list([one.name for one in found or entries], MAX_ENTRIES)}"
                if entries
                else "no race is under way"
            )
            raise NotFoundError(f"{name[:80]!r} is not one entry of a race; {known}.")
        return found[0]
