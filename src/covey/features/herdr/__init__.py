"""The agents that herdr hosts, followed through its events."""

from covey.api.feature import Feature
from covey.features.herdr import topics
from covey.features.herdr.sessions import HerdrSessions
from covey.features.herdr.tools.herdr import ListHerdrAgents, OpenHerdrAgent

FEATURE = Feature(services=[HerdrSessions], tools=[ListHerdrAgents, OpenHerdrAgent], topics=[topics.HERDR])
