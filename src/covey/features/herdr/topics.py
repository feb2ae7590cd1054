"""What the page is sent of herdr."""

from covey.api.topics import Source, Topic
from covey.features.herdr.session import HerdrAgent
from covey.features.herdr.sessions import HerdrSessions
from covey.workspace.workspaces import Workspaces


def _herdr(sessions: HerdrSessions, workspaces: Workspaces) -> Source[list[HerdrAgent]]:
    """The agents that run in herdr."""
    return Source(sessions.agents, [sessions.changed, workspaces.changed])


HERDR = Topic("herdr", _herdr)
