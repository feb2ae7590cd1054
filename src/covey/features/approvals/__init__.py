"""The owner's side of the policy: cards, rules and the record of activity."""

from covey.api.feature import Feature
from covey.api.hold_ups import PaneHold
from covey.api.linked_machines import LinkedMachines
from covey.api.open_page import MessageHandler
from covey.api.purposes import Purpose
from covey.features.approvals import topics
from covey.features.approvals.events import CardEvents
from covey.features.approvals.hold_ups import CardHoldUps
from covey.features.approvals.policy_view import PolicyViews
from covey.features.approvals.tools import policy
from covey.features.approvals.tools.activity import ShowActivity
from covey.features.approvals.tools.approvals import ListApprovals
from covey.features.approvals.tools.ask import Ask
from covey.features.approvals.tools.decide import AnswerQuestion, Approve, Decide, Deny


def _resume(hold_ups: CardHoldUps, linked: LinkedMachines, holds: list[PaneHold]) -> None:
    hold_ups.resume(linked, holds)


FEATURE = Feature(
    purpose=Purpose.DECIDING,
    services=[PolicyViews, CardHoldUps, CardEvents],
    resume=_resume,
    tools=[AnswerQuestion, Approve, Ask, Decide, Deny, ListApprovals, ShowActivity, *policy.SUBCOMMANDS],
    topics=[topics.APPROVALS, topics.POLICY, topics.ACTIVITY],
    messages=[MessageHandler(topics.FollowActivity, topics.follow_activity)],
)
