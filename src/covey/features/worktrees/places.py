"""Where worktrees lie, and the work that is saved from them. Its I/O blocks.

Both hold work that exists nowhere else. So neither is in the repository, which `git clean` empties, nor in Covey's
state folder, which can be thrown away.
"""

import hashlib
import os
import re
from contextlib import suppress

from covey.base.errors import FileError
from covey.base.paths import inside
from covey.features.worktrees.git_exclude import hide
from covey.features.worktrees.record import Worktree
from covey.git.checkout import WORKTREES_FOLDER
from covey.git.discovery import checkout_of

SAVED_FOLDER = "~/.covey/saved"


def _folder_name(repository: str) -> str:
    """Return the name of a repository's own folder in a place that all share. Two may have the same name."""
    name = re.sub(r"[^\w.-]+", "-", os.path.basename(repository.removesuffix("/.git")))[:40].strip(".-")
    return f"{name or 'repository'}-{hashlib.sha256(os.fsencode(repository)).hexdigest()[:6]}"


def for_worktrees(setting: str, source_folder: str, repository: str) -> str:
    """Return the folder in which a workspace's new worktrees lie."""
    expanded = os.path.expanduser(setting)
    folder = os.path.normpath(os.path.join(source_folder, expanded))
    real = os.path.realpath(folder)
    if inside(real, repository):
        raise FileError(f"No worktree can be made in {repository}; change the setting worktree_folder.")
    if os.path.isabs(expanded) or folder == source_folder or not inside(folder, source_folder):
        return os.path.join(real, _folder_name(repository))
    # The repository could hold that link.
    if real != folder:
        raise FileError(f"No worktree can be made: {folder} leads elsewhere through a link.")
    return folder


def for_saved_work(repository: str) -> str:
    return os.path.join(os.path.expanduser(SAVED_FOLDER), _folder_name(repository))


def make_room(worktree_path: str) -> None:
    """Make the folder that a worktree will lie in, which only its owner can enter, since it may hold secrets."""
    folder = os.path.dirname(worktree_path)
    os.makedirs(folder, 0o700, exist_ok=True)
    if checkout_of(folder) and (folder.endswith(WORKTREES_FOLDER) or not os.listdir(folder)):
        hide(worktree_path)


def tidy_after(worktree: Worktree) -> None:
    """Remove the folder that Covey made for worktrees, once the last has gone from it."""
    folder = os.path.dirname(worktree.path)
    with suppress(OSError):
        if folder.endswith(f"/{WORKTREES_FOLDER}") and os.listdir(folder) == [".gitignore"]:
            os.unlink(f"{folder}/.gitignore")
            os.rmdir(folder)
            os.rmdir(os.path.dirname(folder))
        elif os.path.basename(folder) == _folder_name(worktree.repository):
            os.rmdir(folder)
