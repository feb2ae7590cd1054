"""`task`: a room's shared task board."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Annotated, ClassVar, Self

from pydantic import Field, field_validator

from covey.access.identity.device_rights import may_act, may_look
from covey.access.policy.policy import Group, Risk
from covey.api.arguments import NOT_MCP, Args, Id, RoomRef
from covey.api.redaction_kinds import Prose
from covey.api.results import Done
from covey.api.streaming import StreamedResult
from covey.api.tool import A, AnyTool, Call, Plan, R, Tool, giving
from covey.base.errors import NotAllowedError
from covey.base.time_slices import paced
from covey.features.rooms.listing import PAGE, Text, abridged
from covey.features.rooms.membership import Membership
from covey.features.rooms.messages import MessageHistory
from covey.features.rooms.roster import Roster
from covey.features.rooms.tasks import Task, Tasks, TaskStatus

_DONE_LISTED = 50
_OWNER_ONLY = "Only the owner can choose the room or remove a task."


TaskNumber = Annotated[Id, Field(description="its id")]


class BoardArgs(Args):
    room: Annotated[RoomRef, Field(description="owner only", json_schema_extra=NOT_MCP)] | None = None


class ListTasksArgs(BoardArgs):
    task: Annotated[int, Field(ge=0, lt=1 << 53, description="start after this id")] = 0


class AddTaskArgs(BoardArgs):
    task: Annotated[Text, Field(title="TITLE", description="its title")]
    after: list[Id] = Field(default_factory=list, max_length=100, description="ids that must be done first")

    @field_validator("task")
    @classmethod
    def _not_blank(cls, title: str) -> str:
        if not title.strip():
            raise ValueError("`task add` needs a title.")
        return title.strip()


class TaskArgs(BoardArgs):
    task: TaskNumber


class ClaimTaskArgs(BoardArgs):
    task: Annotated[Id, Field(description="default the next")] | None = None


class FinishTaskArgs(TaskArgs):
    result: Annotated[Text, Field(description="what came of it")] | None = None


class TaskView(Prose):
    task: int
    title: str
    status: TaskStatus
    holder: str | None
    after: list[int]
    waits_for: list[int]
    added_by: str
    result: str | None

    @classmethod
    def of(cls, task: Task) -> Self:
        return cls(
            task=task.id,
            title=task.title,
            status=task.status,
            holder=task.holder,
            after=task.after,
            waits_for=task.waits_for,
            added_by=task.added_by,
            result=task.result,
        )

    def _heading(self) -> str:
        waits = f" for {', '.join(map(str, self.waits_for))}" * (self.status == "waiting")
        return f"{self.task} [{self.status}{f' by {self.holder}' * bool(self.holder)}{waits}]"

    def line(self) -> str:
        return f"{self._heading()} {abridged(self.title)}{f' => {abridged(self.result)}' if self.result else ''}"

    def plain(self) -> str:
        return f"Task {self._heading()} {self.title}" + (f"\nResult: {self.result}" if self.result else "")

    def source(self) -> str | None:
        return None if self.added_by == "owner" and not self.result else "the task board"


class TaskList(StreamedResult, Prose):
    bulk = "tasks"

    tasks: list[TaskView]
    more: int = 0
    """How many that are not done follow the last of these."""

    @classmethod
    async def of(cls, board: Tasks, room: int, after: int, whole: bool) -> Self:
        """Those that are done come on the last page."""
        unfinished = islice(board.unfinished(room, after), None if whole else PAGE)
        views = {task.id: TaskView.of(task) async for task in paced(unfinished)}
        if not (more := board.count_unfinished(room, max(views)) if views else 0):
            for task in board.finished(room, _DONE_LISTED):
                # It may have been finished since it was read.
                views.pop(task.id, None)
                views[task.id] = TaskView.of(task)
        return cls(tasks=list(views.values()), more=more)

    def lines(self) -> Iterator[str]:
        yield from (task.line() for task in self.tasks)
        if self.more:
            yield f"{self.more:,} more are not done; `task list {self.tasks[-1].task}` lists the next."
        if not self.tasks:
            yield "There are no tasks; `task add TITLE` adds one."

    def pieces(self) -> list[TaskView]:
        return self.tasks

    def characters(self) -> int:
        return sum(len(task.title) + len(task.result or "") for task in self.tasks)

    def source(self) -> str | None:
        return "the task board" if self.tasks else None


@dataclass
class TaskTool(Tool[A, R]):
    """What the subcommands of `task` share."""

    name = "task"
    description = "Your room's shared task board. Claim a task before you work on it; one claimer wins."
    group = Group.TALKING
    positional: ClassVar[tuple[str, ...]] = ("task",)

    tasks: Tasks
    roster: Roster
    membership: Membership
    history: MessageHistory

    def room_id(self, call: Call, args: BoardArgs) -> int:
        """Return the room whose board a call means."""
        if args.room is not None and not call.caller.acts_for_owner:
            raise NotAllowedError(_OWNER_ONLY)
        self.membership.drop_gone_guests()
        return self.roster.room(call, args.room).id

    def find(self, call: Call, room: int, number: int) -> Task:
        """Return a task by its id. The owner reaches those of every room."""
        return self.tasks.get(number, None if call.caller.acts_for_owner else room)


class ListTasks(TaskTool[ListTasksArgs, TaskList]):
    action = "list"
    summary = "List the tasks that are not done, and the last that are."
    is_default = True
    for_devices = (may_look("rooms", "task", "room"),)

    async def plan(self, call: Call, args: ListTasksArgs) -> Plan[TaskList]:
        room = self.room_id(call, args)
        listing = partial(TaskList.of, self.tasks, room, args.task, call.caller.acts_for_owner)
        return Plan("list the tasks", listing, risk=Risk(reads=True))


class AddTask(TaskTool[AddTaskArgs, TaskView]):
    action = "add"
    summary = "Add a task."
    from_stdin = ("task",)
    for_devices = (may_act("rooms", "task", "after", "room"),)

    async def plan(self, call: Call, args: AddTaskArgs) -> Plan[TaskView]:
        room = self.room_id(call, args)

        def act() -> TaskView:
            self.membership.check_leads(call.caller, "add tasks")
            return TaskView.of(self.tasks.add(room, args.task, args.after, self.membership.sender(call.caller)))

        return Plan("add a task", giving(act), args.task)


class ShowTask(TaskTool[TaskArgs, TaskView]):
    action = "show"
    summary = "Show a task's whole title and result."
    for_devices = (may_look("rooms", "task", "room"),)

    async def plan(self, call: Call, args: TaskArgs) -> Plan[TaskView]:
        room = self.room_id(call, args)
        act = giving(lambda: TaskView.of(self.find(call, room, args.task)))
        return Plan(f"show task {args.task}", act, risk=Risk(reads=True))


class ClaimTask(TaskTool[ClaimTaskArgs, TaskView]):
    action = "claim"
    summary = "Take a task that is open."
    for_devices = (may_act("rooms", "task", "room"),)

    async def plan(self, call: Call, args: ClaimTaskArgs) -> Plan[TaskView]:
        room = self.room_id(call, args)

        def act() -> TaskView:
            task = self.find(call, room, args.task) if args.task else self.tasks.next_open(room)
            return TaskView.of(self.tasks.claim(task, self.membership.sender(call.caller)))

        return Plan(f"claim task {args.task}" if args.task else "claim a task", giving(act))


class ReleaseTask(TaskTool[TaskArgs, TaskView]):
    action = "release"
    summary = "Give a claimed task back."
    for_devices = (may_act("rooms", "task", "room"),)

    async def plan(self, call: Call, args: TaskArgs) -> Plan[TaskView]:
        room = self.room_id(call, args)

        def act() -> TaskView:
            return TaskView.of(
                self.tasks.release(self.find(call, room, args.task), self.membership.sender(call.caller))
            )

        return Plan(f"release task {args.task}", giving(act))


class FinishTask(TaskTool[FinishTaskArgs, TaskView]):
    action = "done"
    summary = "Mark a task as done."
    positional = ("task", "result")
    from_stdin = ("result",)
    for_devices = (may_act("rooms", "task", "result", "room"),)

    async def plan(self, call: Call, args: FinishTaskArgs) -> Plan[TaskView]:
        room = self.room_id(call, args)

        def act() -> TaskView:
            finisher = self.membership.sender(call.caller)
            task = self.tasks.finish(self.find(call, room, args.task), finisher, args.result)
            self.history.event(task.room, f"{finisher.name} finished task {task.id}.")
            return TaskView.of(task)

        return Plan(f"finish task {args.task}", giving(act), args.result or "")


class RemoveTask(TaskTool[TaskArgs, Done]):
    action = "remove"
    summary = "Remove a task. Only the owner can."
    for_devices = (may_act("rooms", "task", "room"),)

    async def plan(self, call: Call, args: TaskArgs) -> Plan[Done]:
        if not call.caller.acts_for_owner:
            raise NotAllowedError(_OWNER_ONLY)
        room = self.room_id(call, args)

        def act() -> Done:
            self.tasks.remove(self.find(call, room, args.task))
            return Done(done=f"Removed task {args.task}.")

        return Plan(f"remove task {args.task}", giving(act))


SUBCOMMANDS: list[type[AnyTool]] = [ListTasks, AddTask, ShowTask, ClaimTask, ReleaseTask, FinishTask, RemoveTask]
