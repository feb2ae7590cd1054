"""The part of the overview that a paired device is sent. A field that is not named here reaches it empty."""

from covey.access.approvals.views import ApprovalView
from covey.access.identity.device_rights import Needs
from covey.access.identity.devices import Device
from covey.server.page.messages import Overview
from covey.store.settings import Settings

FIELDS: dict[str, Needs] = {
    "type": (),
    "workspaces": ("watch",),
    "panes": ("watch",),
    "light_until": ("watch",),
    "agents": ("watch",),
    "home": ("watch",),
    "machines": ("watch",),
    "rooms": ("rooms",),
    "tables": ("rooms",),
    "board_revision": ("rooms",),
    "approvals": ("approve",),
}


def _emptied(value: object) -> object:
    return type(value)() if isinstance(value, list | dict | int | float) else None


def _as_offered(card: ApprovalView, device: Device) -> ApprovalView:
    """A lasting choice changes the policy, and answering in the pane takes a keyboard."""
    choices = [
        one for one in card.choices if not one.lasting and (one.verdict != "handed back" or "type" in device.rights)
    ]
    return card.model_copy(update={"choices": choices})


def overview_for(device: Device, whole: Overview) -> Overview:
    hidden = {name for name, _ in whole if name not in FIELDS or not set(FIELDS[name]) <= set(device.rights)}
    texts = {name for name in hidden if Overview.model_fields[name].annotation is str}
    part = whole.model_copy(update={name: "" if name in texts else _emptied(getattr(whole, name)) for name in hidden})
    part.approvals = [_as_offered(card, device) for card in part.approvals if card.kind != "settings"]
    part.settings, part.device = Settings(app=whole.settings.app), device.view()
    return part
