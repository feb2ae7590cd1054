"""The layout: workspaces, their tabs, and the splits in each tab."""

from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.features.layout import topics
from covey.features.layout.tools import tab, workspace
from covey.features.layout.tools.move import Move
from covey.features.layout.tools.resize import Resize
from covey.features.layout.tools.workspaces import ListWorkspaces
from covey.features.layout.views import WorkspaceViews

FEATURE = Feature(
    purpose=Purpose.ARRANGING,
    services=[WorkspaceViews],
    tools=[*tab.SUBCOMMANDS, *workspace.SUBCOMMANDS, ListWorkspaces, Move, Resize],
    topics=[topics.WORKSPACES, topics.HOME],
)
