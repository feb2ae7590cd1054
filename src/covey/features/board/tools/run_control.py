"""`task wait`, `task pause` and `task resume`, which act on a run that has started."""

from typing import Annotated

from pydantic import Field

from covey.access.identity.device_rights import may_act
from covey.access.policy.policy import Group, Risk
from covey.api.results import Done
from covey.api.tool import A, Call, Plan, R, giving
from covey.base.errors import ChangedError, UsageError, WrongStateError
from covey.base.hints import advice, advised, use
from covey.base.ids import Sentence
from covey.base.text import counted
from covey.features.board.runs import Run
from covey.features.board.scheduler import Scheduler
from covey.features.board.tools.base import BoardArgs, TaskTool
from covey.features.board.tools.run_waiting import BoardWaits, RunResult
from covey.features.board.tools.work_options import Budget, WaitArgs


class RunTool(TaskTool[A, R]):
    """What the subcommands about a room's runs share."""

    positional = ()

    scheduler: Scheduler
    waits: BoardWaits


class WaitForRun(RunTool[WaitArgs, RunResult]):
    action = "wait"
    summary = "Wait until nothing more can happen without the person."
    examples = ("task wait",)

    async def plan(self, call: Call, args: WaitArgs) -> Plan[RunResult]:
        room = self.room(call, args)
        self.waits.runs_in(room)
        return Plan("wait for the board's run", lambda: self.waits.result(room), risk=Risk(reads=True))

    async def follow(self, call: Call, args: WaitArgs, result: RunResult, seconds: float) -> RunResult:
        return await self.waits.for_run(call, self.room(call, args), args.seconds(call, seconds))


class PauseRun(RunTool[BoardArgs, Done]):
    action = "pause"
    summary = "Start no new task. Those that are under way go on."
    for_devices = (may_act("board", "room"),)
    examples = ("task pause",)

    async def plan(self, call: Call, args: BoardArgs) -> Plan[Done]:
        room = self.room(call, args)
        self.rooms.check_leads(call.caller, room, "pause the board")

        def act() -> Done:
            caller = call.caller
            for run in self.waits.runs_in(room):
                self.runs.pause(run, f"It was paused by {caller.name}.", caller.acts_for_owner)
            busy = sum(one.is_busy for one in self.attempts.in_room(room.id))
            going = advised(f" Work on {counted(busy, 'task')} goes on", use("task cancel", "ID"), " gives one up")
            until = advice(use("task resume"), in_page="it is resumed")
            return Done(done=Sentence("The board starts nothing new until ", until, ".", going if busy else ""))

        return Plan("pause the board", giving(act))


class ResumeArgs(BoardArgs):
    budget: Annotated[Budget, Field(description="US dollars for the whole run, with what it has spent")] | None = None


def _check_budget(run: Run, budget: float) -> None:
    if run.options.budget is None:
        raise WrongStateError(advised("The run has no budget", use("task run", budget="N"), " gives it one"))
    if run.spent >= budget:
        raise UsageError(f"The run has spent ${run.spent:,.2f} already; give a larger budget.")


class ResumeRun(RunTool[ResumeArgs, Done]):
    action = "resume"
    summary = "Go on with a run that has paused, as it was started."
    group = Group.HOST
    over_mcp = False
    for_devices = (may_act("board", "room"),)
    examples = ("task resume", "task resume --budget 50")

    async def plan(self, call: Call, args: ResumeArgs) -> Plan[Done]:
        paused = [run for run in self.waits.runs_in(self.room(call, args)) if run.paused]
        if not paused:
            raise WrongStateError("The run has not paused.")
        if args.budget:
            for run in paused:
                _check_budget(run, args.budget)

        def act() -> Done:
            if not all(run in self.runs for run in paused):
                raise ChangedError("Another run has been started meanwhile, so nothing was done.")
            for run in paused:
                self.scheduler.go_on(run, args.budget)
            return Done(done=advised("The run goes on", use("task wait"), " waits for it"))

        budget = f", with a budget of ${args.budget:,.2f}" if args.budget else ""
        return Plan(
            f"go on with the board's run{budget}", giving(act), paused[0].paused or "", risk=Risk(amounts_to="new")
        )
