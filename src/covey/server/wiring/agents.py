"""Make the services behind `agents` and `connect`."""

import os

from covey.access.activity import Activity
from covey.agents.catalog import Catalog
from covey.agents.detect.watchers import Watchers
from covey.features.connect.last_calls import LastCalls
from covey.features.connect.tools.connect import Installations
from covey.features.panes.starter import PaneStarter
from covey.home import COMMAND, Home
from covey.keeper.link import KeeperLink
from covey.server.wiring.parts import Parts
from covey.store.database import Database
from covey.workspace.workspaces import Workspaces


def assemble_agents(parts: Parts, home: Home) -> None:
    command = os.path.join(home.state, COMMAND)
    parts.provide("installations", Installations(parts.get(Catalog), parts.get(Workspaces), command))
    last_calls = parts.provide("last_calls", LastCalls(parts.get(Database), parts.get(Watchers)))
    parts.get(Activity).called.connect(last_calls.note)

    # Agents read these files for as long as they run, and every agent ends with its keeper.
    keeper = parts.get(KeeperLink)
    launcher = parts.get(PaneStarter).launcher
    keeper.lost.connect(launcher.discard_merged_settings)
    if keeper.fresh:
        launcher.discard_merged_settings()
