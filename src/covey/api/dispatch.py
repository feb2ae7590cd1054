"""The one way in for every call, whichever transport it came by: validate, authorise, run, record."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Protocol

from pydantic import ValidationError

from covey.access.activity import Activity
from covey.access.approvals.cards import spelled_out
from covey.access.approvals.queue import Approvals
from covey.access.identity.callers import Caller
from covey.access.outcomes import Report, report_of_error
from covey.access.policy.policy import Group, Policy, Risk
from covey.agents.detect.watchers import Watchers
from covey.api.admission import admit
from covey.api.answer import Answer
from covey.api.argument_limits import check_bulk
from covey.api.arguments import Args
from covey.api.call_record import CallRecord
from covey.api.cancellation import Stopper
from covey.api.command import Command, commands_of
from covey.api.owner_approval import Acted, await_owner
from covey.api.request_cards import card_for, check_unchanged
from covey.api.results import Result
from covey.api.schema import input_schema
from covey.api.scope import WorkspaceResolver
from covey.api.tool import AnyTool, Call
from covey.api.validation_errors import complaint, unknown_tool
from covey.base import waits
from covey.base.errors import CoveyError, InternalError, LimitError
from covey.base.ids import Sentence, changed, worded
from covey.base.readers import McpForm, Reader
from covey.base.redact import count_masks, mask, redact, replaced_sentence
from covey.base.retry import SHORTAGES
from covey.base.signals import Signal
from covey.base.suggestions import did_you_mean
from covey.store.database import Database
from covey.workspace.pane import AnyPane, Pane
from covey.workspace.panes import UnknownPaneError

_LOOKING = (Group.READING, Group.PAGE)
# Mail and the boards are a record of themselves.
_NO_CHANGES = (*_LOOKING, Group.TALKING)
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Route:
    """The way to another machine, for a call that names something there."""

    machine_name: str
    forward: Callable[[], Awaitable[Result]]


class CallRouter(Protocol):
    """The service that tells whether a call is for another machine."""

    def route(self, call: Call, tool: AnyTool, arguments: Mapping[str, object]) -> Route | None:
        """Return the way to the machine that a call is for, or None if it is for this one."""


class Dispatch:
    """Carries out calls of the tools, under the policy, and keeps the record of them."""

    def __init__(
        self,
        tools: Iterable[AnyTool],
        policy: Policy,
        approvals: Approvals,
        activity: Activity,
        resolver: WorkspaceResolver,
        watchers: Watchers,
        router: CallRouter,
        database: Database,
    ) -> None:
        self._database = database
        self._tools = {type(tool): tool for tool in tools}
        self.commands = commands_of(self._tools)
        self.offer_changed: Signal[()] = Signal()
        self._policy = policy
        self._approvals = approvals
        self._activity = activity
        self._resolver = resolver
        self._watchers = watchers
        self._router = router
        self._offered: list[Command] = []
        self._update_offer()
        policy.settings.changed.connect(self._update_offer)

    def offered(self) -> list[Command]:
        """Return the commands that an MCP client is shown as tools."""
        self._policy.settings.refresh()
        return self._offered

    def _update_offer(self) -> None:
        over_mcp = (one for one in self.commands.values() if one.over_mcp)
        offered = [one for one in over_mcp if self._policy.decide(one.name, one.group) != "off"]
        if offered != self._offered:
            self._offered = offered
            self.offer_changed.emit()

    def command(self, name: str) -> Command:
        if name not in self.commands:
            raise unknown_tool(name, self.commands)
        return self.commands[name]

    def reader(self, call: Call) -> Reader:
        """Return the reader of a call's answer."""
        return Reader(call.door, call.caller.acts_for_owner, call.columns, self._mcp_form)

    def _mcp_form(self, title: str) -> McpForm | None:
        name, _, action = title.partition(" ")
        command = self.commands.get(name)
        tool = command and (command.tools.get(action or None) or command.default)
        if not (tool and tool.over_mcp):
            return None
        properties = input_schema(tool.args, True)["properties"]
        return McpForm(tool.positional, {name: one["type"] for name, one in properties.items()})

    async def call(self, call: Call, name: str, arguments: Mapping[str, object]) -> Answer:
        """Carry out a call. One that fails raises CoveyError, and nothing else."""
        command = self.command(name)
        caller = call.caller
        record = CallRecord(self._activity, self._database, caller, command)
        # The owner's own looking around, and every key in an editor, would drown the rest.
        record.wanted = not (caller.acts_for_owner and command.group in _LOOKING)
        try:
            if rule := admit(caller, command, arguments):
                record.wanted = not rule.looks
            return Answer(await self._run(call, command, arguments, record), caller, self.reader(call))
        except CoveyError as error:
            record.end(report_of_error(error))
            told = error.reworded(worded(self._with_suggestion(call, error), self.reader(call)))
            raise told if caller.acts_for_owner else _without_secrets(told) from None
        except Exception as error:
            log.exception("`%s` failed", name)
            failure: CoveyError = InternalError(
                f"`{name}` failed inside the host ({type(error).__name__}); see host.log."
            )
            if isinstance(error, OSError) and error.errno in SHORTAGES:
                failure = LimitError(f"`{name}` failed: {error.strerror}; try again when there is room.")
            record.end(Report("failed", str(failure)))
            raise failure from error
        except asyncio.CancelledError:
            record.end(Report("withdrawn", "its call was cancelled"))
            raise

    async def _run(self, call: Call, command: Command, arguments: Mapping[str, object], record: CallRecord) -> Result:
        async def also(other: str, arguments: Mapping[str, object]) -> Result:
            return (await self.call(call, other, arguments)).result

        name = command.name
        caller = call.caller
        call = replace(call, workspace=self._resolver.scope(call), also=also)
        self._authorise(caller, command, Risk())
        check_bulk(name, arguments)
        chosen, own_arguments = command.choose(arguments)
        tool = self._tools[chosen]
        if route := self._router.route(call, tool, own_arguments):
            tool.check_leaving(call)
            # That machine decides, and keeps the record of what became of it.
            record.sentence = f"{caller.name} wants to hand `{name}` over to {route.machine_name}."
            if caller.is_owner:
                record.wanted = False
            return await record.run(route.forward, tool.group not in _NO_CHANGES)
        try:
            args = tool.args.model_validate(own_arguments)
        except ValidationError as error:
            raise complaint(command, chosen, error.errors(), not caller.acts_for_owner) from None
        await self._resolver.panes.settle(arguments.values())
        plan = await tool.plan(call, args)
        record.sentence = f"{caller.name} wants to {plan.sentence}."
        self._policy.check(caller, name, tool.group, plan.risk)
        waits.doing(f"Trying to {plan.sentence}")

        changes = plan.recorded or (tool.group not in _NO_CHANGES and not plan.risk.reads)

        def acted(result: Result) -> Acted:
            if changes:
                said = redact(spelled_out(plan.sentence))
                log.info("%s called %s; %s: %s", caller.name, name, result.report().outcome, said)
            return _acted(tool, args, result, call)

        asks = self._policy.asks(caller, name, tool.group, plan.risk, plan.target)
        if not asks or self._policy.uses_allowance(caller, plan.risk):
            record.wanted |= plan.recorded
            if plan.queued or (caller.acts_for_owner and plan.risk.reads):
                # Only its failure is recorded.
                result = await plan.act()
                record.wanted = False
            else:
                result = await record.run(plan.act, changes)
            if command.group is not Group.READING:
                # Not after `follow`, which may hand over mail that has to reach its reader at once.
                await self._database.synced()
            return await acted(result).follow(call, call.time_left(args))

        card = card_for(self._policy, caller, tool, plan, record.sentence, self._program(plan.target))

        stopper = Stopper()

        async def act_as_shown() -> Acted:
            # Again, as the policy may have changed while the card was up.
            self._authorise(caller, command, plan.risk)
            check_unchanged(card, self._program(plan.target))
            action = plan.act_later or plan.act
            result = await (stopper.run(action) if plan.stoppable else action())
            approval.report = result.report()
            await self._database.synced()
            return acted(result)

        approval = self._approvals.ask(card, act_as_shown)
        record.wanted = False
        try:
            return await await_owner(self._approvals, approval, call, call.time_left(args))
        except asyncio.CancelledError:
            if approval.granted:
                stopper.stop()
            raise

    def _with_suggestion(self, call: Call, error: CoveyError) -> str:
        """Return a failure's sentence. For a pane that was not found, name a like one that the caller could list."""
        may_list = call.caller.is_owner or (not call.caller.device and self._policy.allows("panes", Group.READING))
        if not (isinstance(error, UnknownPaneError) and may_list):
            return error.sentence
        call = replace(call, workspace=self._resolver.scope(call))
        handles = [pane.handle for pane in self._resolver.panes.by_id.values() if not call.reaching(pane).elsewhere]
        return did_you_mean(error.fact, error.address, handles) or error.sentence

    def _authorise(self, caller: Caller, command: Command, risk: Risk) -> None:
        self._policy.settings.refresh()
        self._policy.check(caller, command.name, command.group, risk)

    def _program(self, target: AnyPane | None) -> str | None:
        if not isinstance(target, Pane) or target.closed:
            return None
        watcher = self._watchers[target]
        watcher.judge_now()
        return None if target.ended else watcher.agent.id if watcher.agent else target.program


def _without_secrets(error: CoveyError) -> CoveyError:
    text, replaced = count_masks(mask(str(error)))
    if not replaced:
        return error
    # Masked part by part, a sentence keeps its ids. That will do only if it hides all that masking the whole does.
    by_parts = changed(error.sentence, texts=redact)
    return error.reworded(Sentence(by_parts if by_parts == text else text, f" [{replaced_sentence(replaced)}]"))


def _acted(tool: AnyTool, args: Args, result: Result, asked: Call) -> Acted:
    def follow(call: Call, seconds: float) -> Awaitable[Result]:
        return tool.follow(call if call is asked else replace(call, also=asked.also), args, result, seconds)

    return Acted(follow)
