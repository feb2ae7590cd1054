"""`task list` and `task show`."""

from collections.abc import Iterator
from itertools import islice
from typing import Annotated, Self

from pydantic import Field

from covey.access.policy.policy import Risk
from covey.api.arguments import only_in_help
from covey.api.redaction_kinds import Prose
from covey.api.streaming import StreamedResult
from covey.api.tool import Call, Plan, giving
from covey.base.hints import use
from covey.base.ids import Sentence
from covey.base.time_slices import paced
from covey.features.board.tools.base import BoardArgs, TaskArgs, TaskTool, may_direct, with_either_right
from covey.features.board.views import AttemptDetail, BoardTask
from covey.features.rooms.listing import PAGE

_DONE_LISTED = 50


class ListTasksArgs(BoardArgs):
    task: Annotated[int, Field(ge=0, lt=1 << 53), only_in_help("start after this")] = 0


class TaskList(StreamedResult, Prose):
    bulk = "tasks"

    tasks: list[BoardTask]
    more: int = 0
    """The number of unfinished tasks that follow the last of these."""

    def lines(self) -> Iterator[str]:
        yield from (task.line() for task in self.tasks)
        if self.more:
            yield Sentence(
                f"{self.more:,} more are not done; ", use("task list", self.tasks[-1].task), " lists the next."
            )
        if not self.tasks:
            yield Sentence("There are no tasks; ", use("task add", "TITLE"), " adds one.")

    def pieces(self) -> list[BoardTask]:
        return self.tasks

    def characters(self) -> int:
        return sum(len(task.title) + len(task.result or "") for task in self.tasks)

    def source(self) -> str | None:
        return "the task board" if self.tasks else None


class ListTasks(TaskTool[ListTasksArgs, TaskList]):
    action = "list"
    summary = "List the tasks that are not done, in their order, and the last that are."
    is_default = True
    for_devices = with_either_right("task", "room", looks=True)
    examples = ("task",)
    known_as = ("board", "backlog", "todo", "issues")

    async def plan(self, call: Call, args: ListTasksArgs) -> Plan[TaskList]:
        room = self.room(call, args)

        async def act() -> TaskList:
            self.begin(call)
            return await self._page(room.id, self.tasks.position_of(args.task), call.caller.acts_for_owner)

        return Plan("list the tasks", act, risk=Risk(reads=True))

    async def _page(self, room: int, after: int, whole: bool) -> TaskList:
        """Return a page of a room's tasks, or all of them. Those that are done come on the last page."""
        views = {}
        async for task in paced(islice(self.tasks.unfinished(room, after), None if whole else PAGE)):
            views[task.id] = self.views.task(task)
            after = task.position
        more = self.tasks.count_unfinished(room, after) if views else 0
        if not more:
            for task in self.tasks.finished(room, _DONE_LISTED):
                # It may have been finished since it was read.
                views.pop(task.id, None)
                views[task.id] = self.views.task(task)
        return TaskList(tasks=list(views.values()), more=more)


class ShownTask(BoardTask):
    """A task with all that the board has tried."""

    attempts: list[AttemptDetail]

    def with_output_masked(self) -> Self:
        return self.model_copy(update={"attempts": [one.masked() for one in self.attempts]})

    def plain(self) -> str:
        lines = [super().plain()]
        for attempt in self.attempts:
            first, *rest = attempt.lines()
            lines += [f"Attempt {attempt.attempt}: {first}", *rest]
        if self.attempts:
            lines.append(
                Sentence(
                    use("task diff", self.task),
                    " shows the work, and ",
                    use("task transcript", self.task),
                    " the conversation.",
                )
            )
        if self.stage == "ready":
            lines.append(
                Sentence(
                    use("task land", self.task),
                    " lands it, and ",
                    use("task retry", self.task, "TEXT"),
                    " asks for changes.",
                )
            )
        return "\n".join(lines)

    def source(self) -> str | None:
        return super().source() or ("the task board" if self.attempts else None)


class ShowTask(TaskTool[TaskArgs, ShownTask]):
    action = "show"
    summary = "Show a task's whole text and result, and each attempt's check, review and cost."
    for_devices = with_either_right("task", "room", looks=True)
    examples = ("task show 4",)

    async def plan(self, call: Call, args: TaskArgs) -> Plan[ShownTask]:
        room = self.room(call, args)

        def act() -> ShownTask:
            self.begin(call)
            task = self.find(call, room, args.task)
            sees_work = call.caller.device is None or may_direct(call.caller)
            attempts = [self.views.detail(one) for one in self.attempts.all_of(task.id) if sees_work]
            return ShownTask.of(task, self.tasks.body_of(task), attempts=attempts, **self.views.progress(task))

        return Plan(f"show task {args.task}", giving(act), risk=Risk(reads=True))
