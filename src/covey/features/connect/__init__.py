"""The installed agents, and connecting those that run outside Covey to its tools."""

import os

from covey.access.activity import Activity
from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.features.connect import topics
from covey.features.connect.confirmation import ProposalConfirmer
from covey.features.connect.installations import Installations
from covey.features.connect.installed_agents import InstalledAgents
from covey.features.connect.last_calls import LastCalls
from covey.features.connect.tools.agents import ListAgents
from covey.features.connect.tools.connect import ConnectAgent
from covey.home import COMMAND, Home
from covey.workspace.workspaces import Workspaces


def _installations(home: Home, workspaces: Workspaces) -> Installations:
    return Installations(workspaces, os.path.join(home.state, COMMAND))


def _connect(activity: Activity, last_calls: LastCalls) -> None:
    activity.called.connect(last_calls.note)


FEATURE = Feature(
    purpose=Purpose.SETTING_UP,
    services=[_installations, LastCalls, InstalledAgents, ProposalConfirmer],
    tools=[ConnectAgent, ListAgents],
    connect=_connect,
    topics=[topics.AGENTS],
)
