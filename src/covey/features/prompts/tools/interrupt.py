"""`interrupt`: stop every agent at once."""

import asyncio

from covey.access.identity.device_rights import may_act
from covey.access.policy.policy import Group
from covey.agents.delivery.interrupting import Interruption, draft_refusal, interrupt
from covey.agents.delivery.queue import TypingQueue
from covey.agents.detect.watchers import Watchers
from covey.api.arguments import Args
from covey.api.linked_machines import LinkedMachines
from covey.api.results import Done
from covey.api.tool import Call, Plan, Tool
from covey.base.errors import CoveyError
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes


class Interrupt(Tool[Args, Done]):
    name = "interrupt"
    description = "Stop the turn of every agent in every workspace, and cancel all queued prompts."
    group = Group.HOST
    over_mcp = False
    # The host itself repeats a device's call on each linked machine.
    for_devices = (may_act("type", "machine"),)
    examples = ("interrupt",)
    known_as = ("cancel", "abort")

    panes: Panes
    watchers: Watchers
    queue: TypingQueue
    machines: LinkedMachines

    async def follow(self, call: Call, args: Args, result: Done, seconds: float) -> Done:
        """For the owner, repeat the call on each linked machine."""

        async def interrupt_on(name: str) -> str:
            try:
                return f"On {name}: {(await call.also(self.name, {'machine': name})).plain()}"
            except CoveyError as error:
                return str(error)

        linked = self.machines.names() if call.caller.acts_for_owner and not call.relayed else []
        return Done(done="\n".join([result.done, *await asyncio.gather(*map(interrupt_on, linked))]))

    async def plan(self, call: Call, args: Args) -> Plan[Done]:
        async def act() -> Done:
            # First, or the next prompt would be typed as soon as the agent stops.
            reason = f"{call.caller.name} interrupted every agent"
            cancelled = sum(self.queue.cancel_waiting(pane, reason) for pane in self.panes)
            panes = list(self.panes)
            results = await asyncio.gather(*map(self._stop, panes))
            done = f"Agents interrupted: {results.count('stopped')}. Queued prompts cancelled: {cancelled}."
            if working := [pane.handle for pane, end in zip(panes, results, strict=True) if end == "still working"]:
                done += f" These did not stop: {', '.join(working)}. `close` ends an agent."
            for pane, end in zip(panes, results, strict=True):
                if end == "has a draft":
                    done += f" {draft_refusal(pane.handle)}"
            return Done(done=done)

        return Plan("interrupt every agent", act)

    async def _stop(self, pane: Pane) -> Interruption:
        if pane.ended:
            return "nothing to stop"
        watcher = self.watchers[pane]
        await self.queue.until_started(pane)
        return await interrupt(watcher)
