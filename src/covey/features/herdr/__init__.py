"""The agents that herdr hosts, followed through its events."""

from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.features.herdr import topics
from covey.features.herdr.sessions import HerdrSessions
from covey.features.herdr.tools.herdr import ListHerdrAgents, OpenHerdrAgent

FEATURE = Feature(
    purpose=Purpose.REACHING, services=[HerdrSessions], tools=[ListHerdrAgents, OpenHerdrAgent], topics=[topics.HERDR]
)
