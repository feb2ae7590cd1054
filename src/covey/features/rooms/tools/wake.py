"""`wake`: set an idle agent to work on its mail."""

from dataclasses import replace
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


class Wake(Tool[WakeArgs, Done]):
    name = "wake"
    description = "Set an idle agent to work on your mail, as `message --wake` does."
    group = Group.ACTING
    positional = ("pane",)
    over_mcp = False
    # Whoever asked for a wake has nothing to do about its outcome.
    late_outcome = "dropped"
    for_devices = (may_act("type", "pane", "message", "timeout"),)
    examples = ("wake builder",)
    known_as = ("nudge", "poke")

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
        numbers = [number for number in mine if args.message in (None, number)]
        if not numbers:
            done = Done(done=f"{pane.handle} has no unread mail from you.")
            return Plan(f"wake {pane.handle}", giving(lambda: done), risk=Risk(harmless=True))
        self.wake_limits.check_rate(caller.key, "wakes")

        def wake() -> Done:
            if not caller.acts_for_owner:
                self.wake_limits.count(caller.key, "wakes")
            self.wake_limits.woke(caller.key, reader)
            self.mail.mark(reader, numbers, "wanted")
            return Done(done=f"{pane.handle} is woken as soon as it can be.")

        def wake_within_limit() -> Done:
            # Calls that were planned side by side have all passed the check above.
            self.wake_limits.check_rate(caller.key, "wakes")
            return wake()

        detail = clipped(self.history.get(numbers[-1]).text, _SHOWN_ON_CARD)
        warning = self.wake_limits.warning(caller.key)
        risk = replace(call.reaching(pane), warning=warning, harmless=self._belong_together(caller, pane))
        sentence = f"wake {pane.handle} to read its mail"
        return Plan(sentence, giving(wake_within_limit), detail, pane, risk, act_later=giving(wake))

    def _belong_together(self, caller: Caller, pane: Pane) -> bool:
        """Whether one of two panes started the other, or the owner put them in one room or team."""
        if (own := caller.pane) is None:
            return False
        if own.record.starter_pane == pane.id or pane.record.starter_pane == own.id:
            return True
        one, other = (self.rooms.members[in_pane(each).key] for each in (own, pane))
        by_hand = one.by_hand and other.by_hand and one.room == other.room
        return by_hand or (own.record.team is not None and own.record.team == pane.record.team)
