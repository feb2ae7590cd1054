"""`task land`, `task retry` and `task cancel`: the person's decisions about the board's work."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from covey.access.identity.device_rights import may_act
from covey.access.policy.policy import Group, Risk
from covey.agents.catalog import Catalog
from covey.agents.delivery.prompt_text import typeable
from covey.api.arguments import AgentName, Word, briefly, not_over_mcp
from covey.api.results import Waited
from covey.api.tool import A, Call, Plan, R, giving
from covey.base.errors import ChangedError, UsageError, WrongStateError
from covey.base.hints import advised, option, use
from covey.base.ids import Sentence
from covey.features.board import agent_choice
from covey.features.board.attempts import Attempt
from covey.features.board.decisions import Decisions
from covey.features.board.holds import Holds
from covey.features.board.tools.base import AttemptArgs, TaskArgs, TaskTool, asker_for
from covey.features.board.tools.run_waiting import BoardWaits
from covey.features.board.tools.work_options import WaitArgs
from covey.features.board.views import BoardTask
from covey.features.rooms.tasks import Task
from covey.git.names import short_ref

MAX_REPLY = 10_000


class LandTaskArgs(AttemptArgs, WaitArgs):
    pr: Annotated[bool, not_over_mcp("open a pull request, in place of merging")] = False
    seen: (
        Annotated[
            Word, Field(max_length=100), not_over_mcp("refuse unless this is the revision that `task diff` gives")
        ]
        | None
    ) = None
    no_wait: Annotated[bool, not_over_mcp("return at once, while the work goes on")] = False


class RetryTaskArgs(AttemptArgs):
    text: (
        Annotated[str, Field(max_length=MAX_REPLY), briefly("an answer, or what to change", "what to change")] | None
    ) = None
    fresh: Annotated[bool, not_over_mcp("give up the attempt, and begin another from the base")] = False
    agent: Annotated[AgentName, not_over_mcp("with --fresh: the new attempt's agent")] | None = None


class Decided(BoardTask, Waited):
    """A task after a decision about it."""

    def plain(self) -> str:
        again = "Its files have changed since you looked, so it has not landed." if self.stage == "ready" else None
        return " ".join(filter(None, [f"Task {self._heading()}", again, self.reason]))

    def exit_code(self) -> int:
        return 1 if self.stage in ("ready", "stuck") else super().exit_code()


class DecidingTool(TaskTool[A, R]):
    """What these subcommands share. From anyone but the owner, each needs a card."""

    group = Group.HOST

    decisions: Decisions
    waits: BoardWaits

    def decided(self, task: Task, attempt: Attempt) -> Decided:
        task = self.tasks.get(task.id, None)
        progress = self.views.progress(task)
        return Decided.of(task, None, **progress | {"reason": progress["reason"] or self.views.sentence(attempt)})


class LandTask(DecidingTool[LandTaskArgs, Decided]):
    action = "land"
    summary = "Land a task that is ready, or one that is stuck if it passes the check."
    for_devices = (may_act("board", "task", "attempt", "seen", "pr", "no_wait", "timeout", "room"),)
    examples = ("task land 4",)

    async def plan(self, call: Call, args: LandTaskArgs) -> Plan[Decided]:
        task = self.task_of(call, args)
        attempt = self.active_attempt(task, args.attempt)
        revision = await self.decisions.revision_to_land(attempt, args.seen)

        def act() -> Decided:
            self.decisions.accept(attempt, revision, asker_for(call.caller), args.pr)
            return self.decided(task, attempt)

        by_pull = args.pr or attempt.needs_pull_request
        how = "push it as a pull request for" if by_pull else "merge it into"
        sentence = f"land task {task.id} ({attempt.title}), and {how} {short_ref(attempt.options.base)}"
        return Plan(sentence, giving(act), "\n".join(self.views.detail(attempt).lines()))

    async def follow(self, call: Call, args: LandTaskArgs, result: Decided, seconds: float) -> Decided:
        if args.no_wait:
            return result
        task = self.tasks.get(result.task, None)
        in_time = await self.waits.for_task(call, task, args.seconds(call, seconds))
        answer = self.decided(task, self.any_attempt(task, args.attempt))
        answer.timed_out = not in_time
        return answer


class RetryTask(DecidingTool[RetryTaskArgs, Decided]):
    action = "retry"
    summary = "Have a stuck task go on, or send words of your own to the agent of one that is stuck or ready."
    positional = ("task", "text")
    from_stdin = ("text",)
    for_devices = (may_act("board", "task", "attempt", "text", "fresh", "room"),)
    examples = ("task retry 4 'Keep the old endpoint too'",)

    catalog: Catalog

    async def plan(self, call: Call, args: RetryTaskArgs) -> Plan[Decided]:
        task = self.task_of(call, args)
        attempt = self.active_attempt(task, args.attempt)
        text = typeable(args.text or "").strip() or None
        if (args.agent and not args.fresh) or (args.fresh and text):
            raise UsageError(
                advised(
                    Sentence(
                        "`task retry` takes ",
                        option("agent"),
                        " only with ",
                        option("fresh"),
                        ", and text only without",
                    ),
                    use("task edit"),
                    " changes the task",
                )
            )
        if args.fresh:
            agent = agent_choice.taking_prompts(self.catalog, args.agent or attempt.agent)

            async def begin_again() -> Decided:
                return self.decided(task, await self.decisions.begin_again(task, attempt, agent.id))

            sentence = f"give up the attempt at task {task.id} ({attempt.title}), and have {agent.name} begin again"
            return Plan(sentence, begin_again, risk=Risk(amounts_to="new"))
        self.decisions.check_waits(attempt)
        if text and not call.caller.acts_for_owner:
            text = f"This is from {call.caller.name}, an agent: {text}"

        def act() -> Decided:
            self.decisions.retry(attempt, text)
            return self.decided(task, attempt)

        return Plan(
            f"have task {task.id} ({attempt.title}) go on", giving(act), text or "", risk=Risk(amounts_to="prompt")
        )


class CancelTask(DecidingTool[TaskArgs, Decided]):
    action = "cancel"
    summary = "Give up the board's work on a task. Its agent is ended, and its work saved. The task is open again."
    over_mcp = False
    for_devices = (may_act("board", "task", "room"),)
    examples = ("task cancel 4",)

    holds: Holds

    async def plan(self, call: Call, args: TaskArgs) -> Plan[Decided]:
        task = self.task_of(call, args)
        attempts = self.attempts.active(task.id)
        if not attempts:
            raise WrongStateError(
                advised(f"The board is not at work on task {task.id}", use("task release"), " takes it out of a run")
            )

        async def act() -> Decided:
            if self.attempts.active(task.id) != attempts:
                raise ChangedError(f"Task {task.id} has moved on meanwhile, so nothing was done.")
            await self.holds.give_up(task, "cancelled")
            await self.waits.for_task(replace(call, progress=None), task, call.time_left(args))
            return self.decided(task, attempts[0])

        return Plan(f"give up the work on task {task.id} ({attempts[0].title}), and end its agent", act)
