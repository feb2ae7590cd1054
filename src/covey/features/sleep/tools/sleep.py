"""`sleep`: end idle agents' processes, and keep their panes."""

import asyncio
from typing import Annotated

from pydantic import Field

from covey.access.policy.policy import Group
from covey.api.arguments import Args, PaneRefs
from covey.api.results import Done
from covey.api.tool import Call, Plan, Tool
from covey.base.errors import NotAllowedError, WrongStateError
from covey.base.shielding import shielded
from covey.features.sleep.sleeper import Sleeper
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes


class SleepArgs(Args):
    pane: Annotated[PaneRefs, Field(min_length=1, description="ids or handles")]


class Sleep(Tool[SleepArgs, Done]):
    name = "sleep"
    description = "End idle agents' processes, and keep their panes. A key, a prompt or mail resumes each."
    group = Group.HOST
    positional = ("pane",)
    over_mcp = False
    examples = ("sleep builder", "sleep builder reviewer 7")
    known_as = ("hibernate", "suspend")

    panes: Panes
    sleeper: Sleeper

    async def plan(self, call: Call, args: SleepArgs) -> Plan[Done]:
        panes = list(dict.fromkeys(map(self.panes.find, args.pane)))
        if (own := call.caller.pane) in panes:
            raise NotAllowedError(f"{own.handle} is your own pane, and you cannot put it to sleep.")

        async def act() -> Done:
            return await shielded(self._sleep_all(panes), "the agents were put to sleep")

        handles = ", ".join(pane.handle for pane in panes)
        return Plan(f"put {handles} to sleep", act, target=panes[0] if len(panes) == 1 else None)

    async def _sleep_all(self, panes: list[Pane]) -> Done:
        refusals = await asyncio.gather(*map(self._sleep, panes))
        asleep = [pane.handle for pane, refusal in zip(panes, refusals, strict=True) if refusal is None]
        done = f"Asleep: {', '.join(asleep)}." if asleep else None
        if any(refusals):
            raise WrongStateError(" ".join(filter(None, [*refusals, done])))
        return Done(done=f"{done} A key or a prompt resumes {'it' if len(asleep) == 1 else 'each'}.")

    async def _sleep(self, pane: Pane) -> str | None:
        try:
            await self.sleeper.sleep(pane)
        except WrongStateError as refusal:
            return str(refusal)
        return None
