"""A working tree as git itself describes it: its git folders, its HEAD and any operation in progress."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from covey.base.errors import NotFoundError, UnsupportedError
from covey.git.discovery import checkout_of
from covey.git.program import Git

# The usual place for those worktrees that lie inside their workspace.
WORKTREES_FOLDER = ".covey/worktrees"
_REFS_IN_REFTABLE = ("CHERRY_PICK_HEAD", "REVERT_HEAD")


@dataclass(frozen=True)
class Checkout:
    """A working tree: the repository's own, or a linked one."""

    git: Git
    gitdir: str
    repository: str
    """The git folder that all its working trees share."""

    @property
    def top(self) -> str:
        return self.git.folder


def locate(folder: str, env: Mapping[str, str]) -> Checkout:
    """Return the checkout that holds a folder, or raise if there is none. It blocks."""
    if not os.path.isdir(folder):
        raise NotFoundError(f"There is no folder {folder}.")
    if (top := checkout_of(folder)) is None:
        raise NotFoundError(f"{folder} is not in a git repository; `git init` makes one.")
    git = Git.of(top, env)
    git.check_version()
    folders = git.text("rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir").split("\n")
    if len(folders) != 2:
        raise UnsupportedError(f"The path of the repository at {top!r} holds a line break; rename it.")
    return Checkout(git, *map(os.path.realpath, folders))


@dataclass(frozen=True)
class Head:
    """The HEAD of one working tree."""

    commit: str | None
    branch: str | None
    """The branch's whole ref, or None if HEAD is detached."""


def heads(git: Git) -> dict[str, Head]:
    """Return the HEAD of each working tree that the repository knows, by path."""
    found = {}
    for record in git.text("worktree", "list", "--porcelain", "-z").split("\0\0")[:-1]:
        facts = dict(line.partition(" ")[::2] for line in record.split("\0"))
        commit = facts.get("HEAD", "")
        found[facts["worktree"]] = Head(commit if commit.strip("0") else None, facts.get("branch"))
    return found


def operation_in_progress(checkout: Checkout) -> str | None:
    """Return what git is in the middle of there, such as `rebase`. It blocks."""
    signs = {
        "rebase-merge": "rebase",
        "rebase-apply": "rebase",
        "MERGE_HEAD": "merge",
        "CHERRY_PICK_HEAD": "cherry-pick",
        "REVERT_HEAD": "revert",
        # All that is left of a series of them between two commits.
        "sequencer": "cherry-pick or revert",
        "BISECT_LOG": "bisect",
    }
    has_reftable = os.path.isdir(os.path.join(checkout.gitdir, "reftable"))
    for name, what in signs.items():
        if os.path.exists(os.path.join(checkout.gitdir, name)):
            return what
        if has_reftable and name in _REFS_IN_REFTABLE and checkout.git.commit(name):
            return what
    return None


def _rebase_notes(gitdir: str, name: str) -> list[str]:
    notes = []
    for folder in "rebase-merge", "rebase-apply":
        with suppress(FileNotFoundError, NotADirectoryError):
            notes.append(os.fsdecode(Path(gitdir, folder, name).read_bytes()).strip())
    return notes


def being_rebased(repository: str, ref: str) -> bool:
    """Whether any working tree is rebasing a branch. Git lists that working tree as detached."""
    gitdirs = [repository, *map(str, Path(repository, "worktrees").glob("*"))]
    return any(ref in _rebase_notes(gitdir, "head-name") for gitdir in gitdirs)


def autostashes(checkout: Checkout) -> list[str]:
    """Return the changes that a rebase or merge has stashed until it ends. They are in no list of stashes."""
    names = [*_rebase_notes(checkout.gitdir, "autostash"), "MERGE_AUTOSTASH"]
    return list(filter(None, map(checkout.git.commit, names)))
