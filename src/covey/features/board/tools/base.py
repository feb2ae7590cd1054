"""What the subcommands of `task` share."""

from collections.abc import Awaitable, Callable
from typing import Annotated, ClassVar

from pydantic import Field

from covey.access.identity.callers import Caller
from covey.access.identity.device_rights import DeviceRule, may_act, may_look, refusal
from covey.access.policy.policy import Group
from covey.api.arguments import Args, Id, RoomRef, not_over_mcp
from covey.api.tool import A, Call, R, Tool, giving
from covey.base.errors import AmbiguousError, NotAllowedError, NotFoundError, WrongStateError
from covey.base.hints import advised, option, use
from covey.features.board.attempts import Attempt, Attempts
from covey.features.board.runs import Runs
from covey.features.board.views import BoardTask, BoardViews
from covey.features.landing.entry import Asker
from covey.features.rooms.membership import Membership
from covey.features.rooms.messages import Sender
from covey.features.rooms.rooms import Room, Rooms
from covey.features.rooms.roster import Roster
from covey.features.rooms.tasks import Task, Tasks
from covey.git.names import name_list

OWNER_ONLY = "Only the owner can choose the room or remove a task."
TaskNumber = Annotated[Id, Field(description="its id")]


class BoardArgs(Args):
    room: Annotated[RoomRef, not_over_mcp("owner only: the room whose board is meant")] | None = None


class TaskArgs(BoardArgs):
    task: TaskNumber


class AttemptArgs(TaskArgs):
    attempt: Annotated[Id, not_over_mcp("one of its attempts; default the latest")] | None = None


def with_either_right(*arguments: str, looks: bool = False) -> tuple[DeviceRule, ...]:
    """Return the rules for a call that a device may make with the right to rooms, or with that to the board."""
    rule = may_look if looks else may_act
    return rule("rooms", *arguments), rule("board", *arguments)


def may_direct(caller: Caller) -> bool:
    """Whether a caller's word sets the board's agents to work with no card: the owner's, or a device's that may."""
    return caller.is_owner or (caller.device is not None and "board" in caller.device.rights)


def asker_for(caller: Caller) -> Asker:
    """Return whose rights the board acts with. The policy is for agents, and so not for a device that may direct it."""
    return Asker(caller.key, caller.name, may_direct(caller))


class TaskTool(Tool[A, R]):
    """A subcommand of `task`. Those that start agents or land work are in the group that always asks."""

    name = "task"
    description = "Your room's tasks: add, run (a new agent and worktree each), wait, diff, land. Or claim one."
    overview = (
        "Keep a list of tasks, and have agents take them from backlog to main. Each gets a new agent and worktree."
    )
    group = Group.TALKING
    positional: ClassVar[tuple[str, ...]] = ("task",)

    tasks: Tasks
    attempts: Attempts
    runs: Runs
    views: BoardViews
    rooms: Rooms
    roster: Roster
    membership: Membership

    def room(self, call: Call, args: BoardArgs) -> Room:
        """Return the room whose board a call means."""
        if args.room is not None and not call.caller.acts_for_owner:
            raise NotAllowedError(OWNER_ONLY)
        return self.roster.room(call, args.room)

    def begin(self, call: Call) -> Sender:
        """Bring the members up to date, as every `act` does first, and return the caller as a sender."""
        self.membership.drop_gone_guests()
        self.membership.enrol(call)
        return self.membership.sender(call.caller)

    def view(self, task: Task) -> BoardTask:
        task = self.tasks.get(task.id, None)
        return self.views.task(task, self.tasks.body_of(task))

    def acting(self, call: Call, change: Callable[[Sender], Task]) -> Callable[[], Awaitable[BoardTask]]:
        """Return an `act` that answers with the task that `change` returns."""
        return giving(lambda: self.view(change(self.begin(call))))

    def find(self, call: Call, room: Room, number: int) -> Task:
        """Return a task by its id. The owner reaches those of every room."""
        return self.tasks.get(number, None if call.caller.acts_for_owner else room.id)

    def task_of(self, call: Call, args: TaskArgs) -> Task:
        return self.find(call, self.room(call, args), args.task)

    def is_the_boards(self, task: Task) -> bool:
        return bool(self.attempts.active(task.id)) or self.runs.will_start(task)

    def check_may_take_off(self, call: Call, task: Task) -> None:
        """Refuse a caller who may not change a task that the board runs."""
        caller = call.caller
        if self.is_the_boards(task) and not may_direct(caller):
            why = caller.device and refusal(caller.device.rights, ("board",), "change a task that the board runs")
            raise NotAllowedError(
                why or f"The board runs task {task.id}, and marks it as done once its work has landed."
            )

    def active_attempt(self, task: Task, number: int | None = None) -> Attempt:
        active = [one for one in self.attempts.active(task.id) if number in (None, one.id)]
        if len(active) > 1:
            names = name_list([f"{one.id} ({one.name})" for one in active])
            raise AmbiguousError(
                advised(
                    f"Task {task.id} is in a race",
                    f"choose among {names} with ",
                    option("attempt"),
                    ", or use ",
                    use("race pick"),
                    in_page="choose one of its attempts",
                )
            )
        if not active:
            fact = f"The board is not at work on task {task.id}"
            raise WrongStateError(f"{fact}; it is done." if task.done else advised(fact, use("task run"), " starts it"))
        return active[0]

    def any_attempt(self, task: Task, number: int | None) -> Attempt:
        """Return the attempt with an id, or else the one that has landed, or else the latest."""
        found = [one for one in self.attempts.all_of(task.id) if number in (None, one.id)]
        if not found:
            raise NotFoundError(f"Task {task.id} has had no attempt{f' {number}' if number else ''}.")
        return max(found, key=lambda one: (one.state.ending == "landed", one.id))
