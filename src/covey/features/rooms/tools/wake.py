"""`wake`."""

from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field

from covey.access.identity.callers import Caller, in_pane
from covey.access.identity.device_rights import may_act
from covey.access.policy.policy import Group, Risk
from covey.api.arguments import DEFAULT_WAIT, Args, Id, PaneRef, Timeout
from covey.api.results import Done
from covey.api.tool import Call, Plan, Tool, giving
from covey.features.rooms.mail import Mail
from covey.features.rooms.messages import MessageHistory, clipped
from covey.features.rooms.rooms import Rooms
from covey.features.rooms.wake_limits import WakeLimits
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes

_SHOWN_ON_CARD = 2000


class WakeArgs(Args):
    pane: PaneRef
    message: Annotated[Id, Field(description="default all that it has not read from you")] | None = None
    timeout: Timeout = DEFAULT_WAIT


@dataclass
class Wake(Tool[WakeArgs, Done]):
    name = "wake"
    description = "Set an idle agent to work on your mail, as `message --wake` does."
    group = Group.ACTING
    positional = ("pane",)
    over_mcp = False
    for_devices = (may_act("type", "pane", "message", "timeout"),)

    panes: Panes
    rooms: Rooms
    history: MessageHistory
    mail: Mail
    wake_limits: WakeLimits

    async def plan(self, call: Call, args: WakeArgs) -> Plan[Done]:
        pane = self.panes.find(args.pane)
        caller = call.caller
        reader = in_pane(pane).key

        mine = [number for number, one in self.mail.unread(reader).items() if one.sender_key == caller.key]
        if not (numbers := [number for number in mine if args.message in (None, number)]):
            done = Done(done=f"{pane.handle} has no unread mail from you.")
            return Plan(f"wake {pane.handle}", giving(lambda: done), risk=Risk(harmless=True))
        if not caller.acts_for_owner:
            self.wake_limits.spend(caller.key, "wakes")

        def act() -> Done:
            self.wake_limits.woke(caller.key, reader)
            self.mail.mark(reader, numbers, "wanted")
            return Done(done=f"{pane.handle} is woken as soon as it can be.")

        detail = clipped(self.history.get(numbers[-1]).text, _SHOWN_ON_CARD)
        risk = replace(
            call.reaching(pane), warning=self.wake_limits.warning(caller.key), harmless=self._close(caller, pane)
        )
        return Plan(f"wake {pane.handle} to read its mail", giving(act), detail, pane, risk)

    def _close(self, caller: Caller, pane: Pane) -> bool:
        """Whether the two belong together: one started the other, or the owner put them side by side."""
        if (own := caller.pane) is None:
            return False
        if own.record.starter_pane == pane.id or pane.record.starter_pane == own.id:
            return True
        one, other = (self.rooms.members[in_pane(each).key] for each in (own, pane))
        by_hand = one.by_hand and other.by_hand and one.room == other.room
        return by_hand or (own.record.team is not None and own.record.team == pane.record.team)
