"""`task`."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from covey.access.policy.policy import Group, Risk
from covey.api.redaction_kinds import Prose
from covey.api.streaming import StreamedResult
from covey.api.tool import NOT_MCP, Args, Call, Done, Id, Plan, Result, Tool, Word
from covey.base.errors import CoveyError
from covey.base.time_slices import paced
from covey.features.rooms.abridging import PAGE, Text, abridged
from covey.features.rooms.messages import MessageHistory
from covey.features.rooms.presence import Presence
from covey.features.rooms.roster import Roster
from covey.features.rooms.tasks import Task, Tasks, TaskStatus

_DONE_LISTED = 50


class TaskArgs(Args):
    action: Literal["list", "add", "show", "claim", "release", "done", "remove"] = "list"
    task: Annotated[Text, Field(description="its id, or for add its title; claim alone takes the next")] | None = None
    result: Annotated[Text, Field(description="for done: what came of it")] | None = None
    after: list[Id] = Field(default_factory=list, max_length=100, description="ids that must be done first")
    room: Annotated[Word, Field(description="owner only", json_schema_extra=NOT_MCP)] | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        words = (self.task or "").strip()
        if self.action == "add" and not words:
            raise ValueError("`task add` needs a title.")
        needs_id = self.action != "add" and (words or self.action not in ("claim", "list"))
        if needs_id and not (words.isdecimal() and len(words) < 16):
            raise ValueError(f"`task {self.action}` needs a task's id.")
        if (self.after and self.action != "add") or (self.result is not None and self.action != "done"):
            raise ValueError("`task` takes after only with add, and result only with done.")
        return self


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
class ManageTasks(Tool[TaskArgs, Result]):
    name = "task"
    description = "Your room's shared task board. Claim a task before you work on it; one claimer wins."
    group = Group.TALKING
    args = TaskArgs
    result = TaskList
    positional = ("action", "task", "result")
    from_stdin = ("task", "result")

    tasks: Tasks
    roster: Roster
    presence: Presence
    history: MessageHistory

    async def plan(self, call: Call, args: TaskArgs) -> Plan[Result]:
        caller, tasks = call.caller, self.tasks
        if not caller.acts_for_owner and (args.room is not None or args.action == "remove"):
            raise CoveyError("Only the owner can choose the room or remove a task.")
        self.presence.drop_gone_guests()
        room, number = self.roster.room(call, args.room), (args.task or "").strip()

        async def act() -> Result:
            by = self.presence.sender(caller)
            if args.action == "list":
                return await TaskList.of(tasks, room.id, int(number or 0), caller.acts_for_owner)
            if args.action == "add":
                self.presence.check_leads(caller, "add tasks")
                return TaskView.of(tasks.add(room.id, (args.task or "").strip(), args.after, by))
            scope = None if caller.acts_for_owner else room.id
            task = tasks.get(int(number), scope) if number else tasks.next_open(room.id)
            if args.action == "remove":
                tasks.remove(task)
                return Done(done=f"Removed task {task.id}.")
            if args.action == "done":
                task = tasks.finish(task, by, args.result)
                self.history.event(task.room, f"{by.name} finished task {task.id}.")
            elif args.action != "show":
                task = tasks.claim(task, by) if args.action == "claim" else tasks.release(task, by)
            return TaskView.of(task)

        verb = "finish" if args.action == "done" else args.action
        what = {"list": "the tasks", "add": "a task"}.get(args.action, f"task {args.task}" if args.task else "a task")
        detail = (args.task if args.action == "add" else args.result) or ""
        return Plan(f"{verb} {what}", act, detail, risk=Risk(reads=args.action in ("list", "show")))
