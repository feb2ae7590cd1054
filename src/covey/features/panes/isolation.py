"""The extension point through which a new pane gets a worktree of its own."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Protocol

from covey.workspace.workspaces import Workspace


@dataclass(frozen=True)
class Isolation:
    """What a request says about a pane's worktree."""

    wanted: bool | None
    """Whether the pane gets a worktree. None leaves it to the workspace."""
    base: str | None = None
    hint: str | None = None
    """The words to name the worktree by."""


@dataclass(frozen=True)
class NewWorktree:
    """A worktree that has been made for a pane."""

    name: str
    path: str
    branch: str
    cwd: str
    """The folder in it where the pane starts."""
    trouble: str | None
    """Why its set-up has not succeeded."""


MakeWorktree = Callable[[], Awaitable[NewWorktree]]


class PaneIsolator(Protocol):
    """What starting a pane needs of worktrees."""

    async def plan(self, workspace: Workspace, cwd: str, agent: bool, asked: Isolation) -> MakeWorktree | None:
        """Check that a pane can have the worktree that it should have, if any, and return what makes that."""

    def is_in_worktree(self, cwd: str) -> bool: ...

    def variables(self, cwd: str) -> dict[str, str]:
        """Return what the folder's worktree adds to a program's environment."""
