"""The one way in for every call, whichever door it came by: validate, authorise, run, record."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, replace

from pydantic import ValidationError

from covey.access.activity import Activity, Outcome, failure
from covey.access.approvals import Approvals
from covey.access.callers import OWNER, Caller
from covey.access.cards import spelled_out
from covey.access.policy import Group, Policy, Risk
from covey.agents.watchers import Watchers
from covey.errors import CoveyError, UsageError
from covey.shortage import SHORTAGES
from covey.signals import Signal
from covey.terminal.redact import redact
from covey.tools.answer import Answer
from covey.tools.bulk import check_bulk
from covey.tools.complaints import complaint, unknown_tool
from covey.tools.permission import Acted, await_owner
from covey.tools.places import Places
from covey.tools.requests import card_for, check_unchanged
from covey.tools.routing import Router
from covey.tools.schema import input_schema
from covey.tools.tool import AnyTool, Args, Call, Result
from covey.workspace.pane import Pane, Tile

_LOOKING = (Group.READING, Group.PAGE)
log = logging.getLogger(__name__)


@dataclass
class _Request:
    """What the record will say of a call. One that raises a card is recorded by the queue instead."""

    sentence: str
    noted: bool = False


class Dispatch:
    def __init__(
        self,
        tools: Iterable[AnyTool],
        policy: Policy,
        approvals: Approvals,
        activity: Activity,
        places: Places,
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
        # The owner's own looking around, and every key in an editor, would drown the rest.
        looking = caller.is_owner and not caller.device and tool.group in _LOOKING
        request = _Request(f"{caller.name} wants to use `{name}`.", looking)
        try:
            if caller.device:
                request.noted = caller.device.admit(name, tool.args, arguments).looks
            return Answer(await self._run(call, tool, arguments, request), caller)
        except CoveyError as error:
            self._note(request, caller, name, failure(error), str(error))
            raise error if caller.is_owner else type(error)(redact(str(error))) from None
        except Exception as error:
            log.exception("`%s` failed", name)
            sentence = f"`{name}` failed inside the host ({type(error).__name__}); see host.log."
            if isinstance(error, OSError) and error.errno in SHORTAGES:
                sentence = f"`{name}` failed: {error.strerror}; try again when there is room."
            self._note(request, caller, name, "failed", sentence)
            raise CoveyError(sentence) from error
        except asyncio.CancelledError:
            self._note(request, caller, name, "withdrawn", "its call was cancelled")
            raise

    def _note(self, request: _Request, caller: Caller, tool: str, outcome: Outcome, reason: str | None = None) -> None:
        if not request.noted:
            request.noted = True
            self._activity.note(caller, tool, request.sentence, outcome, reason)

    async def _run(self, call: Call, tool: AnyTool, arguments: Mapping[str, object], request: _Request) -> Result:
        async def also(other: str, arguments: Mapping[str, object]) -> Result:
            return (await self.call(call, other, arguments)).result

        name, caller, call = tool.name, call.caller, replace(call, workspace=self._places.scope(call), also=also)
        self._authorise(caller, tool, Risk())
        check_bulk(name, arguments)
        if route := self._router.route(call, tool, arguments):
            tool.check_leaving(call)
            # That machine decides, and keeps the record of what became of it.
            request.sentence = f"{caller.name} wants to hand `{name}` over to {route.machine.name}."
            request.noted |= caller is OWNER
            result = await self._router.forward(call, tool, route)
            self._note(request, caller, name, "ran")
            return result
        try:
            args = tool.args.model_validate(arguments)
        except ValidationError as error:
            takes = input_schema(tool.args, not caller.is_owner)["properties"]
            raise UsageError(complaint(name, error.errors(), takes)) from None
        await self._places.panes.settle(arguments.values())
        plan = await tool.plan(call, args)
        request.sentence = f"{caller.name} wants to {plan.sentence}."
        self._policy.check(caller, name, tool.group, plan.risk)

        async def act(action: Callable[[], Awaitable[Result]]) -> Acted:
            result = await action()
            # Mail and the boards are a record of themselves.
            if tool.group not in (*_LOOKING, Group.TALKING) and not plan.risk.reads:
                log.info("%s called %s; ran: %s", caller.name, name, redact(spelled_out(plan.sentence)))
            return _acted(tool, args, result, call)

        if not self._policy.asks(caller, name, tool.group, plan.risk, plan.target):
            acted = await act(plan.act)
            request.noted |= plan.queued or (caller.is_owner and plan.risk.reads)
            self._note(request, caller, name, "ran")
            return await acted.follow(call, call.time_left(args))

        card = card_for(self._policy, caller, tool, plan, request.sentence, self._program(plan.target))

        async def act_as_shown() -> Acted:
            # Again, as the policy may have changed while the card was up.
            self._authorise(caller, tool, plan.risk)
            check_unchanged(card, self._program(plan.target))
            return await act(plan.act_later or plan.act)

        approval = self._approvals.ask(card, act_as_shown)
        request.noted = True
        return await await_owner(self._approvals, approval, call, call.time_left(args))

    def _authorise(self, caller: Caller, tool: AnyTool, risk: Risk) -> None:
        self._policy.settings.refresh()
        self._policy.check(caller, tool.name, tool.group, risk)

    def _program(self, target: Tile | None) -> str | None:
        if not isinstance(target, Pane) or target.closed:
            return None
        watcher = self._watchers[target]
        watcher.now()
        return None if target.ended else watcher.agent.id if watcher.agent else target.program


def _acted(tool: AnyTool, args: Args, result: Result, asked: Call) -> Acted:
    def follow(call: Call, seconds: float) -> Awaitable[Result]:
        return tool.follow(call if call is asked else replace(call, also=asked.also), args, result, seconds)

    return Acted(follow)
