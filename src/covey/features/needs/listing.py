"""The needs that one caller may see."""

from covey.api.linked_machines import LinkedMachines
from covey.api.tool import Call
from covey.features.needs.needs import Needs
from covey.features.needs.topics import NEEDS
from covey.features.needs.views import NeedView, by_urgency


def needs_for(call: Call, needs: Needs, linked: LinkedMachines) -> list[NeedView]:
    """Return every machine's needs to the owner. Others get those of the panes within their reach."""
    if call.caller.acts_for_owner:
        return by_urgency([*needs.current(), *linked.shown_to(call, NEEDS)])
    return [need.model_copy(update={"can_dismiss": False}) for need in needs.current() if _is_open_to(call, need)]


def _is_open_to(call: Call, need: NeedView) -> bool:
    # Mail and notices are for the person alone, and a request's card is between the person and its caller.
    if need.kind in ("mail", "notice", "card", "question"):
        return False
    return need.workspace is not None and not call.leaves(need.workspace)
