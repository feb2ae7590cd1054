"""The rooms' part in prompts: the coordinator's privilege, the history, and the limits on waking."""

from dataclasses import dataclass

from covey.access.identity.callers import Caller, in_pane
from covey.features.prompts.supervisor import PromptSupervisor
from covey.features.rooms.membership import Membership
from covey.features.rooms.rooms import Rooms
from covey.features.rooms.wake_limits import WakeLimits
from covey.workspace.pane import Pane


@dataclass
class RoomPromptSupervisor(PromptSupervisor):
    """Applies a room's rules to the prompts of its members."""

    rooms: Rooms
    membership: Membership
    wake_limits: WakeLimits

    def check_may_prompt(self, caller: Caller) -> None:
        self.rooms.check_leads(caller, self.rooms.room_of(caller.key), "hand out work")

    def prompted(self, caller: Caller, pane: Pane, text: str, record: bool) -> None:
        if caller.acts_for_owner:
            self.wake_limits.end_chain(in_pane(pane).key)
        if record or not caller.acts_for_owner:
            self.membership.record_prompt(caller, pane, text)
