"""`prompt`: hand an agent a task and get its answer."""

from dataclasses import replace
from typing import Annotated, Self

from pydantic import Field, model_validator

from covey.access.identity.callers import Caller
from covey.access.identity.device_rights import may_act
from covey.access.policy.policy import Group, Risk
from covey.agents.catalog.definition import Agent
from covey.agents.delivery.failures import Failures
from covey.agents.delivery.prompt_text import checked_prompt
from covey.agents.delivery.queue import TypingQueue
from covey.agents.delivery.turns import COVEY_KEY, Turn, Turns
from covey.agents.detect.watchers import Watchers
from covey.api.arguments import DEFAULT_WAIT, NOT_MCP, Args, PaneRef, Timeout, TurnRef, briefly, only_in_help
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.errors import ChangedError, NotAllowedError, NotFoundError, UnsupportedError, WrongStateError
from covey.base.hints import advised, option, use
from covey.base.ids import Sentence
from covey.base.signals import until
from covey.features.panes.helpers import is_own_helper
from covey.features.panes.prose import prose_from
from covey.features.prompts.answers import TurnResult, TurnWaiter
from covey.features.prompts.supervisor import PromptSupervisor
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes


class PromptArgs(Args):
    pane: PaneRef
    text: Annotated[str, only_in_help("the task; `-` reads it from standard input")] | None = None
    timeout: Timeout = DEFAULT_WAIT
    no_wait: Annotated[bool, only_in_help("return the turn's id at once")] = False
    again: Annotated[bool, only_in_help("even if the same text is still open")] = False
    cancel: Annotated[TurnRef, briefly("take back this queued turn", "a queued turn")] | None = None
    retry: Annotated[bool, briefly("send its failed turn again, before the prompts that wait", "its failed turn")] = (
        False
    )
    raw: Annotated[bool, Field(description="owner only: type it as given", json_schema_extra=NOT_MCP)] = False
    record: Annotated[bool, Field(description="show it in the room, as an agent's is", json_schema_extra=NOT_MCP)] = (
        False
    )

    @model_validator(mode="after")
    def _text_or_cancel(self) -> Self:
        if (self.text is not None) + (self.cancel is not None) + self.retry != 1:
            others = option("cancel"), " with a turn's id, or ", option("retry")
            raise ValueError(Sentence("`prompt` needs either the text, or ", *others, "."))
        return self


class Prompt(Tool[PromptArgs, TurnResult]):
    name = "prompt"
    description = "Give a pane's agent a task and get its answer. Queues while it is busy."
    group = Group.ACTING
    late_outcome = "turn"
    positional = ("pane", "text")
    from_stdin = ("text",)
    for_devices = (may_act("type", "pane", "text", "timeout", "no_wait", "again", "cancel", "retry", "record"),)
    examples = (
        "prompt builder 'Add a test for the empty cart'",
        "prompt builder 'Update the docs' --no-wait",
        "prompt builder --retry",
    )
    known_as = ("tell", "say")

    panes: Panes
    watchers: Watchers
    queue: TypingQueue
    turns: Turns
    failures: Failures
    waiter: TurnWaiter
    supervisor: PromptSupervisor

    async def plan(self, call: Call, args: PromptArgs) -> Plan[TurnResult]:
        pane = self.panes.find(args.pane)
        caller = call.caller
        if args.cancel is not None:
            return self._plan_cancel(caller, pane, self.turns.get(args.cancel))
        if args.raw and not caller.acts_for_owner:
            raise NotAllowedError("Only the owner can send a raw prompt.")
        if pane is caller.pane:
            raise NotAllowedError(f"{pane.handle} is your own pane; prompt another.")
        if not is_own_helper(caller, pane):
            self.supervisor.check_may_prompt(caller)
        if args.retry:
            return self._plan_retry(call, pane)
        text = checked_prompt(args.text or "")
        agent = self._agent_in(pane)
        if not args.raw:
            text = prose_from(caller, text, agent)
        elif args.text and args.text.endswith(" "):
            # A space at the end of a command is what closes an agent's list of completions.
            text += " "

        def add() -> TurnResult:
            self._agent_in(pane)
            turn = self.queue.add(
                pane, caller.name, caller.key, text, args.raw, again=args.again, by_person=caller.acts_for_owner
            )
            self.supervisor.prompted(caller, pane, args.text or "", args.record)
            return TurnResult.of(turn)

        same = None if args.again else self.queue.retried_turn(pane, caller.key, text)
        if same:
            joined = TurnResult.of(same).model_copy(update={"joined": True})
            return Plan(f"wait for turn {same.id}", giving(lambda: joined), risk=Risk(harmless=True))
        return Plan(
            f"prompt {pane.handle}",
            giving(add),
            text,
            pane,
            replace(call.reaching(pane), harmless=is_own_helper(caller, pane)),
        )

    def check_leaving(self, call: Call) -> None:
        self.supervisor.check_may_prompt(call.caller)

    def _agent_in(self, pane: Pane) -> Agent:
        pane.check_running()
        watcher = self.watchers[pane]
        watcher.judge_now()
        if watcher.agent is None:
            raise WrongStateError(
                advised(f"{pane.handle} is not running an agent", use("send"), " types into other programs")
            )
        if watcher.agent.input is None:
            raise UnsupportedError(
                advised(f"{watcher.agent.why_untypeable}", use("send"), " and `key` type into it regardless")
            )
        return watcher.agent

    def _failed_turn(self, pane: Pane) -> Turn:
        """Return the turn whose failure stands, or else the last that its agent was given, if that failed."""
        if failure := self.failures.standing.get(pane.id):
            return self.turns.get(failure.turn)
        turns = [one for one in self.turns.later_in(pane.id, 0) if one.typed or one.status != "cancelled"]
        if turns and turns[-1].status == "failed":
            return turns[-1]
        raise WrongStateError(f"{pane.handle} has no failed turn to send again.")

    def _plan_retry(self, call: Call, pane: Pane) -> Plan[TurnResult]:
        caller = call.caller
        self._agent_in(pane)
        failed = self._failed_turn(pane)
        # The text names its sender, or speaks for the owner.
        if not caller.acts_for_owner and failed.sender_key != caller.key:
            raise NotAllowedError(
                Sentence("Turn ", failed.id, f" is from {failed.sender}; only they or the owner can send it again.")
            )
        if not failed.text:
            raise WrongStateError(Sentence("Covey does not know the prompt of turn ", failed.id, "; write it again."))
        text = prose_from(caller, failed.text, self._agent_in(pane)) if failed.is_observed else failed.text
        # Whoever asked first still wants the answer.
        keeps_sender = caller.is_owner and not failed.is_observed and failed.sender_key != COVEY_KEY
        sender, key = (failed.sender, failed.sender_key) if keeps_sender else (caller.name, caller.key)

        def retry() -> TurnResult:
            self._agent_in(pane)
            if self._failed_turn(pane).id != failed.id:
                raise ChangedError(f"Another turn of {pane.handle} has failed since, so nothing was sent.")
            return TurnResult.of(self.queue.add(pane, sender, key, text, failed.raw, again=True, retries=True))

        risk = replace(call.reaching(pane), harmless=is_own_helper(caller, pane))
        return Plan(f"prompt {pane.handle} again with its failed turn", giving(retry), text, pane, risk)

    def _plan_cancel(self, caller: Caller, pane: Pane, turn: Turn) -> Plan[TurnResult]:
        if turn.pane != pane.id:
            raise NotFoundError(Sentence("Turn ", turn.id, f" is for {turn.handle}, not {pane.handle}."))
        if not caller.acts_for_owner and turn.sender_key != caller.key:
            raise NotAllowedError(
                Sentence("Turn ", turn.id, f" is from {turn.sender}; only they or the owner can cancel it.")
            )

        def cancel() -> TurnResult:
            self.queue.cancel(turn, f"{caller.name} took it back")
            self.waiter.collected.emit(caller.key, turn)
            return TurnResult.of(turn).model_copy(update={"asked_to_cancel": True})

        return Plan(f"cancel turn {turn.id}", giving(cancel), risk=Risk(harmless=True))

    async def follow(self, call: Call, args: PromptArgs, result: TurnResult, seconds: float) -> TurnResult:
        turn = self.turns.get(result.turn)
        if args.cancel is not None:
            return result
        call.on_loss("wait", {"turn": turn.id, "timeout": 0 if args.no_wait else seconds})
        if args.no_wait:
            # A prompt that can be typed now has its receipt within moments, and that is worth waiting for.
            await until(lambda: turn.status != "queued" or turn.reason, self.turns.changed, timeout=seconds)
            latest = TurnResult.of(turn)
        else:
            is_long_wait = turn.is_parked and not call.caller.acts_for_owner
            latest = await self.waiter.wait(call.caller, turn, 0 if is_long_wait else seconds)
        latest.joined = result.joined
        return latest
