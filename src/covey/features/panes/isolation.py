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
    """The task to name the worktree by."""
    name: str | None = None
    """The pane's name, which comes before the hint."""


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
    unready_file: str | None = None
    """A file that is there until the set-up has ended, if that has not happened yet."""


MakeWorktree = Callable[[], Awaitable[NewWorktree]]


def with_setup_trouble(prompt: str, trouble: str) -> str:
    """Return a prompt that also tells its agent why the worktree is not ready."""
    return f"{prompt.rstrip()}\n\n[Covey: this is a new worktree. {trouble}] "


class PaneIsolator(Protocol):
    """What starting a pane needs of worktrees."""

    async def plan(self, workspace: Workspace, cwd: str, agent: bool, asked: Isolation) -> MakeWorktree | None:
        """Check that a pane can have the worktree that it should have, if any, and return what makes that."""

    def is_in_worktree(self, cwd: str) -> bool: ...

    def removed_worktree(self, cwd: str) -> str | None:
        """Return the name of the removed worktree that a folder lay in."""

    def counterparts(self, folder: str) -> dict[str, str]:
        """Return the same folder in each of its present and removed worktrees, with that worktree's name."""

    def variables(self, cwd: str) -> dict[str, str]:
        """Return what the folder's worktree adds to a program's environment."""
