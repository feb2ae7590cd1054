"""Teams: several agents that start together, and saved line-ups."""

from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.features.teams import topics
from covey.features.teams.teams import Teams
from covey.features.teams.tools.start import StartTeam
from covey.features.teams.tools.team import ListTeams, RemoveTeam, SaveTeam

FEATURE = Feature(
    purpose=Purpose.DIRECTING,
    services=[Teams],
    tools=[ListTeams, StartTeam, SaveTeam, RemoveTeam],
    topics=[topics.TEAMS],
)
