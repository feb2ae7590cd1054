"""Build the services of worktrees, and connect them to one another."""

import os
from itertools import groupby

from covey.features.notifications.alerts import AlertItem, Alerts
from covey.features.worktrees.conflict_radar import ConflictRadar
from covey.features.worktrees.tools.isolate import Isolator
from covey.features.worktrees.views import ConflictView, GitViews
from covey.features.worktrees.worktrees import Worktrees
from covey.git.snapshots.collector import SnapshotCollector
from covey.git.snapshots.snapshots import Snapshots
from covey.git.trust import RepositoryTrust
from covey.home import Home
from covey.keeper.link import KeeperLink


def snapshots(home: Home, trust: RepositoryTrust, keeper: KeeperLink) -> Snapshots:
    made = Snapshots(os.path.join(home.state, "snapshots"), trust.check_looking)
    # The keeper goes when Covey stops, and the host with it.
    keeper.lost.connect(made.close)
    return made


def connect(
    worktrees: Worktrees, collector: SnapshotCollector, radar: ConflictRadar, views: GitViews, alerts: Alerts
) -> None:
    radar.changed.connect(lambda: alerts.conflicts(_conflict_alerts(radar, worktrees, views)))
    worktrees.removed.connect(lambda worktree: collector.forget(worktree.repository, worktree.path))


def resume(collector: SnapshotCollector, radar: ConflictRadar, isolator: Isolator) -> None:
    collector.clear_leftovers()
    radar.follow()
    isolator.resume()


def _conflict_alerts(radar: ConflictRadar, worktrees: Worktrees, views: GitViews) -> dict[str, AlertItem]:
    """Return an alert for each pair of worktrees that would conflict, under a key that lasts while they do."""
    found = {}
    # The same two may have a conflict that is certain, and then one that is not.
    for (paths, names), group in groupby(radar.conflicts(), lambda one: (one.paths, " and ".join(one.worktrees))):
        conflicts = [ConflictView.of(conflict) for conflict in group]
        worktree = worktrees.holding(paths[0])
        pane = next((one.id for one in views.occupants(worktree)), None) if worktree else None
        where = " ".join(f"In {conflict.where()}." for conflict in conflicts)
        found[f"{paths[0]} {names} {conflicts[0].undecided}"] = AlertItem("conflict", names, pane, where)
    return found
