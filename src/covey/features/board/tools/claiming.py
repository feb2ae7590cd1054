"""`task claim`, `task release` and `task done`: tasks that an agent or the person does without the board."""

from typing import Annotated

from covey.access.identity.device_rights import may_act
from covey.api.arguments import Id, only_in_help
from covey.api.tool import Call, Plan
from covey.base.errors import BusyError, NotFoundError
from covey.base.hints import advised, for_others, use
from covey.features.board.holds import Holds
from covey.features.board.tools.base import BoardArgs, TaskArgs, TaskTool, may_direct, with_either_right
from covey.features.board.views import BoardTask
from covey.features.rooms.listing import Text
from covey.features.rooms.messages import Sender
from covey.features.rooms.rooms import Room
from covey.features.rooms.tasks import Task


class ClaimTaskArgs(BoardArgs):
    task: Annotated[Id, only_in_help("default next")] | None = None


class FinishTaskArgs(TaskArgs):
    result: Annotated[Text, only_in_help("what came of it")] | None = None


class ClaimTask(TaskTool[ClaimTaskArgs, BoardTask]):
    action = "claim"
    summary = "Take a task that is open, and that no run is going to start."
    for_devices = (may_act("rooms", "task", "room"),)
    examples = ("task claim 4",)

    async def plan(self, call: Call, args: ClaimTaskArgs) -> Plan[BoardTask]:
        room = self.room(call, args)

        def claim(by: Sender) -> Task:
            task = self.find(call, room, args.task) if args.task else self._next(room)
            if self.is_the_boards(task):
                raise BusyError(
                    advised(
                        f"The board runs task {task.id}", for_others("the owner's "), use("task release"), " frees it"
                    )
                )
            claimed = self.tasks.claim(task, by)
            if claimed.run:
                self.tasks.put_in_run([task.id], None)
            return claimed

        return Plan(f"claim task {args.task}" if args.task else "claim a task", self.acting(call, claim))

    def _next(self, room: Room) -> Task:
        freed = [run.id for run in self.runs.in_room(room.id) if run.frees_tasks]
        if found := [task for run in (None, *freed) for task in self.tasks.open(room.id, 1, run)]:
            return min(found, key=lambda task: task.position)
        raise NotFoundError("No task is open.")


class ReleaseTask(TaskTool[TaskArgs, BoardTask]):
    action = "release"
    summary = "Give a claimed task back. The owner also takes one off the board so, and keeps its pane and worktree."
    for_devices = with_either_right("task", "room")
    examples = ("task release 4",)

    holds: Holds

    async def plan(self, call: Call, args: TaskArgs) -> Plan[BoardTask]:
        async def act() -> BoardTask:
            by = self.begin(call)
            task = self.task_of(call, args)
            self.check_may_take_off(call, task)
            if may_direct(call.caller):
                await self.holds.release(task)
            return self.view(self.tasks.release(self.task_of(call, args), by))

        return Plan(f"release task {args.task}", act)


class FinishTask(TaskTool[FinishTaskArgs, BoardTask]):
    action = "done"
    summary = "Mark a task as done. The board does that itself for those that it runs."
    positional = ("task", "result")
    from_stdin = ("result",)
    for_devices = with_either_right("task", "result", "room")
    examples = ("task done 4 'Checkout now answers 400'",)

    holds: Holds

    async def plan(self, call: Call, args: FinishTaskArgs) -> Plan[BoardTask]:
        async def act() -> BoardTask:
            by = self.begin(call)
            task = self.task_of(call, args)
            self.check_may_take_off(call, task)
            if self.attempts.active(task.id):
                await self.holds.release(task)
            return self.view(self.tasks.finish(self.task_of(call, args), by, args.result))

        return Plan(f"finish task {args.task}", act, args.result or "")
