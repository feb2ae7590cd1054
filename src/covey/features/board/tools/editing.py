"""`task add`, `task edit`, `task move` and `task remove`."""

import asyncio
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from covey.access.identity.device_rights import may_act
from covey.access.policy.policy import Risk
from covey.agents.catalog import Catalog
from covey.api.arguments import AgentName, FilePath, Id, Word, briefly, not_over_mcp, only_in_help
from covey.api.results import Done
from covey.api.scope import WorkspaceResolver
from covey.api.tool import A, Call, Plan, R
from covey.base.errors import NotAllowedError, NotFoundError, UsageError, WrongStateError
from covey.base.files import real_paths
from covey.base.hints import advised, option, use
from covey.base.ids import Sentence, joined
from covey.features.board import attachments
from covey.features.board.agent_choice import taking_prompts
from covey.features.board.attachments import MAX_ATTACHMENTS, Attachments
from covey.features.board.holds import Holds
from covey.features.board.scheduler import Scheduler
from covey.features.board.tools.base import OWNER_ONLY, BoardArgs, TaskArgs, TaskTool, may_direct
from covey.features.board.views import BoardTask
from covey.features.rooms.listing import Text
from covey.features.rooms.rooms import Room
from covey.features.rooms.tasks import Task, check_not_done
from covey.git.names import name_list


def _not_blank(title: str) -> str:
    if not title.strip():
        raise ValueError("`task add` needs a title.")
    return title.strip()


After = Annotated[
    list[Id], Field(default_factory=list, max_length=100), briefly("ids to be done first", "ids that come first")
]
Attach = Annotated[
    list[FilePath],
    Field(default_factory=list, max_length=MAX_ATTACHMENTS),
    not_over_mcp("a file that its agent is given"),
]
Preferred = Annotated[AgentName, not_over_mcp("the agent that a run gives it to")]


class AddTaskArgs(BoardArgs):
    title: Annotated[Text, AfterValidator(_not_blank)]
    body: Annotated[Text, only_in_help("the details, for its agent")] | None = None
    after: After
    agent: Preferred | None = None
    attach: Attach
    task: Annotated[Text, not_over_mcp("another name for title")] | None = None

    @model_validator(mode="before")
    @classmethod
    def _title_from_task(cls, given: object) -> object:
        if isinstance(given, dict) and "task" in given and not given.get("title"):
            return given | {"title": given["task"]}
        return given


class EditTaskArgs(TaskArgs):
    title: Annotated[Text, only_in_help("its new title")] | None = None
    body: Annotated[Text, only_in_help("its new details")] | None = None
    after: After
    agent: Preferred | None = None
    attach: Attach
    detach: Annotated[
        list[Word], Field(default_factory=list, max_length=MAX_ATTACHMENTS), not_over_mcp("an attachment's name")
    ]
    clear: Annotated[
        list[Literal["body", "after", "agent"]],
        Field(default_factory=list),
        not_over_mcp("empty one of body, after or agent"),
    ]

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        texts = [text.strip() for text in (self.title, self.body, self.agent) if text]
        if not any([*texts, self.after, self.attach, self.detach, self.clear]):
            raise ValueError(
                advised("`task edit` needs something to change", option("clear"), " empties body, after or agent")
            )
        return self


class MoveTaskArgs(TaskArgs):
    before: Annotated[Id, Field(description="the task that it comes just before")] | None = None
    first: Annotated[bool, only_in_help("put it before all others")] = False
    last: Annotated[bool, only_in_help("put it after all others")] = False

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if [bool(self.before), self.first, self.last].count(True) != 1:
            raise ValueError(
                Sentence(
                    "`task move` needs one of ",
                    joined(", ", map(option, ("before", "first"))),
                    " and ",
                    option("last"),
                    ".",
                )
            )
        return self


class WritingTool(TaskTool[A, R]):
    """What the subcommands that write tasks share."""

    catalog: Catalog
    resolver: WorkspaceResolver
    scheduler: Scheduler
    attachments: Attachments

    def preferred(self, name: str | None) -> str | None:
        return taking_prompts(self.catalog, name).id if name else None

    def run_to_join(self, call: Call, room: Room) -> int | None:
        """Return the run that a new task joins. An agent's waits for the next, since the owner has not seen it."""
        runs = [run for run in self.runs.in_room(room.id) if run.takes_new and may_direct(call.caller)]
        return next((run.id for run in runs if run.paused or self.scheduler.is_going(run)), None)

    async def paths(self, call: Call, given: list[str]) -> tuple[list[str], Risk]:
        """Return the whole paths of some files, and the risk of reading them."""
        if not given:
            return [], Risk()
        workspace = self.resolver.workspace(call)
        paths = await real_paths(given, self.resolver.here(call) or workspace.folder)
        return paths, Risk(elsewhere=any(self.resolver.risk(call, workspace, path).elsewhere for path in paths))

    async def attach(self, task: Task, files: dict[str, bytes]) -> None:
        if files:
            await asyncio.to_thread(self.attachments.store, task.id, files)
            current = self.tasks.get(task.id, None)
            self.tasks.set_attachments(current, list(dict.fromkeys([*current.attachments, *files])))


def _body(text: str | None) -> str | None:
    return (text or "").removeprefix("\ufeff").strip() or None


class AddTask(WritingTool[AddTaskArgs, BoardTask]):
    action = "add"
    summary = "Add a task, at the end of the order."
    positional = ("title",)
    from_stdin = ("title", "body")
    for_devices = (
        may_act("rooms", "title", "task", "body", "after", "room"),
        may_act("board", "title", "task", "body", "after", "agent", "room"),
    )
    examples = ("task add 'Reject an empty cart' --body 'Checkout should answer 400.'",)

    async def plan(self, call: Call, args: AddTaskArgs) -> Plan[BoardTask]:
        room = self.room(call, args)
        agent = self.preferred(args.agent)
        paths, risk = await self.paths(call, args.attach)

        async def act() -> BoardTask:
            files = await asyncio.to_thread(attachments.read_files, paths, ()) if paths else {}
            by = self.begin(call)
            self.rooms.check_leads(call.caller, room, "add tasks")
            self.tasks.check_room_for(room.id, 1)
            task = self.tasks.add(room.id, args.title, args.after, by, body=_body(args.body), agent=agent)
            await self.attach(task, files)
            # Only now, so that no agent starts without the files.
            if run := self.run_to_join(call, room):
                self.tasks.put_in_run([task.id], run)
            return self.view(task)

        return Plan("add a task", act, "\n".join(filter(None, [args.title, args.body, *paths])), risk=risk)


class EditTask(WritingTool[EditTaskArgs, BoardTask]):
    action = "edit"
    summary = "Change a task that is not done. An agent that has it already is not told."
    from_stdin = ("body",)
    for_devices = (may_act("board", "task", "title", "body", "after", "agent", "clear", "room"),)
    examples = ("task edit 4 --after 2,3",)

    async def plan(self, call: Call, args: EditTaskArgs) -> Plan[BoardTask]:
        self._editable(call, args)
        given = {"title": (args.title or "").strip(), "body": _body(args.body), "agent": self.preferred(args.agent)}
        columns: dict[str, str | None] = {name: None for name in args.clear if name != "after"}
        columns |= {name: value for name, value in given.items() if value}
        paths, risk = await self.paths(call, args.attach)

        async def act() -> BoardTask:
            kept = [name for name in self._editable(call, args).attachments if name not in args.detach]
            files = await asyncio.to_thread(attachments.read_files, paths, kept) if paths else {}
            by = self.begin(call)
            task = self._editable(call, args)
            if not may_direct(call.caller):
                # The owner has not seen the new text, so it is not their word, and no paused run goes on with it.
                columns["added_by"] = by.name
            self.tasks.edit(task, args.after or ([] if "after" in args.clear else None), **columns)
            if not may_direct(call.caller):
                self.tasks.put_in_run([task.id], None)
            if args.detach:
                self.tasks.set_attachments(task, kept)
                await asyncio.to_thread(self.attachments.delete, task.id, args.detach)
            await self.attach(task, files)
            return self.view(task)

        detail = "\n".join(filter(None, [args.title, args.body, *paths]))
        return Plan(f"edit task {args.task}", act, detail, risk=risk)

    def _editable(self, call: Call, args: EditTaskArgs) -> Task:
        task = self.task_of(call, args)
        check_not_done(task)
        self.rooms.check_leads(call.caller, self.rooms.get(task.room), "edit tasks")
        self.check_may_take_off(call, task)
        if task.holder_key not in (None, call.caller.key) and not call.caller.acts_for_owner:
            raise NotAllowedError(f"{task.holder} holds task {task.id}; send them a message.")
        unfinished = [number for number in args.after if not self.tasks.get(number, task.room).done]
        if unfinished and self.attempts.active(task.id):
            raise WrongStateError(
                advised(
                    f"Task {task.id} has begun without {unfinished[0]}",
                    use("task cancel", str(task.id)),
                    " gives that up",
                )
            )
        if unknown := set(args.detach).difference(task.attachments):
            raise NotFoundError(
                advised(f"Task {task.id} has no attachment {min(unknown)[:80]!r}", use("task show"), " lists them")
            )
        return task


class MoveTask(TaskTool[MoveTaskArgs, BoardTask]):
    action = "move"
    summary = "Change a task's place in the order, in which tasks are listed, claimed and started."
    over_mcp = False
    for_devices = (may_act("board", "task", "before", "first", "last", "room"),)
    examples = ("task move 4 --first",)

    async def plan(self, call: Call, args: MoveTaskArgs) -> Plan[BoardTask]:
        def move(by: object) -> Task:
            task = self.task_of(call, args)
            self.rooms.check_leads(call.caller, self.rooms.get(task.room), "move tasks")
            if args.before == task.id:
                raise UsageError(f"Task {task.id} cannot come before itself.")
            before = self.tasks.get(args.before, task.room) if args.before else None
            return self.tasks.move(task, next(self.tasks.unfinished(task.room, 0), None) if args.first else before)

        return Plan(f"move task {args.task}", self.acting(call, move))


class RemoveTask(TaskTool[TaskArgs, Done]):
    action = "remove"
    summary = "Remove a task, with its attachments and its attempts' records. Only the owner can."
    over_mcp = False
    for_devices = (may_act("rooms", "task", "room"), may_act("board", "task", "room"))
    examples = ("task remove 4",)

    holds: Holds

    async def plan(self, call: Call, args: TaskArgs) -> Plan[Done]:
        if not call.caller.acts_for_owner:
            raise NotAllowedError(OWNER_ONLY)

        async def act() -> Done:
            self.begin(call)
            task = self.task_of(call, args)
            self.check_may_take_off(call, task)
            left = await self.holds.release(task)
            followers = [one.id for one in self.tasks.followers(task) if one.run and not one.holder_key]
            self.tasks.put_in_run(followers, None)
            self.tasks.remove(task)
            dropped = followers and f"What followed it waits for the next run: {name_list(list(map(str, followers)))}."
            return Done(done=" ".join(filter(None, [f"Removed task {args.task}.", left, dropped or None])))

        return Plan(f"remove task {args.task}", act)
