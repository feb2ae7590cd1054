"""The one way in for every call, whichever door it came by: validate, authorise, run, record."""

import asyncio
import logging
from collections.abc import Awaitable, Iterable, Mapping
from dataclasses import replace

from pydantic import ValidationError

from covey.access.activity import Activity
from covey.access.approvals.cards import spelled_out
from covey.access.approvals.queue import Approvals
from covey.access.identity.callers import Caller
from covey.access.outcomes import Report, report_of_error
from covey.access.policy.policy import Group, Policy, Risk
from covey.agents.detect.watchers import Watchers
from covey.api.answer import Answer
from covey.api.argument_limits import check_bulk
from covey.api.call_record import CallRecord
from covey.api.cancellation import Stopper
from covey.api.owner_approval import Acted, await_owner
from covey.api.request_cards import card_for, check_unchanged
from covey.api.schema import input_schema
from covey.api.scope import WorkspaceResolver
from covey.api.tool import AnyTool, Args, Call, Result
from covey.api.validation_errors import complaint, unknown_tool
from covey.base.errors import CoveyError, UsageError
from covey.base.redact import count_masks, mask, redact, replaced_sentence
from covey.base.retry import SHORTAGES
from covey.base.signals import Signal
from covey.features.machines.routing import Router
from covey.workspace.pane import Pane, Tile

_LOOKING = (Group.READING, Group.PAGE)
# Mail and the boards are a record of themselves.
_NO_CHANGES = (*_LOOKING, Group.TALKING)
log = logging.getLogger(__name__)


class Dispatch:
    def __init__(
        self,
        tools: Iterable[AnyTool],
        policy: Policy,
        approvals: Approvals,
        activity: Activity,
        places: WorkspaceResolver,
        watchers: Watchers,
        router: Router,
    ) -> None:
        self.tools = {tool.name: tool for tool in tools}
        self.offer_changed: Signal[()] = Signal()
        self._policy, self._approvals, self._activity = policy, approvals, activity
        self._places, self._watchers, self._router = places, watchers, router
        self._offered: list[AnyTool] = []
        self._offer()
        policy.settings.changed.connect(self._offer)

    def offered(self) -> list[AnyTool]:
        """The tools that an MCP client is shown."""
        self._policy.settings.refresh()
        return self._offered

    def _offer(self) -> None:
        tools = [
            one for one in self.tools.values() if one.over_mcp and self._policy.decide(one.name, one.group) != "off"
        ]
        if [tool.name for tool in tools] != [tool.name for tool in self._offered]:
            self._offered = tools
            self.offer_changed.emit()

    async def call(self, call: Call, name: str, arguments: Mapping[str, object]) -> Answer:
        """Raises CoveyError, and nothing else, for a call that fails."""
        if (tool := self.tools.get(name)) is None:
            raise unknown_tool(name, self.tools)
        caller = call.caller
        record = CallRecord(self._activity, caller, tool)
        # The owner's own looking around, and every key in an editor, would drown the rest.
        record.wanted = not (caller.acts_for_owner and tool.group in _LOOKING)
        try:
            if caller.device:
                record.wanted = not caller.device.admit(name, tool.args, arguments).looks
            return Answer(await self._run(call, tool, arguments, record), caller)
        except CoveyError as error:
            record.end(report_of_error(error))
            raise error if caller.acts_for_owner else _without_secrets(error) from None
        except Exception as error:
            log.exception("`%s` failed", name)
            sentence = f"`{name}` failed inside the host ({type(error).__name__}); see host.log."
            if isinstance(error, OSError) and error.errno in SHORTAGES:
                sentence = f"`{name}` failed: {error.strerror}; try again when there is room."
            record.end(Report("failed", sentence))
            raise CoveyError(sentence) from error
        except asyncio.CancelledError:
            record.end(Report("withdrawn", "its call was cancelled"))
            raise

    async def _run(self, call: Call, tool: AnyTool, arguments: Mapping[str, object], record: CallRecord) -> Result:
        async def also(other: str, arguments: Mapping[str, object]) -> Result:
            return (await self.call(call, other, arguments)).result

        name, caller, call = tool.name, call.caller, replace(call, workspace=self._places.scope(call), also=also)
        self._authorise(caller, tool, Risk())
        check_bulk(name, arguments)
        if route := self._router.route(call, tool, arguments):
            tool.check_leaving(call)
            # That machine decides, and keeps the record of what became of it.
            record.sentence = f"{caller.name} wants to hand `{name}` over to {route.machine.name}."
            if caller.is_owner:
                record.wanted = False
            return await record.run(lambda: self._router.forward(call, tool, route), tool.group not in _NO_CHANGES)
        try:
            args = tool.args.model_validate(arguments)
        except ValidationError as error:
            takes = input_schema(tool.args, not caller.acts_for_owner)["properties"]
            raise UsageError(complaint(name, error.errors(), takes)) from None
        await self._places.panes.settle(arguments.values())
        plan = await tool.plan(call, args)
        record.sentence = f"{caller.name} wants to {plan.sentence}."
        self._policy.check(caller, name, tool.group, plan.risk)

        changes = plan.recorded or (tool.group not in _NO_CHANGES and not plan.risk.reads)

        def acted(result: Result) -> Acted:
            if changes:
                said = redact(spelled_out(plan.sentence))
                log.info("%s called %s; %s: %s", caller.name, name, result.report().outcome, said)
            return _acted(tool, args, result, call)

        if not self._policy.asks(caller, name, tool.group, plan.risk, plan.target):
            record.wanted |= plan.recorded
            if plan.queued or (caller.acts_for_owner and plan.risk.reads):
                # Only its failure is recorded.
                result = await plan.act()
                record.wanted = False
            else:
                result = await record.run(plan.act, changes)
            return await acted(result).follow(call, call.time_left(args))

        card = card_for(self._policy, caller, tool, plan, record.sentence, self._program(plan.target))

        stopper = Stopper()

        async def act_as_shown() -> Acted:
            # Again, as the policy may have changed while the card was up.
            self._authorise(caller, tool, plan.risk)
            check_unchanged(card, self._program(plan.target))
            action = plan.act_later or plan.act
            result = await (stopper.run(action) if plan.stoppable else action())
            approval.report = result.report()
            return acted(result)

        approval = self._approvals.ask(card, act_as_shown)
        record.wanted = False
        try:
            return await await_owner(self._approvals, approval, call, call.time_left(args))
        except asyncio.CancelledError:
            if approval.granted:
                stopper.stop()
            raise

    def _authorise(self, caller: Caller, tool: AnyTool, risk: Risk) -> None:
        self._policy.settings.refresh()
        self._policy.check(caller, tool.name, tool.group, risk)

    def _program(self, target: Tile | None) -> str | None:
        if not isinstance(target, Pane) or target.closed:
            return None
        watcher = self._watchers[target]
        watcher.now()
        return None if target.ended else watcher.agent.id if watcher.agent else target.program


def _without_secrets(error: CoveyError) -> CoveyError:
    text, replaced = count_masks(mask(str(error)))
    return type(error)(f"{text} [{replaced_sentence(replaced)}]" if replaced else text)


def _acted(tool: AnyTool, args: Args, result: Result, asked: Call) -> Acted:
    def follow(call: Call, seconds: float) -> Awaitable[Result]:
        return tool.follow(call if call is asked else replace(call, also=asked.also), args, result, seconds)

    return Acted(follow)
