"""`task run`, which chooses the tasks, agents and machines of a run and starts it."""

import asyncio
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from covey.access.policy.policy import Group, Risk
from covey.agents.catalog import Catalog
from covey.api.arguments import ONE_OR_MANY, AgentName, Id, Word, briefly, not_over_mcp, only_in_help
from covey.api.tool import Call, Plan
from covey.base.errors import ChangedError, LimitError, NotFoundError, NotInstalledError, UsageError, WrongStateError
from covey.base.hints import advised, for_others, use
from covey.base.ids import Sentence
from covey.base.text import alternatives, counted
from covey.base.time_slices import paced
from covey.features.board import agent_choice, budgets
from covey.features.board.attachments import Attachments
from covey.features.board.options import (
    DEFAULT_PARALLEL,
    DEFAULT_TRIES,
    DEFAULT_WAITING,
    MAX_PARALLEL,
    MAX_TRIES,
    MAX_WAITING,
    Land,
    RunOptions,
)
from covey.features.board.remote.client import FarWorker
from covey.features.board.scheduler import Scheduler
from covey.features.board.tools.base import TaskTool
from covey.features.board.tools.run_waiting import BoardWaits, RunResult
from covey.features.board.tools.work_options import Budget, Groundwork, WorkArgs, WorkPlanner
from covey.features.board.views import HERE
from covey.features.machines.machines import MAX_MACHINES, Machine, Machines
from covey.features.pull_requests.references import Projects
from covey.features.rooms.rooms import Room
from covey.features.rooms.tasks import MAX_OPEN, Task, check_not_done
from covey.git.names import name_list, short_ref
from covey.workspace.panes import Panes

MAX_ON_CARD = 200
"""The most tasks that anyone but the owner can ask a run of, since the card shows them all."""
MAX_CARD_LENGTH = 500_000
_OPTIONS_OF = {
    "land": ["land"],
    "review": ["reviewers"],
    "tries": ["tries"],
    "handoff": ["handoff"],
    "base": ["base"],
    "check": ["check", "no_check"],
    "no_check": ["check", "no_check"],
}
"""The options of a task that is under way which each argument changes, if it is given."""
_LANDS = {
    "ask": "Work stops at ready, until you land it on {}.",
    "merge": "Work that passes is merged into {}, with no further card.",
    "pr": "Work that passes is pushed as a pull request for {}, as are later fixes to it, with no further card.",
}


class RunTasksArgs(WorkArgs):
    tasks: Annotated[
        list[Id], Field(default_factory=list, max_length=MAX_OPEN), not_over_mcp("default all that nobody holds")
    ]
    agents: Annotated[
        list[AgentName],
        ONE_OR_MANY,
        Field(default_factory=list, max_length=20),
        only_in_help("the agents that take turns; default the one that you started last"),
    ]
    parallel: Annotated[int, Field(ge=1, le=MAX_PARALLEL), only_in_help("tasks at once; default 3")] = DEFAULT_PARALLEL
    review: (
        Annotated[AgentName, briefly("an agent that reviews each task's work before it lands", "an agent")] | None
    ) = None
    land: Annotated[
        Land,
        briefly(
            "what becomes of work that has passed; default ask, which stops at ready",
            "default ask, which stops at ready",
        ),
    ] = "ask"
    machines: Annotated[
        list[Word],
        ONE_OR_MANY,
        Field(default_factory=list, max_length=MAX_MACHINES),
        not_over_mcp(f"`{HERE}` is this one"),
        only_in_help("the linked machines that share the tasks; `here` is this one"),
    ]
    tries: Annotated[
        int, Field(ge=0, le=MAX_TRIES), not_over_mcp("how often problems go back to an agent; default 3")
    ] = DEFAULT_TRIES
    handoff: Annotated[
        list[AgentName],
        ONE_OR_MANY,
        Field(default_factory=list, max_length=20),
        not_over_mcp("they take over at a usage limit; default none, and work waits for the reset"),
    ]
    max_waiting: (
        Annotated[int, Field(ge=1, le=MAX_WAITING), not_over_mcp("the most that wait to land; default 10")] | None
    ) = None
    budget: Annotated[Budget | None, not_over_mcp("US dollars at list prices, after which the run pauses")] = None


class RunTasks(TaskTool[RunTasksArgs, RunResult]):
    action = "run"
    summary = "Give each task a new agent and worktree, and take its work through the check to the base."
    group = Group.HOST
    positional = ("tasks",)
    examples = ("task run --agents claude,codex --parallel 3 --check 'make test'",)

    planner: WorkPlanner
    scheduler: Scheduler
    waits: BoardWaits
    catalog: Catalog
    machines: Machines
    far: FarWorker
    projects: Projects
    panes: Panes
    attachments: Attachments

    async def plan(self, call: Call, args: RunTasksArgs) -> Plan[RunResult]:
        room = self.room(call, args)
        self.rooms.check_leads(call.caller, room, "run the board")
        ground = await self.planner.groundwork(call, room, args)
        tasks = await self._chosen(room, args)
        options = await self._options(args, ground, tasks)
        if args.land == "pr":
            await self.projects.of(ground.spec.workspace)
        shown = None if call.caller.is_owner else await self._as_shown(tasks)
        note = "\n".join(self._options_in_words(args, ground, options, len(tasks)))
        given = {name for argument in args.model_fields_set for name in _OPTIONS_OF.get(argument, ())}

        async def act() -> RunResult:
            self.begin(call)
            present = [task for task in [self.tasks.find(one.id) async for one in paced(tasks)] if task]
            if shown is not None and await self._as_shown(present) != shown:
                raise ChangedError("The tasks have changed since the run was asked for, so nothing was started.")
            self.scheduler.begin(room, options, list(filter(self._can_run, present)), not args.tasks, given)
            return await self.waits.result(room, note)

        named = {*options.agents, *options.work.handoff, *(task.agent for task in tasks if task.agent)}
        agents = [self.catalog.named(one) for one in named]
        risk = Risk(self.planner.warning(agents, ground.options.workspace), amounts_to="new")
        detail = "\n\n".join([note, *(shown[0] if shown else [])])
        return Plan(f"have new agents do {counted(len(tasks), 'task')} of the board", act, detail, risk=risk)

    def _options_in_words(
        self, args: RunTasksArgs, ground: Groundwork, options: RunOptions, count: int
    ) -> Iterator[str]:
        where = f" on {name_list(args.machines)}" if args.machines else ""
        yield f"It runs {counted(count, 'task')} with {name_list(options.agents)}{where}, {args.parallel} at a time."
        yield ground.check_sentence()
        if args.review:
            yield f"{options.work.reviewers[0]} reviews the work."
        if args.budget:
            yield f"It starts nothing new once it has spent ${args.budget:,.2f} at list prices."
        if args.handoff:
            yield f"At a usage limit, work is handed to {alternatives(options.work.handoff)}."
        yield _LANDS[args.land].format(short_ref(ground.options.base))

    async def follow(self, call: Call, args: RunTasksArgs, result: RunResult, seconds: float) -> RunResult:
        if args.no_wait:
            return result
        return await self.waits.for_run(call, self.room(call, args), args.seconds(call, seconds), result.note)

    def _can_run(self, task: Task) -> bool:
        active = self.attempts.active(task.id)
        return task.status in ("open", "waiting") or (bool(active) and not active[0].is_in_race)

    async def _chosen(self, room: Room, args: RunTasksArgs) -> list[Task]:
        """Return the tasks that are named, or else all that nobody else holds."""
        if not args.tasks:
            if chosen := [task async for task in paced(self.tasks.unfinished(room.id, 0)) if self._can_run(task)]:
                return chosen
            raise NotFoundError(
                advised(
                    "No task is free to run",
                    use("task add", "TITLE"),
                    " adds one, and ",
                    use("task import", "FILE"),
                    " a list",
                    in_page="add one first",
                )
            )
        named = {number: self.tasks.get(number, room.id) async for number in paced(args.tasks)}
        for task in named.values():
            check_not_done(task)
            if not self._can_run(task):
                raise WrongStateError(
                    advised(f"Task {task.id} is held by {task.holder}", use("task release", str(task.id)), " frees it")
                )
            for first in (self.tasks.get(number, None) for number in task.waits_for if number not in named):
                if not (first.holder_key or first.run):
                    raise WrongStateError(f"Task {task.id} follows {first.id}, which nobody is doing; name that too.")
        return list(named.values())

    async def _as_shown(self, tasks: list[Task]) -> tuple[list[str], list[str]]:
        """Return each task's whole text for the card, and the stamps of the attachments."""
        if len(tasks) > MAX_ON_CARD:
            raise LimitError(
                Sentence(
                    f"One card shows at most {MAX_ON_CARD} tasks; name fewer",
                    for_others(", or have the owner run them"),
                    ".",
                )
            )
        files = [(task.id, name) for task in tasks for name in task.attachments]
        stamps = await asyncio.to_thread(self.attachments.stamps, files)
        shown = []
        for task in [self.tasks.get(one.id, None) for one in tasks]:
            facts = [
                task.agent and f"by {task.agent}",
                *(f"after {number}" for number in task.after),
                *task.attachments,
            ]
            if self.attempts.active(task.id):
                facts.append("begun already; its work goes on under these options")
            remark = f" ({', '.join(filter(None, facts))})" if any(facts) else ""
            shown.append(f"{task.id}{remark}: {task.title}\n{self.tasks.body_of(task) or ''}".rstrip())
        if sum(map(len, shown)) > MAX_CARD_LENGTH:
            raise LimitError(f"One card shows at most {MAX_CARD_LENGTH:,} characters; name fewer tasks.")
        return shown, stamps

    async def _options(self, args: RunTasksArgs, ground: Groundwork, tasks: list[Task]) -> RunOptions:
        workspace = ground.spec.workspace
        env = ground.spec.source.git.env
        places = {name.lower(): self._machine(name) for name in args.machines} or {HERE: None}
        here = [agent.id for agent in await agent_choice.usable_agents(self.catalog, env)]
        usable = {name: here for name, machine in places.items() if machine is None}
        for name, machine in places.items():
            if machine:
                usable[name] = (
                    await self.far.clone_on(machine, workspace, ground.spec.source.git, ground.spec.start)
                ).agents
        everywhere = [agent.id for agent in self.catalog if all(agent.id in ids for ids in usable.values())]
        names = args.agents or [agent_choice.default_agent(everywhere, self.panes, workspace.id)]
        agents = tuple(dict.fromkeys(agent_choice.taking_prompts(self.catalog, name).id for name in names))
        for agent in sorted({*agents, *(task.agent for task in tasks if task.agent)}.difference(everywhere)):
            lacking = [name for name, ids in usable.items() if agent not in ids]
            where = "in this workspace" if lacking == [HERE] else f"on {alternatives(lacking)}"
            raise NotInstalledError(
                advised(
                    f"{self.catalog.named(agent).name} is not installed {where}", use("agents"), " lists those that are"
                )
            )
        reviewers: tuple[str, ...] = ()
        if args.review:
            reviewer = self.planner.answering(args.review)
            await agent_choice.check_installed([reviewer], env)
            reviewers = tuple(dict.fromkeys([reviewer.id, *(one for one in agents if one in here)]))
        stand_ins = [agent_choice.taking_prompts(self.catalog, name) for name in args.handoff]
        await agent_choice.check_installed(stand_ins, env)
        if stand_ins and all(places.values()):
            raise UsageError("Only work on this machine can be handed over, and this run has none.")
        handoff = tuple(dict.fromkeys(one.id for one in stand_ins))
        work = replace(ground.options, land=args.land, reviewers=reviewers, tries=args.tries, handoff=handoff)
        if args.budget:
            for agent in sorted({*agents, *reviewers, *handoff, *(task.agent for task in tasks if task.agent)}):
                budgets.check_countable(self.catalog.named(agent))
        machines = tuple(machine.name if machine else None for machine in places.values())
        return RunOptions(
            work, agents, args.parallel, args.max_waiting or max(DEFAULT_WAITING, args.parallel), machines, args.budget
        )

    def _machine(self, name: str) -> Machine | None:
        if name.lower() == HERE and not self.machines.find(name):
            return None
        machine = self.machines.named(name)
        if machine.target is None:
            raise UsageError(f"{machine.name} has linked itself to this machine, and takes no tasks from it.")
        return machine
