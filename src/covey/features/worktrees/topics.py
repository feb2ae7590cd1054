"""What the page is sent of the worktrees."""

from covey.api.topics import Crossing, Source, Topic, joined
from covey.features.panes.views import PaneViews
from covey.features.worktrees.conflict_radar import ConflictRadar
from covey.features.worktrees.views import GitView, GitViews
from covey.features.worktrees.worktrees import Worktrees
from covey.git.trust import RepositoryTrust


def _git(
    views: GitViews, worktrees: Worktrees, trust: RepositoryTrust, radar: ConflictRadar, pane_views: PaneViews
) -> Source[list[GitView]]:
    """The working trees of each workspace, with their agents and conflicts."""
    changes = [worktrees.changed, trust.changed, radar.changed, views.present.changed, pane_views.changed]
    return Source(views.all, [*changes, views.breaks.changed], prepare=views.read_folders)


GIT = Topic[list[GitView]]("git", _git, crossing=Crossing([], joined))
