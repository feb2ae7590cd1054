"""What the page is sent of the agents that it can start."""

from covey.api.topics import Crossing, Source, Topic
from covey.api.views import AgentView
from covey.features.connect.installed_agents import InstalledAgents


def _agents(agents: InstalledAgents) -> Source[list[AgentView]]:
    """The agents that Covey knows, and whether each is installed."""
    return Source(agents.views, [agents.changed], prepare=agents.search_again)


AGENTS = Topic[list[AgentView]]("agents", _agents, device=("watch",), crossing=Crossing(empty=[]))
