"""Which git branch a folder is on. It is shown for every pane, so it is read from HEAD without running git."""

import os
from contextlib import suppress
from dataclasses import dataclass

from covey.base.background_reads import BackgroundReads
from covey.base.files import read_start


def _first_line(path: str) -> str:
    return read_start(path, 4096).decode(errors="replace").partition("\n")[0].strip()


def checkout_of(folder: str) -> str | None:
    """The top of the working tree that holds a folder."""
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == (folder := os.path.dirname(folder)):
            return None
    return folder


def _git_folder_of(top: str) -> str:
    if os.path.isdir(git := os.path.join(top, ".git")):
        return git
    return os.path.join(top, _first_line(git).removeprefix("gitdir: "))


def repository_of(top: str) -> str | None:
    """The git folder that a working tree shares with the repository's others."""
    with suppress(OSError, ValueError):
        git = _git_folder_of(top)
        if os.path.exists(pointer := os.path.join(git, "commondir")):
            git = os.path.join(git, _first_line(pointer))
        return os.path.realpath(git)
    return None


def branch_of(folder: str) -> str | None:
    if (top := checkout_of(folder)) is None:
        return None
    with suppress(OSError, ValueError):
        head = _first_line(os.path.join(_git_folder_of(top), "HEAD"))
        # With reftable storage, HEAD is only a placeholder.
        if head != "ref: refs/heads/.invalid":
            return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else head[:7]
    return None


@dataclass(frozen=True)
class FolderCheckout:
    """Where a folder stands in git. Every field is None for a folder that is in no repository."""

    top: str | None = None
    branch: str | None = None
    repository: str | None = None


def _read_folder(folder: str) -> FolderCheckout:
    if (top := checkout_of(folder)) is None:
        return FolderCheckout()
    return FolderCheckout(top, branch_of(top), repository_of(top))


class FolderCheckouts(BackgroundReads[str, FolderCheckout]):
    """The last known checkout and branch of each folder that a view shows."""

    def __init__(self) -> None:
        super().__init__(_read_folder, FolderCheckout())
