"""The extension point through which the command line learns the names of worktrees."""

from typing import Protocol


class WorktreeNames(Protocol):
    """The service that lists worktrees for a shell's completion."""

    def branches_by_name(self, workspace: int | None) -> dict[str, str]:
        """Return the branch of each worktree of one workspace, or of all."""
