"""Keeping the folder of worktrees out of the person's `git status`."""

import os
from contextlib import suppress
from pathlib import Path

from covey.git.program import Git


def hide(worktree_path: str) -> None:
    """With a file of its own that ignores itself too."""
    with suppress(FileExistsError, FileNotFoundError), open(Path(worktree_path).with_name(".gitignore"), "x") as file:
        file.write("/*\n")


def hide_again(origin: Git, worktree_path: str) -> None:
    """`git clean -x` takes that file away. So does `git stash --all`, which cannot be popped if it has come back."""
    if not os.path.lexists(file := Path(worktree_path).with_name(".gitignore")):
        name = os.path.relpath(file, origin.folder)
        if all(origin.maybe("cat-file", "-e", f"{stash}^3:{name}") is None for stash in origin.stashes()):
            hide(worktree_path)
