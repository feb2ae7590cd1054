"""Which paths git's ignore rules keep out of a checkpoint. Its I/O blocks."""

import os
import tempfile
from collections.abc import Collection
from pathlib import Path

from covey.git.blobs import contents, present
from covey.git.names import nul_terminated, parent_folders
from covey.git.program import Git

RULES = ".gitignore"


def ignored(git: Git, paths: Collection[str]) -> set[str]:
    """Return the paths that the rules match, tracked or not. That needs no index, which is slow to read."""
    if not paths:
        return set()
    # Without the dot, a name that begins with a colon would be taken for a pattern.
    asked = nul_terminated(f"./{path}" for path in paths)
    found = git.names("check-ignore", "--no-index", "-z", "--stdin", stdin=asked, ok=(0, 1))
    return {path.removeprefix("./") for path in found}


def covered(git: Git, commits: Collection[str], paths: Collection[str]) -> list[str]:
    """Return the paths that belong in a checkpoint: those that are not ignored, or are in one of these commits."""
    left_out = ignored(git, paths)
    tracked = present(git, [f"{commit}:{path}" for commit in commits for path in left_out])
    left_out -= {name.partition(":")[2] for name in tracked}
    return [path for path in paths if path not in left_out]


def ignored_in(git: Git, gitdir: str, commit: str, paths: Collection[str]) -> set[str]:
    """Return the paths that were ignored under the rules which a commit holds."""
    if not paths:
        return set()
    folders = {folder for path in paths for folder in parent_folders(path)}
    rules = contents(git, [f"{commit}:{name}" for name in (RULES, *(f"{folder}/{RULES}" for folder in folders))])
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in rules.items():
            file = Path(scratch, name.partition(":")[2])
            os.makedirs(file.parent, exist_ok=True)
            file.write_bytes(text)
        return ignored(git.at(scratch).using(GIT_DIR=gitdir, GIT_WORK_TREE=scratch), paths)
