"""`task`: a room's shared task board."""

from collections.abc import Awaitable, Callable, Iterator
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
from covey.features.rooms.messages import Sender
from covey.features.rooms.rooms import Room, Rooms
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
    url: str | None
    """The address of the issue that the task was made from."""
    body: str | None
    """The text of that issue. Lists leave it out."""

    @classmethod
    def of(cls, task: Task, body: str | None = None) -> Self:
        return cls(
            task=task.id,
            title=task.title,
            status=task.status,
            holder=task.holder,
            after=task.after,
            waits_for=task.waits_for,
            added_by=task.added_by,
            result=task.result,
            url=task.url,
            body=body,
        )

    def _heading(self) -> str:
        holder = f" by {self.holder}" if self.holder else ""
        waits = f" for {', '.join(map(str, self.waits_for))}" if self.status == "waiting" else ""
        return f"{self.task} [{self.status}{holder}{waits}]"

    def line(self) -> str:
        result = f" => {abridged(self.result)}" if self.result else ""
        return f"{self._heading()} {abridged(self.title)}{result}"

    def plain(self) -> str:
        result = self.result and f"Result: {self.result}"
        return "\n".join(filter(None, [f"Task {self._heading()} {self.title}", self.url, self.body, result]))

    def source(self) -> str | None:
        if self.url:
            return "an issue on a forge"
        return None if self.added_by == "owner" and not self.result else "the task board"


class TaskList(StreamedResult, Prose):
    bulk = "tasks"

    tasks: list[TaskView]
    more: int = 0
    """The number of unfinished tasks that follow the last of these."""

    @classmethod
    async def of(cls, board: Tasks, room: int, after: int, whole: bool) -> Self:
        """Return a page of a room's tasks, or all of them. Those that are done come on the last page."""
        unfinished = islice(board.unfinished(room, after), None if whole else PAGE)
        views = {task.id: TaskView.of(task) async for task in paced(unfinished)}
        more = board.count_unfinished(room, max(views)) if views else 0
        if not more:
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


class TaskTool(Tool[A, R]):
    """What the subcommands of `task` share."""

    name = "task"
    description = "Your room's shared task board. Claim a task before you work on it; one claimer wins."
    group = Group.TALKING
    positional: ClassVar[tuple[str, ...]] = ("task",)

    tasks: Tasks
    roster: Roster
    membership: Membership

    def room(self, call: Call, args: BoardArgs) -> Room:
        """Return the room whose board a call means."""
        if args.room is not None and not call.caller.acts_for_owner:
            raise NotAllowedError(_OWNER_ONLY)
        return self.roster.room(call, args.room)

    def begin(self, call: Call) -> Sender:
        """Bring the members up to date, as every `act` does first, and return the caller as a sender."""
        self.membership.drop_gone_guests()
        self.membership.enrol(call)
        return self.membership.sender(call.caller)

    def acting(self, call: Call, change: Callable[[Sender], Task]) -> Callable[[], Awaitable[TaskView]]:
        """Return an `act` that answers with the task that `change` returns."""

        def act() -> TaskView:
            task = change(self.begin(call))
            return TaskView.of(task, self.tasks.body_of(task))

        return giving(act)

    def find(self, call: Call, room: Room, number: int) -> Task:
        """Return a task by its id. The owner reaches those of every room."""
        return self.tasks.get(number, None if call.caller.acts_for_owner else room.id)


class ListTasks(TaskTool[ListTasksArgs, TaskList]):
    action = "list"
    summary = "List the tasks that are not done, and the last that are."
    is_default = True
    for_devices = (may_look("rooms", "task", "room"),)

    async def plan(self, call: Call, args: ListTasksArgs) -> Plan[TaskList]:
        room = self.room(call, args)

        async def act() -> TaskList:
            self.begin(call)
            return await TaskList.of(self.tasks, room.id, args.task, call.caller.acts_for_owner)

        return Plan("list the tasks", act, risk=Risk(reads=True))


class AddTask(TaskTool[AddTaskArgs, TaskView]):
    action = "add"
    summary = "Add a task."
    from_stdin = ("task",)
    for_devices = (may_act("rooms", "task", "after", "room"),)

    rooms: Rooms

    async def plan(self, call: Call, args: AddTaskArgs) -> Plan[TaskView]:
        room = self.room(call, args)

        def add(by: Sender) -> Task:
            self.rooms.check_leads(call.caller, room, "add tasks")
            return self.tasks.add(room.id, args.task, args.after, by)

        return Plan("add a task", self.acting(call, add), args.task)


class ShowTask(TaskTool[TaskArgs, TaskView]):
    action = "show"
    summary = "Show a task's whole title and result."
    for_devices = (may_look("rooms", "task", "room"),)

    async def plan(self, call: Call, args: TaskArgs) -> Plan[TaskView]:
        room = self.room(call, args)
        act = self.acting(call, lambda _: self.find(call, room, args.task))
        return Plan(f"show task {args.task}", act, risk=Risk(reads=True))


class ClaimTask(TaskTool[ClaimTaskArgs, TaskView]):
    action = "claim"
    summary = "Take a task that is open."
    for_devices = (may_act("rooms", "task", "room"),)

    async def plan(self, call: Call, args: ClaimTaskArgs) -> Plan[TaskView]:
        room = self.room(call, args)

        def claim(by: Sender) -> Task:
            task = self.find(call, room, args.task) if args.task else self.tasks.next_open(room.id)
            return self.tasks.claim(task, by)

        return Plan(f"claim task {args.task}" if args.task else "claim a task", self.acting(call, claim))


class ReleaseTask(TaskTool[TaskArgs, TaskView]):
    action = "release"
    summary = "Give a claimed task back."
    for_devices = (may_act("rooms", "task", "room"),)

    async def plan(self, call: Call, args: TaskArgs) -> Plan[TaskView]:
        room = self.room(call, args)
        act = self.acting(call, lambda by: self.tasks.release(self.find(call, room, args.task), by))
        return Plan(f"release task {args.task}", act)


class FinishTask(TaskTool[FinishTaskArgs, TaskView]):
    action = "done"
    summary = "Mark a task as done."
    positional = ("task", "result")
    from_stdin = ("result",)
    for_devices = (may_act("rooms", "task", "result", "room"),)

    async def plan(self, call: Call, args: FinishTaskArgs) -> Plan[TaskView]:
        room = self.room(call, args)
        act = self.acting(call, lambda by: self.tasks.finish(self.find(call, room, args.task), by, args.result))
        return Plan(f"finish task {args.task}", act, args.result or "")


class RemoveTask(TaskTool[TaskArgs, Done]):
    action = "remove"
    summary = "Remove a task. Only the owner can."
    for_devices = (may_act("rooms", "task", "room"),)

    async def plan(self, call: Call, args: TaskArgs) -> Plan[Done]:
        if not call.caller.acts_for_owner:
            raise NotAllowedError(_OWNER_ONLY)
        room = self.room(call, args)

        def act() -> Done:
            self.begin(call)
            self.tasks.remove(self.find(call, room, args.task))
            return Done(done=f"Removed task {args.task}.")

        return Plan(f"remove task {args.task}", giving(act))


SUBCOMMANDS: list[type[AnyTool]] = [ListTasks, AddTask, ShowTask, ClaimTask, ReleaseTask, FinishTask, RemoveTask]
