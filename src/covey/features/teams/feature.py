"""Teams: several agents that start together, and saved line-ups."""

from covey.api.feature import Feature
from covey.features.teams import topics
from covey.features.teams.tools.team import Team, Teams

FEATURE = Feature(services=[Teams], tools=[Team], topics=[topics.TEAMS])
