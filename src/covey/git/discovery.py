"""Finding the working tree, repository and branch of a folder, by reading `.git` and without running git.

That is cheap enough for every pane, though it blocks. Code that goes on to run git uses `checkout.locate`.
"""

import glob
import os
from contextlib import suppress
from dataclasses import dataclass

from covey.base.background_reads import BackgroundReads
from covey.base.files import read_start
from covey.git import reftable
from covey.git.names import as_text

MARK = "covey"
"""The file in a worktree's git folder that makes the worktree Covey's. It names the person's own working tree."""


@dataclass(frozen=True)
class FolderCheckout:
    """Where a folder stands in git. The defaults are for a folder that is in no repository."""

    top: str | None = None
    branch: str | None = None
    repository: str | None = None
    """The git folder that all the repository's working trees share."""
    is_linked: bool = False
    """Whether the working tree is a worktree that its repository lists."""


def checkout_of(folder: str) -> str | None:
    """Return the top of the working tree that holds a folder."""
    while not os.path.exists(os.path.join(folder, ".git")):
        parent = os.path.dirname(folder)
        if parent == folder:
            return None
        folder = parent
    return folder


def discover(folder: str) -> FolderCheckout:
    """Return where a folder stands in git, as far as that can be read."""
    top = checkout_of(folder)
    if top is None:
        return FolderCheckout()
    gitdir = gitdir_of(top)
    if gitdir is None:
        return FolderCheckout(top)
    repository = _target_of(f"{gitdir}/commondir") or gitdir
    # Any folder can point at a repository. Only for a worktree does the repository point back.
    is_linked = os.path.dirname(gitdir) == f"{repository}/worktrees" and listed_path(gitdir) == top
    return FolderCheckout(top, _branch_in(gitdir), repository, is_linked)


def gitdir_of(top: str) -> str | None:
    """Return the git folder that a working tree has or points at."""
    dot_git = os.path.join(top, ".git")
    return os.path.realpath(dot_git) if os.path.isdir(dot_git) else _target_of(dot_git)


def listed_path(gitdir: str) -> str | None:
    """Return where the repository believes the worktree with this git folder to be."""
    dot_git = _target_of(f"{gitdir}/gitdir")
    return os.path.dirname(dot_git) if dot_git and dot_git.endswith("/.git") else None


def other_worktrees(folder: str) -> list[str]:
    """Return the linked worktrees of a folder's repository that are on the disk, apart from the one that it is in."""
    found = discover(folder)
    gitdirs = glob.glob(f"{glob.escape(found.repository)}/worktrees/*") if found.repository else []
    paths = (path for gitdir in gitdirs if (path := listed_path(gitdir)) and gitdir_of(path) == gitdir)
    return sorted(path for path in paths if path != found.top)


def marked_origin(gitdir: str) -> str | None:
    """Return the person's own working tree that a git folder's mark names."""
    return _first_line(f"{gitdir}/{MARK}") or None


def _first_line(path: str) -> str:
    """Return a file's first line, which is empty if it cannot be read."""
    with suppress(OSError, ValueError):
        return os.fsdecode(read_start(path, 4096)).partition("\n")[0].strip()
    return ""


def _target_of(pointer: str) -> str | None:
    """Return the real path that one of git's one-line files names."""
    path = _first_line(pointer).removeprefix("gitdir: ")
    if not path or "\0" in path:
        return None
    return os.path.realpath(os.path.join(os.path.dirname(pointer), path))


def _branch_in(gitdir: str) -> str | None:
    head = _first_line(f"{gitdir}/HEAD")
    if head == "ref: refs/heads/.invalid":
        head = reftable.head_in(gitdir)
    if not (head := as_text(head)):
        return None
    return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else head[:7]


class FolderCheckouts(BackgroundReads[str, FolderCheckout]):
    """The last known checkout and branch of each folder that a view shows."""

    def __init__(self) -> None:
        super().__init__(discover, FolderCheckout())
