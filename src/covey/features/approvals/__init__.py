"""The owner's side of the policy: cards, rules and the record of activity."""

from covey.api.feature import Feature
from covey.api.open_page import MessageHandler
from covey.api.purposes import Purpose
from covey.features.approvals import topics
from covey.features.approvals.policy_view import PolicyViews
from covey.features.approvals.tools import policy
from covey.features.approvals.tools.activity import ShowActivity
from covey.features.approvals.tools.approvals import ListApprovals
from covey.features.approvals.tools.ask import Ask
from covey.features.approvals.tools.decide import AnswerQuestion, Approve, Decide, Deny

FEATURE = Feature(
    purpose=Purpose.DECIDING,
    services=[PolicyViews],
    tools=[AnswerQuestion, Approve, Ask, Decide, Deny, ListApprovals, ShowActivity, *policy.SUBCOMMANDS],
    topics=[topics.APPROVALS, topics.POLICY, topics.ACTIVITY],
    messages=[MessageHandler(topics.FollowActivity, topics.follow_activity)],
)
