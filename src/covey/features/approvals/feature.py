"""The owner's side of the policy: cards, rules and the record of activity."""

from covey.api.feature import Feature
from covey.api.open_page import MessageHandler
from covey.features.approvals import topics
from covey.features.approvals.tools.activity import ShowActivity
from covey.features.approvals.tools.approvals import AnswerQuestion, Approve, Decide, Deny, ListApprovals
from covey.features.approvals.tools.ask import Ask
from covey.features.approvals.tools.policy import SetPolicy

FEATURE = Feature(
    tools=[AnswerQuestion, Approve, Ask, Decide, Deny, ListApprovals, SetPolicy, ShowActivity],
    topics=[topics.APPROVALS, topics.POLICY, topics.ACTIVITY],
    messages=[MessageHandler(topics.FollowActivity, topics.follow_activity)],
)
