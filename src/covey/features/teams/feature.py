"""Teams: several agents that start together, and saved line-ups."""

from covey.api.feature import Feature
from covey.features.teams.tools.team import Team, Teams

FEATURE = Feature(services=[Teams], tools=[Team])
