"""Git worktrees for agents: making, following and removing them, and warning of conflicts between them."""

import os

from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.features.notifications.alerts import Alerts
from covey.features.worktrees import topics
from covey.features.worktrees.adopt import WorktreeAdopter
from covey.features.worktrees.agents import WorktreeAgents
from covey.features.worktrees.breaks import BreakFinder
from covey.features.worktrees.commands import WorktreeCommands
from covey.features.worktrees.conflict_alerts import break_alerts, conflict_alerts
from covey.features.worktrees.conflict_radar import ConflictRadar
from covey.features.worktrees.create import RepositoryLocks, WorktreeCreator
from covey.features.worktrees.follower import WorktreeFollower
from covey.features.worktrees.isolator import Isolator
from covey.features.worktrees.overlaps import Overlaps
from covey.features.worktrees.remove import WorktreeRemover
from covey.features.worktrees.removed import RemovedWorktrees
from covey.features.worktrees.restore import WorktreeRestorer
from covey.features.worktrees.setup_holds import SetupHolds
from covey.features.worktrees.setup_runner import SetupRunner
from covey.features.worktrees.titles import WorktreeTitles
from covey.features.worktrees.tools import worktree
from covey.features.worktrees.tools.isolate import Isolate
from covey.features.worktrees.tools.trust import TrustRepository
from covey.features.worktrees.views import GitViews
from covey.features.worktrees.worktrees import Worktrees
from covey.git.replayed import ReplayedCommits
from covey.git.snapshots.collector import SnapshotCollector
from covey.git.snapshots.snapshots import Snapshots
from covey.git.trust import RepositoryTrust
from covey.git.watching import TreeWatches
from covey.home import Home
from covey.keeper.link import KeeperLink


def _snapshots(home: Home, trust: RepositoryTrust, keeper: KeeperLink) -> Snapshots:
    snapshots = Snapshots(os.path.join(home.state, "snapshots"), trust.check_looking)
    # The keeper goes when Covey stops, and the host with it.
    keeper.lost.connect(snapshots.close)
    return snapshots


def _connect(
    worktrees: Worktrees,
    collector: SnapshotCollector,
    radar: ConflictRadar,
    agents: WorktreeAgents,
    alerts: Alerts,
    breaks: BreakFinder,
) -> None:
    def alert() -> None:
        found = conflict_alerts(radar.unhandled(), worktrees, agents)
        alerts.conflicts(found | break_alerts(breaks.known(list(worktrees)), worktrees, agents))

    radar.changed.connect(alert)
    breaks.changed.connect(alert)
    worktrees.removed.connect(lambda removed: collector.forget(removed.repository, removed.path))
    worktrees.moved.connect(lambda before, _: collector.forget(before.repository, before.path))


def _resume(collector: SnapshotCollector, radar: ConflictRadar, isolator: Isolator, holds: SetupHolds) -> None:
    collector.clear_leftovers()
    radar.follow()
    holds.resume()
    isolator.resume()


FEATURE = Feature(
    purpose=Purpose.LANDING,
    services=[
        RepositoryTrust,
        ReplayedCommits,
        Worktrees,
        RepositoryLocks,
        _snapshots,
        SnapshotCollector,
        TreeWatches,
        ConflictRadar,
        WorktreeCommands,
        SetupRunner,
        WorktreeCreator,
        WorktreeRemover,
        RemovedWorktrees,
        WorktreeRestorer,
        WorktreeAdopter,
        WorktreeFollower,
        SetupHolds,
        Overlaps,
        Isolator,
        WorktreeTitles,
        WorktreeAgents,
        GitViews,
    ],
    tools=[Isolate, *worktree.SUBCOMMANDS, TrustRepository],
    connect=_connect,
    resume=_resume,
    topics=[topics.GIT],
)
