"""Taking the checkpoints of one working tree. Its I/O blocks.

The first is a snapshot. Each later one is the last with the paths that have changed since, so it costs the same in a
repository of any size. Wherever that list of paths cannot be trusted, it is a snapshot again.
"""

import errno
import logging
import os
import re
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from covey import system
from covey.base.errors import LimitError
from covey.base.files import folder_bytes
from covey.features.checkpoints import ignoring
from covey.features.checkpoints.disk_files import read_files
from covey.features.checkpoints.stores import Stores
from covey.git.checkout import Checkout, locate
from covey.git.commit_working_tree import commit_edits
from covey.git.program import Git, GitError
from covey.git.snapshots.snapshots import LARGEST, Snapshots
from covey.git.snapshots.store import SnapshotStore
from covey.git.status import GitStatus

if TYPE_CHECKING:
    from covey.features.checkpoints.changed_paths import ChangedPaths

# The most that may be uncommitted. More is an agent in a home folder, or dependencies that nobody has ignored.
MAX_FILES = 20_000
MAX_BYTES = 512 << 20
# Finding that there is too much is slow too, so it is not tried for every turn.
REFUSAL_SECONDS = 300.0
# A store is replaced once it has grown by this much, or has doubled.
SPARE_BYTES = 64 << 20
# In `git ls-files -v`, the files that git has been told not to look at.
_UNLOOKED = re.compile(rb"(?:^|\0)[a-zS] ([^\0]*)")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Checkpoint:
    """A commit of all the files in a working tree that are not ignored."""

    store: str
    """The folder of the store that holds the commit."""
    commit: str
    head: str | None
    taken_ns: int = 0
    """When it was taken, to compare with the times of files."""
    hold: object = field(default=None, compare=False, repr=False)
    """What keeps that folder from being swept."""


@dataclass
class _Series:
    """What the checkpoints since the last scan have in common."""

    checkout: Checkout
    git: Git
    stamps: object
    last: Checkpoint
    watch: "ChangedPaths"
    head_stamps: object


def _stamps(checkout: Checkout) -> object:
    """Return what changes when the folder is replaced, other ignore rules apply, or git may have dropped objects."""
    stamps: list[object] = []
    for path in checkout.top, f"{checkout.top}/.git":
        with suppress(OSError):
            stamps.append(os.lstat(path).st_ino)
    return stamps + _stamps_of(checkout.repository, "config", "info/exclude", "objects/pack")


def _head_stamps(checkout: Checkout) -> object:
    """Return what changes when a commit, a reset or a checkout moves HEAD."""
    return _stamps_of(checkout.gitdir, "HEAD", "logs/HEAD", "index")


def _stamps_of(folder: str, *names: str) -> list[object]:
    stamps: list[object] = []
    for name in names:
        with suppress(OSError):
            found = os.stat(f"{folder}/{name}")
            stamps.append((found.st_ino, found.st_size, found.st_mtime_ns))
    return stamps


class Checkpointer:
    """Takes the checkpoints of one working tree, one at a time."""

    def __init__(self, top: str, snapshots: Snapshots, stores: Stores) -> None:
        self.top = top
        self._snapshots = snapshots
        self._stores = stores
        self._series: _Series | None = None
        self._store: SnapshotStore | None = None
        self._store_stamps: object = None
        self._first_bytes: int | None = None
        self._can_watch = system.LINUX
        self._refused_until = 0.0

    def take(self, env: Mapping[str, str]) -> tuple[Checkout, Checkpoint]:
        """Take a checkpoint, or raise CoveyError or OSError."""
        if series := self._series:
            # A file can go as it is read. The reports are used up by then.
            with suppress(GitError, OSError):
                if self._extend(series):
                    return series.checkout, replace(series.last, taken_ns=time.time_ns())
            self._end_series()
        return self._scan(env)

    def start_afresh(self) -> None:
        """End the watch, and let go of the store. The next checkpoint is a scan."""
        self._end_series()
        self._store = None

    def is_overgrown(self) -> bool:
        """Whether earlier versions of files take more room in the store than they may."""
        if self._store is None:
            return False
        size = folder_bytes(self._store.folder)
        if self._first_bytes is None:
            self._first_bytes = size
        return size - self._first_bytes > max(SPARE_BYTES, self._first_bytes)

    def _end_series(self) -> None:
        if self._series:
            self._series.watch.close()
            self._series = None

    def _extend(self, series: _Series) -> bool:
        """Add the changed paths to the last checkpoint. False means that they are not known."""
        git = series.git
        last = series.last
        if _stamps(series.checkout) != series.stamps or not os.path.isdir(last.store):
            return False
        head_stamps = _head_stamps(series.checkout)
        if series.watch.is_quiet() and head_stamps == series.head_stamps:
            return True
        self._snapshots.check(series.checkout)
        head = last.head if head_stamps == series.head_stamps else git.commit("HEAD")
        if head != last.head and _may_track_ignored_files(git, last.head, head):
            return False
        paths = series.watch.read(lambda paths: ignoring.covered(git, (last.commit, "HEAD"), paths))
        if paths is None:
            return False
        self._check_size(paths)
        commit = commit_edits(git, last.commit, read_files(git, paths))
        series.last = replace(last, commit=commit, head=head)
        series.head_stamps = head_stamps
        return True

    def _scan(self, env: Mapping[str, str]) -> tuple[Checkout, Checkpoint]:
        if time.monotonic() < self._refused_until:
            raise self._too_much()
        checkout = locate(self.top, env)
        if checkout.top != self.top:
            raise GitError(f"{self.top} is no longer the top of a working tree.")
        self._snapshots.check(checkout)
        stamps = _stamps(checkout)
        if self._store is None or stamps != self._store_stamps or not os.path.isdir(self._store.folder):
            self._store = self._stores.new(checkout.repository)
            self._store_stamps = stamps
            self._first_bytes = None
        store = self._store
        # Before the scan, so that nothing falls between the two.
        watch = self._watch(checkout)
        head_stamps = _head_stamps(checkout)
        began = time.time_ns()
        try:
            snapshot = self._snapshots.take(checkout, store=store, check_size=self._check_status)
            git = snapshot.git.offline().using(GIT_INDEX_FILE=f"{store.folder}/no-index")
            unlooked = _unlooked(checkout)
            commit = commit_edits(git, snapshot.commit, read_files(git, unlooked))
            checkpoint = Checkpoint(store.folder, commit, snapshot.status.head, began, store)
            if watch:
                with suppress(OSError):
                    watch.include(entry.path for entry in snapshot.status.entries)
                    self._series = _Series(checkout, git, stamps, checkpoint, watch, head_stamps)
        finally:
            if watch and not self._series:
                watch.close()
        return checkout, checkpoint

    def _watch(self, checkout: Checkout) -> "ChangedPaths | None":
        if not self._can_watch:
            return None
        # Imported here, and on a thread, so that the host does not take longer to start.
        from covey.features.checkpoints.changed_paths import ChangedPaths

        git = checkout.git.offline()
        try:
            return ChangedPaths(self.top, lambda paths: ignoring.covered(git, ("HEAD",), paths))
        except GitError:
            # A folder has become a link meanwhile, for one. If git fails for good, the scan says why.
            return None
        except OSError as error:
            log.info("%s cannot be watched (%s), so its checkpoint is a scan", self.top, error.strerror)
            # A shortage of descriptors passes, and costs nothing to meet again. One of watches is found only late.
            self._can_watch = error.errno != errno.ENOSPC
            return None

    def _check_status(self, status: GitStatus) -> None:
        self._check_size([entry.path for entry in status.entries if entry.code[1] not in ".D"])

    def _check_size(self, paths: Collection[str]) -> None:
        total = 0
        if len(paths) <= MAX_FILES:
            for path in paths:
                with suppress(OSError):
                    size = os.lstat(f"{self.top}/{path}").st_size
                    total += size if size <= LARGEST else 0
        if len(paths) > MAX_FILES or total > MAX_BYTES:
            self._refused_until = time.monotonic() + REFUSAL_SECONDS
            self.start_afresh()
            raise self._too_much()

    def _too_much(self) -> LimitError:
        return LimitError(
            f"{self.top} has over {MAX_FILES:,} uncommitted files or {MAX_BYTES >> 20} MiB of them; "
            "commit them, or add them to .gitignore."
        )


def _may_track_ignored_files(git: Git, old: str | None, new: str | None) -> bool:
    """Whether a move of HEAD may have added files that the ignore rules match, which no watch has followed."""
    return old is None or new is None or bool(ignoring.ignored(git, git.differing(old, new, "A")))


def _unlooked(checkout: Checkout) -> list[str]:
    """Return the files on the disk whose changes `git status` hides, as after `update-index --assume-unchanged`."""
    names = map(os.fsdecode, _UNLOOKED.findall(checkout.git.offline().run("ls-files", "-v", "-z", "--sparse")))
    return [name for name in names if os.path.isfile(f"{checkout.top}/{name}")]
