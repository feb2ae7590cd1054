"""`worktree`: one module for each subcommand."""

from covey.api.tool import AnyTool
from covey.features.worktrees.tools.worktree.adopt import AdoptWorktree
from covey.features.worktrees.tools.worktree.conflicts import ListConflicts
from covey.features.worktrees.tools.worktree.listing import ListWorktrees
from covey.features.worktrees.tools.worktree.new import CreateWorktree
from covey.features.worktrees.tools.worktree.prune import PruneWorktrees
from covey.features.worktrees.tools.worktree.remove import RemoveWorktree
from covey.features.worktrees.tools.worktree.restore import RestoreWorktree
from covey.features.worktrees.tools.worktree.setup import SetUpWorktree

SUBCOMMANDS: list[type[AnyTool]] = [
    ListWorktrees,
    CreateWorktree,
    RemoveWorktree,
    RestoreWorktree,
    AdoptWorktree,
    ListConflicts,
    SetUpWorktree,
    PruneWorktrees,
]
