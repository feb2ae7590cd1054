"""Whether a running agent skips approvals, by its own account. None means that it has not said. No I/O."""

from covey.agents.catalog.definition import ApprovalModes
from covey.agents.detect.state import Look
from covey.agents.json_access import Record, text_at


def shown(signs: ApprovalModes, look: Look, before: bool | None) -> bool | None:
    """Return what the screen says. A dialog or a menu hides the signs, and then what was said before still holds."""
    if look.box:
        for skips, sign in (True, signs.skipped), (False, signs.asked):
            if sign and sign.search(look.box.frame):
                return skips
    return True if before is None and signs.banner and signs.banner.search(look.text) else before


def told(signs: ApprovalModes, payload: Record, before: bool | None) -> bool | None:
    """Return what a hook's payload says, or else what was said before."""
    mode = text_at(payload, signs.hook_key)
    return mode in signs.hook_values if mode and signs.hook_values else before
