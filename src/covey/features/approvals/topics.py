"""What the page is sent of the cards, the policy and the activity."""

from typing import Literal

from covey.access.activity import Activity
from covey.access.approvals.cards import spelled_out
from covey.access.approvals.queue import Approvals
from covey.access.approvals.views import ApprovalView, approval_view
from covey.access.identity.devices import Device
from covey.access.policy.policy import Policy
from covey.api.open_page import OpenPage
from covey.api.page_messages import PageMessage
from covey.api.topics import AnySignal, Crossing, Source, StaleTopic, Topic, joined
from covey.base.text import one_line
from covey.store.settings_file import SettingsFile


def _approvals(approvals: Approvals) -> Source[list[ApprovalView]]:
    """The cards that wait for the owner, on this machine and the linked ones."""
    return Source(lambda: [approval_view(one) for one in approvals.pending.values()], [approvals.changed])


def _for_device(cards: list[ApprovalView], device: Device) -> list[ApprovalView]:
    return [_as_offered(card, device) for card in cards if card.kind != "settings"]


def _as_offered(card: ApprovalView, device: Device) -> ApprovalView:
    """Leave out a lasting choice, which changes the policy, and answering in the pane, which takes a keyboard."""
    may_type = "type" in device.rights
    choices = [one for one in card.choices if not one.lasting and (may_type or one.verdict != "handed back")]
    return card.model_copy(update={"choices": choices})


def _adopt(cards: list[ApprovalView], machine: str) -> list[ApprovalView]:
    return [_from_machine(card, machine) for card in cards]


def _from_machine(card: ApprovalView, machine: str) -> ApprovalView:
    """Have a card say where it is from, whatever its words are, and never be decided along with others."""
    changes = {
        "caller": f"{spelled_out(one_line(card.caller, 80))} on {machine}",
        "sentence": f"On {machine}: {spelled_out(card.sentence)}",
        "detail": spelled_out(card.detail),
        "with_all": [],
    }
    return card.model_copy(update=changes)


def _policy_changes(policy: Policy, settings: SettingsFile) -> list[AnySignal]:
    return [settings.changed, policy.pairs.changed, policy.allowances.changed, policy.grants.changed]


def _activity_changes(activity: Activity) -> list[AnySignal]:
    return [activity.changed]


APPROVALS = Topic[list[ApprovalView]](
    "approvals",
    _approvals,
    device=("approve",),
    for_device=_for_device,
    crossing=Crossing([], joined, _adopt, offline=lambda cards: [], shortens=True),
)
POLICY = StaleTopic("policy", _policy_changes)
ACTIVITY = StaleTopic("activity", _activity_changes, only_if_followed=True)


class FollowActivity(PageMessage):
    """Start or stop being told that `activity` is stale."""

    type: Literal["follow-activity"]
    on: bool


def follow_activity(page: OpenPage, message: FollowActivity) -> None:
    page.follow(ACTIVITY, message.on)
