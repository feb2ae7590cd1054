"""`deliver`: what the owner does about mail that is held."""

from typing import Annotated

from pydantic import Field

from covey.access.identity.device_rights import may_act
from covey.access.policy.policy import Group
from covey.api.arguments import Args, PaneRef
from covey.api.results import Done
from covey.api.tool import Call, Plan, Tool
from covey.features.rooms.waking import Waker
from covey.workspace.panes import Panes


class DeliverArgs(Args):
    pane: PaneRef
    dismiss: Annotated[bool, Field(description="do not wake it, and tell the senders")] = False


class Deliver(Tool[DeliverArgs, Done]):
    name = "deliver"
    description = "Tell an agent of its held mail now, though it is busy."
    group = Group.HOST
    positional = ("pane",)
    over_mcp = False
    for_devices = (may_act("type", "pane", "dismiss"),)
    examples = ("deliver builder",)

    panes: Panes
    waker: Waker

    async def plan(self, call: Call, args: DeliverArgs) -> Plan[Done]:
        pane = self.panes.find(args.pane)

        async def act() -> Done:
            if args.dismiss:
                self.waker.dismiss(pane)
                return Done(done=f"{pane.handle} will not be woken; its mail stays in its inbox.")
            await self.waker.force(pane)
            return Done(done=f"Told {pane.handle} of its mail.")

        return Plan(f"{'dismiss' if args.dismiss else 'deliver'} the held mail of {pane.handle}", act, target=pane)
