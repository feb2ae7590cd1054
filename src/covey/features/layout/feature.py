"""The layout: workspaces, their tabs, and the splits in each tab."""

from covey.api.feature import Feature
from covey.features.layout import topics
from covey.features.layout.tools.move import Move, Resize
from covey.features.layout.tools.tab import ArrangeTabs
from covey.features.layout.tools.workspace import ManageWorkspaces
from covey.features.layout.tools.workspaces import ListWorkspaces
from covey.features.layout.views import WorkspaceViews

FEATURE = Feature(
    services=[WorkspaceViews],
    tools=[ArrangeTabs, ListWorkspaces, ManageWorkspaces, Move, Resize],
    topics=[topics.WORKSPACES, topics.HOME],
)
