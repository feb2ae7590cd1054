"""`interrupt`: stop the turns of some agents, or of all."""

import asyncio
from typing import Annotated

from pydantic import Field

from covey.access.identity.device_rights import may_act
from covey.access.policy.policy import Group, Risk
from covey.agents.delivery.interrupting import Interruption, draft_refusal, interrupt
from covey.agents.delivery.queue import TypingQueue
from covey.agents.detect.watchers import Watchers
from covey.api.arguments import Args, PaneRefs, briefly
from covey.api.linked_machines import LinkedMachines
from covey.api.results import Done
from covey.api.tool import Call, Plan, Tool
from covey.base.errors import CoveyError, NotAllowedError, WrongStateError
from covey.base.hints import advised
from covey.features.limits.going_on import GoingOn
from covey.features.panes.helpers import risk_of_reaching
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes

_EVERY_AGENT_WARNING = "It stops the agents of every workspace, and cancels all queued prompts."


class InterruptArgs(Args):
    pane: Annotated[
        PaneRefs, Field(default_factory=list), briefly("default every agent, in every workspace", "default all")
    ]


class Interrupt(Tool[InterruptArgs, Done]):
    name = "interrupt"
    description = "Stop agents' turns and queued prompts."
    overview = "Stop agents' turns, and cancel their queued prompts."
    group = Group.ACTING
    positional = ("pane",)
    # The host itself repeats a device's call on each linked machine.
    for_devices = (may_act("type", "pane", "machine"),)
    examples = ("interrupt builder", "interrupt  # every agent")
    known_as = ("cancel", "abort")

    panes: Panes
    watchers: Watchers
    queue: TypingQueue
    going_on: GoingOn
    machines: LinkedMachines

    async def follow(self, call: Call, args: InterruptArgs, result: Done, seconds: float) -> Done:
        """When the owner interrupts every agent, repeat the call on each linked machine."""
        if args.pane:
            return result

        async def interrupt_on(name: str) -> str:
            try:
                return f"On {name}: {(await call.also(self.name, {'machine': name})).plain()}"
            except CoveyError as error:
                return str(error)

        linked = self.machines.names() if call.caller.acts_for_owner and not call.relayed else []
        return Done(done="\n".join([result.done, *await asyncio.gather(*map(interrupt_on, linked))]))

    async def plan(self, call: Call, args: InterruptArgs) -> Plan[Done]:
        if not args.pane:
            return Plan(
                "interrupt every agent",
                lambda: self._interrupt(list(self.panes), f"{call.caller.name} interrupted every agent"),
                risk=Risk(warning=_EVERY_AGENT_WARNING),
            )
        panes = list({pane.id: pane for pane in map(self.panes.find, args.pane)}.values())
        for pane in panes:
            self._check_has_agent(call, pane)
        return Plan(
            f"interrupt {', '.join(pane.handle for pane in panes)}",
            lambda: self._interrupt([pane for pane in panes if not pane.closed], f"{call.caller.name} interrupted it"),
            target=panes[0] if len(panes) == 1 else None,
            risk=risk_of_reaching(call, panes),
        )

    def _check_has_agent(self, call: Call, pane: Pane) -> None:
        if pane is call.caller.pane:
            raise NotAllowedError(f"{pane.handle} is your own pane; end your turn instead.")
        watcher = self.watchers[pane]
        watcher.judge_now()
        if not (watcher.agent or pane.record.agent or pane.ended):
            raise WrongStateError(advised(f"{pane.handle} runs no agent", "C-c with `key` stops a command"))

    async def _interrupt(self, panes: list[Pane], reason: str) -> Done:
        # First, or the next prompt would be typed as soon as the agent stops.
        cancelled = sum(self.queue.cancel_waiting(pane, reason) for pane in panes)
        for pane in panes:
            self.going_on.give_up(pane.id)
        results = await asyncio.gather(*map(self._stop, panes))
        done = f"Agents interrupted: {results.count('stopped')}. Queued prompts cancelled: {cancelled}."
        if working := [pane.handle for pane, end in zip(panes, results, strict=True) if end == "still working"]:
            done += f" These did not stop: {', '.join(working)}. `close` ends an agent."
        for pane, end in zip(panes, results, strict=True):
            if end == "has a draft":
                done += f" {draft_refusal(pane.handle)}"
        return Done(done=done)

    async def _stop(self, pane: Pane) -> Interruption:
        if pane.ended:
            return "nothing to stop"
        watcher = self.watchers[pane]
        await self.queue.until_started(pane)
        return await interrupt(watcher)
