"""What `git status` says, as data."""

import os
import shutil
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from covey.git.checkout import Checkout
from covey.git.program import Git

GITLINK = "160000"
SYMLINK = "120000"
ABSENT = "000000"


@dataclass(frozen=True)
class StatusEntry:
    """One changed or untracked file."""

    path: str
    code: str
    """Git's two letters, for the index and the file. `??` is untracked, and `UU` stands for every conflict."""
    mode: str = ABSENT
    """The mode of the file on the disk."""
    staged: tuple[str, str] = (ABSENT, "")
    """The mode and the object in the index."""


@dataclass
class GitStatus:
    """The state of a working tree."""

    head: str | None = None
    branch: str | None = None
    entries: list[StatusEntry] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    """The ignored files. A folder that is ignored whole ends in a slash."""


def on_own_index(git: Git, index: str) -> Git:
    """Return a `Git` that works on a copy of the index. It refreshes that copy, and starts no hook."""
    settings = ("core.hooksPath=/dev/null", "core.splitIndex=false", "core.fsync=none")
    return git.using(*settings, GIT_INDEX_FILE=index, GIT_OPTIONAL_LOCKS="1")


def with_lfs_in(git: Git, folder: str) -> Git:
    """Return a `Git` whose git-lfs keeps its copy of each file that it reads in a folder, and not in the repository."""
    return git.using(f"lfs.storage={folder}")


def copy_index(checkout: Checkout, copy: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(copy)
    # With its time, by which git tells which entries were written too recently to be trusted.
    with suppress(FileNotFoundError), open(os.path.join(checkout.gitdir, "index"), "rb") as index:
        with open(copy, "wb") as target:
            shutil.copyfileobj(index, target)
        written = os.fstat(index.fileno()).st_mtime_ns
        os.utime(copy, ns=(written, written))


def read_status(git: Git, ignored: bool = False, leave_out: Collection[str] = ()) -> GitStatus:
    """Return the status without the untracked files in `leave_out`.

    It does not look inside submodules, where git would take their index's lock.
    """
    options = ["--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules=dirty"]
    if ignored:
        options.append("--ignored=matching")
    status = GitStatus()
    for line in git.using("status.showUntrackedFiles=all").names("status", *options):
        kind = line[0]
        rest = line[2:]
        if kind == "#":
            name, _, value = rest.partition(" ")
            if name == "branch.oid" and value != "(initial)":
                status.head = value
            elif name == "branch.head" and value != "(detached)":
                status.branch = value
        elif kind == "1":
            code, _, _, staged_mode, mode, _, staged, path = rest.split(" ", 7)
            status.entries.append(StatusEntry(path, code, mode, (staged_mode, staged)))
        elif kind == "u":
            fields = rest.split(" ", 9)
            status.entries.append(StatusEntry(fields[9], "UU", fields[5]))
        elif kind == "!":
            status.ignored.append(rest)
        elif rest not in leave_out:
            status.entries.append(StatusEntry(rest.removesuffix("/"), "??"))
    status.entries += [StatusEntry(path, "??") for path in _renamed_by_case(git, status) if path not in leave_out]
    return status


def _renamed_by_case(git: Git, status: GitStatus) -> list[str]:
    """The untracked files whose paths differ from a deleted file's only in case.

    With `core.ignorecase` git takes each for the tracked file and omits it, even where the disk tells them apart.
    """

    @cache
    def names_in(folder: str) -> dict[str, list[str]]:
        names = defaultdict(list)
        with suppress(OSError):
            for name in os.listdir(os.path.join(git.folder, folder)):
                names[name.lower()].append(name)
        return names

    def spellings(path: str) -> list[str]:
        found = [""]
        for part in path.lower().split("/"):
            found = [os.path.join(folder, name) for folder in found for name in names_in(folder).get(part, ())]
        return found

    candidates = {path for entry in status.entries if entry.code[1] == "D" for path in spellings(entry.path)}
    candidates -= {entry.path for entry in status.entries}
    if not candidates:
        return []
    untracked = git.using("core.ignorecase=false").names("ls-files", "-z", "--others", "--exclude-standard")
    return [path for path in untracked if path in candidates]
