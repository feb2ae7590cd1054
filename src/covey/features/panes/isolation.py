"""The extension point through which a new pane gets a worktree of its own."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Protocol

from covey.workspace.workspaces import Workspace

TROUBLE_SUFFIX = "-trouble"
"""What is added to an unready file's name for the file that holds `setup_note`, if the set-up did not succeed."""
# A shell has no way to wait for a file to go, and a pipe or a signal would not outlast the host.
_AFTER_SETUP = f"""
echo "Waiting for the set-up of this worktree." >&2
while [ -e "$0" ]; do sleep 0.2; done
before_prompt=$1; shift
for word do
  if [ "$before_prompt" = 0 ]; then word=$word$(cat "$0{TROUBLE_SUFFIX}" 2>/dev/null); fi
  before_prompt=$((before_prompt - 1)); shift; set -- "$@" "$word"
done
exec "$@"
"""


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


MakeWorktree = Callable[[], Awaitable[NewWorktree]]


def setup_note(trouble: str) -> str:
    """Return the end of a prompt that tells its agent why the worktree is not ready."""
    return f"\n\n[Covey: this is a new worktree. {trouble}] "


def with_setup_trouble(prompt: str, trouble: str) -> str:
    """Return a prompt that also tells its agent why the worktree is not ready."""
    return prompt.rstrip() + setup_note(trouble)


def after_setup(argv: list[str], prompt: str, unready_file: str) -> list[str]:
    """Return a command that waits for a set-up, and then runs `argv` with any trouble added to its prompt."""
    position = max((index for index, word in enumerate(argv) if index and prompt in word), default=-1)
    return ["/bin/sh", "-c", _AFTER_SETUP, unready_file, str(position), *argv]


class PaneIsolator(Protocol):
    """What starting a pane needs of worktrees."""

    async def plan(self, workspace: Workspace, cwd: str, agent: bool, asked: Isolation) -> MakeWorktree | None:
        """Check that a pane can have the worktree that it should have, if any, and return what makes that."""

    async def folder_of(self, workspace: Workspace, name: str) -> str:
        """Return the folder of the worktree with this name, or of the one that the pane with this handle is in."""

    def is_in_worktree(self, cwd: str) -> bool: ...

    def unready_file(self, cwd: str) -> str | None:
        """Return a file that is there until the set-up of a folder's worktree has ended, if that is under way."""

    def removed_worktree(self, cwd: str) -> str | None:
        """Return the name of the removed worktree that a folder lay in."""

    def counterparts(self, folder: str) -> dict[str, str]:
        """Return the same folder in each of its present and removed worktrees, with that worktree's name."""

    def variables(self, cwd: str) -> dict[str, str]:
        """Return what the folder's worktree adds to a program's environment."""
