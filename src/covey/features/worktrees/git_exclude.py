"""Keeping a folder of worktrees that lies in a repository out of the person's `git status`."""

import os
from contextlib import suppress
from pathlib import Path

from covey.git.checkout import WORKTREES_FOLDER
from covey.git.program import Git


def hide(worktree_path: str) -> None:
    """Put a `.gitignore` beside a worktree that ignores everything there, itself included."""
    with suppress(FileExistsError, FileNotFoundError), open(Path(worktree_path).with_name(".gitignore"), "x") as file:
        file.write("/*\n")


def hide_again(origin: Git, worktree_path: str) -> None:
    """Put that file back after `git clean -x`, but not after `git stash --all`, which could then not be popped."""
    file = Path(worktree_path).with_name(".gitignore")
    if str(file.parent).endswith(f"/{WORKTREES_FOLDER}") and not os.path.lexists(file):
        name = os.path.relpath(file, origin.folder)
        if all(origin.maybe("cat-file", "-e", f"{stash}^3:{name}") is None for stash in origin.stashes()):
            hide(worktree_path)
