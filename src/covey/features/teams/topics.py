"""What the page is sent of the teams."""

from covey.api.topics import Source, Topic
from covey.features.teams.teams import TeamMember, Teams


def _teams(teams: Teams) -> Source[dict[str, list[TeamMember]]]:
    """The saved teams, by name."""
    return Source(lambda: teams.saved, [teams.changed])


TEAMS = Topic("teams", _teams)
