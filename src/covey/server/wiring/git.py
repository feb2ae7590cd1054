"""Make the services of worktrees and review, and connect them to one another."""

import os
from itertools import groupby

from covey.access.approvals.queue import Approvals
from covey.agents.delivery.queue import TypingQueue
from covey.agents.delivery.turns import Turns
from covey.agents.detect.watchers import Watchers
from covey.api.scope import WorkspaceResolver
from covey.base.retry import retrying_writes
from covey.base.signals import background
from covey.features.landing.finisher import Finisher
from covey.features.landing.scratch_folders import ScratchFolders
from covey.features.notifications.alerts import AlertItem, Alerts
from covey.features.review.comparer import Comparer
from covey.features.review.notes import Review
from covey.features.worktrees.commands import WorktreeCommands
from covey.features.worktrees.conflict_radar import ConflictRadar
from covey.features.worktrees.create import RepositoryLocks, WorktreeCreator
from covey.features.worktrees.setup import Setups
from covey.features.worktrees.tools.isolate import Isolator
from covey.features.worktrees.views import ConflictView, GitViews
from covey.features.worktrees.worktrees import Worktrees
from covey.git.snapshots.collector import SnapshotCollector
from covey.git.snapshots.snapshots import Snapshots
from covey.git.trust import RepositoryTrust
from covey.git.watching import TreeWatches
from covey.keeper.link import KeeperLink
from covey.server.wiring.parts import Parts
from covey.store.database import Database


def assemble_git(parts: Parts, state_folder: str) -> GitViews:
    add, get = parts.provide, parts.get
    database, places, approvals = get(Database), get(WorkspaceResolver), get(Approvals)

    trust = add("repository_trust", RepositoryTrust(database, approvals))
    worktrees = add("worktrees", Worktrees(database, places.workspaces, trust))
    locks = add("git_locks", RepositoryLocks())
    snapshots = add("snapshots", Snapshots(os.path.join(state_folder, "snapshots"), trust.check_looking))
    collector = add("snapshot_collector", SnapshotCollector(snapshots))
    radar = add("radar", ConflictRadar(worktrees, snapshots, add("watches", TreeWatches(snapshots))))
    setups = Setups(worktrees, add("git_commands", WorktreeCommands(database, worktrees, approvals)), approvals)
    review = add("review", Review(database, get(Turns)))
    add("isolator", Isolator(worktrees, WorktreeCreator(worktrees, locks), setups))
    scratch_folders = ScratchFolders(os.path.join(state_folder, "checks"))
    background(scratch_folders.sweep(scratch_folders.leftovers()))
    add("finisher", Finisher(worktrees, snapshots, locks, scratch_folders))
    add("comparer", Comparer(places, worktrees, snapshots, review))
    viewer = add("git_viewer", GitViews(places, worktrees, setups, radar, get(Watchers), get(TypingQueue)))

    def warn() -> None:
        found = {}
        # The same two may have a conflict that is certain, and then one that is not.
        for (paths, names), its in groupby(radar.conflicts(), lambda one: (one.paths, " and ".join(one.worktrees))):
            worktree, views = worktrees.holding(paths[0]), list(map(ConflictView.of, its))
            pane = next((tile.id for tile in viewer.occupants(worktree)), None) if worktree else None
            where = " ".join(f"In {view.where()}." for view in views)
            found[f"{paths[0]} {names} {views[0].undecided}"] = AlertItem("conflict", names, pane, where)
        get(Alerts).conflicts(found)

    radar.changed.connect(warn)
    worktrees.removed.connect(retrying_writes(lambda worktree: review.remove(review.of(worktree.path))))
    worktrees.removed.connect(lambda worktree: collector.forget(worktree.repository, worktree.path))
    # The keeper goes when Covey stops, and the host with it.
    get(KeeperLink).lost.connect(snapshots.close)
    for shown in worktrees, radar, trust:
        shown.changed.connect(viewer.changed.emit)
    return viewer


def resume_git(parts: Parts) -> None:
    """Once the panes and their turns have been taken over."""
    parts.get(SnapshotCollector).clear_leftovers()
    parts.get(Review).settle()
    parts.get(ConflictRadar).follow()
    parts.get(Isolator).resume()
