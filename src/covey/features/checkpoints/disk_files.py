"""Reading named paths of a working tree as git would store them. Its I/O blocks."""

import os
import stat
from collections.abc import Collection
from functools import cache

from covey.git.commit_working_tree import Edit, working_tree_edits
from covey.git.names import parent_folders
from covey.git.program import Git
from covey.git.snapshots.snapshots import LARGEST
from covey.git.status import ABSENT, StatusEntry

NO_FILE: Edit = (ABSENT, "")


def is_folder(path: str) -> bool:
    """Whether a path is a folder, and not a link to one."""
    try:
        return stat.S_ISDIR(os.lstat(path).st_mode)
    except OSError:
        return False


def reachable(top: str, paths: Collection[str]) -> list[str]:
    """Return the paths that have only real folders above them. A link on the way could lead anywhere."""
    is_real = cache(lambda folder: is_folder(f"{top}/{folder}"))
    return [path for path in paths if all(map(is_real, parent_folders(path)))]


def read_files(git: Git, paths: Collection[str]) -> dict[str, Edit]:
    """Store what is at some paths, ignored or not. A folder counts as no file, and a huge file gets a stand-in."""
    entries = [StatusEntry(path, "??") for path in reachable(git.folder, paths)]
    return dict.fromkeys(paths, NO_FILE) | working_tree_edits(git, entries, LARGEST, {})
