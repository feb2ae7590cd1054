"""What the page is sent of the workspaces."""

import os

from covey.agents.detect.watchers import Watchers
from covey.api.topics import Crossing, Source, Topic, joined
from covey.api.views import WorkspaceView
from covey.features.layout.views import WorkspaceViews
from covey.workspace.panes import Panes
from covey.workspace.tabs import Tabs
from covey.workspace.workspaces import Workspaces


def _workspaces(
    views: WorkspaceViews, workspaces: Workspaces, tabs: Tabs, panes: Panes, watchers: Watchers
) -> Source[list[WorkspaceView]]:
    """The workspaces of this machine and the linked ones, with their tabs."""
    # The time of a tab's last activity has no signal of its own, and is brought up to date with the panes' states.
    return Source(views.all, [workspaces.changed, tabs.changed, panes.changed, watchers.changed])


def _adopt(workspaces: list[WorkspaceView], machine: str) -> list[WorkspaceView]:
    # The page turns to whichever workspace was opened last, and a machine must not choose where keys go.
    return [workspace.model_copy(update={"machine": machine, "opened": 0}) for workspace in workspaces]


def _home() -> Source[str]:
    """The person's home folder, for shortening paths."""
    return Source(lambda: os.path.expanduser("~"))


WORKSPACES = Topic[list[WorkspaceView]](
    "workspaces", _workspaces, device=("watch",), crossing=Crossing([], joined, _adopt)
)
HOME = Topic("home", _home, device=("watch",), crossing=Crossing(empty=""))
