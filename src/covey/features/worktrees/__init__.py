"""Git worktrees for agents: making, listing and removing them, and warning of conflicts between them."""

from covey.api.feature import Feature
from covey.features.worktrees import topics, wiring
from covey.features.worktrees.commands import WorktreeCommands
from covey.features.worktrees.conflict_radar import ConflictRadar
from covey.features.worktrees.create import RepositoryLocks, WorktreeCreator
from covey.features.worktrees.remover import WorktreeRemover
from covey.features.worktrees.setup_runner import SetupRunner
from covey.features.worktrees.tools import worktree
from covey.features.worktrees.tools.isolate import Isolate, Isolator
from covey.features.worktrees.tools.trust import TrustRepository
from covey.features.worktrees.views import GitViews
from covey.features.worktrees.worktrees import Worktrees
from covey.git.snapshots.collector import SnapshotCollector
from covey.git.trust import RepositoryTrust
from covey.git.watching import TreeWatches

FEATURE = Feature(
    services=[
        RepositoryTrust,
        Worktrees,
        RepositoryLocks,
        wiring.snapshots,
        SnapshotCollector,
        TreeWatches,
        ConflictRadar,
        WorktreeCommands,
        SetupRunner,
        WorktreeCreator,
        WorktreeRemover,
        Isolator,
        GitViews,
    ],
    tools=[Isolate, *worktree.SUBCOMMANDS, TrustRepository],
    connect=wiring.connect,
    resume=wiring.resume,
    topics=[topics.GIT],
)
