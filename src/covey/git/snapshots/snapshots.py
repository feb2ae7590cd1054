"""Looking at working trees without touching them.

A snapshot is a commit of all that is in one, untracked files included. It is made with a copy of the index and stored
in Covey's own folder, so the repository gets no object, no ref and no lock.
"""

import itertools
import os
import shutil
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from covey.base.errors import WrongStateError
from covey.base.signals import Signal
from covey.git.checkout import Checkout
from covey.git.commit_working_tree import commit_edits, working_tree_edits
from covey.git.drivers import with_owners_filters
from covey.git.program import Git, GitError
from covey.git.snapshots.store import SnapshotHold, SnapshotStore
from covey.git.status import GitStatus, copy_index, on_own_index, read_status, with_lfs_in
from covey.git.trust import refuse_own_programs

# Reading a larger file again at every save would cost more than its diff is worth.
LARGEST = 8 << 20
# A store measures its files one by one, so git must not put those above the person's own threshold in packs.
_LOOSE = "core.bigFileThreshold=512m"
_TRIES = 3
# How long stopping waits for the snapshots that are being taken.
_CLOSING_SECONDS = 5
# Files' times come from a coarser clock.
_CLOCK_LAG = 0.05


@dataclass
class _IndexCopy:
    """The copy of one working tree's index. It holds no file's content, so it outlasts the stores."""

    index: str
    lock: threading.Lock = field(default_factory=threading.Lock)
    copied: object = None
    searched: float = 0.0
    """When git last began to look for untracked files."""


@dataclass(frozen=True)
class Snapshot:
    """A commit of a working tree. It and all that is written through `git` stay on the disk while this is alive."""

    git: Git
    """Git in the working tree, which can read every snapshot in the same store."""
    store: SnapshotStore
    status: GitStatus
    commit: str
    hold: SnapshotHold


class Snapshots:
    """Takes snapshots, each in its repository's current store. Its methods block."""

    def __init__(self, folder: str, check: Callable[[Checkout], None] = refuse_own_programs) -> None:
        self.check = check
        """The function that raises where looking would run a program that is not trusted."""
        self.replaced: Signal[()] = Signal()
        """The signal that a store was replaced. Whoever keeps a snapshot takes it again, so that the old one goes."""
        self.on_release: Callable[[], object] = lambda: None
        """The function that is called, on any thread, when a snapshot goes out of use."""
        self._folder = folder
        self._stores: dict[str, SnapshotStore] = {}
        self._copies: dict[str, _IndexCopy] = {}
        self._numbers = itertools.count()
        self._lock = threading.Lock()
        self._cleared = False
        self._closed = False
        self._outgrown = False

    def clear_leftovers(self) -> None:
        """Delete what an earlier host left, if that has not been done."""
        with self._lock:
            if not self._cleared:
                shutil.rmtree(self._folder, ignore_errors=True)
                self._cleared = True

    def close(self) -> None:
        """Delete every snapshot, and take no more."""
        with self._lock:
            self._closed = True
            copies = list(self._copies.values())
        # Git would write again what is deleted under a snapshot that it is still taking.
        deadline = time.monotonic() + _CLOSING_SECONDS
        for copy in copies:
            if copy.lock.acquire(timeout=max(0, deadline - time.monotonic())):
                copy.lock.release()
        # A trial merge may add a last object while its folder is being emptied.
        for _ in range(_TRIES):
            shutil.rmtree(self._folder, ignore_errors=True)

    def _check_open(self) -> None:
        if self._closed:
            raise WrongStateError("Covey is stopping.")

    def collect(self) -> bool:
        """Replace each store that holds a snapshot which nobody uses. True if any was replaced since the last call."""
        with self._lock:
            # They are kept until the lock is released, since letting go of one may delete its folder.
            before = self._stores
            self._stores = {repository: store for repository, store in before.items() if not store.has_garbage}
            replaced = self._outgrown or len(self._stores) < len(before)
            self._outgrown = False
        return replaced

    def forget(self, repository: str, top: str) -> bool:
        """Drop what is kept of a working tree. True if that replaced its repository's store."""
        with self._lock:
            copy = self._copies.pop(top, None)
            store = self._stores.pop(repository, None)
        if copy:
            with copy.lock, suppress(OSError):
                os.unlink(copy.index)
        return store is not None

    def store(self, repository: str) -> SnapshotStore:
        """The repository's current store."""
        self.clear_leftovers()
        with self._lock:
            self._check_open()
            store = self._stores.get(repository)
            if store is None or store.is_overgrown or not os.path.isdir(store.folder):
                self._outgrown |= store is not None
                os.makedirs(self._folder, mode=0o700, exist_ok=True)
                self._stores[repository] = SnapshotStore(self._folder, repository)
            return self._stores[repository]

    @contextmanager
    def _looking(self, checkout: Checkout, store: SnapshotStore) -> Iterator[tuple[Git, _IndexCopy]]:
        self.clear_leftovers()
        with self._lock:
            self._check_open()
            # The store may be one that lies elsewhere.
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
            if checkout.top not in self._copies:
                self._copies[checkout.top] = _IndexCopy(f"{self._folder}/index-{next(self._numbers)}")
            copy = self._copies[checkout.top]
        with copy.lock:
            self._check_open()
            # Each time, since an archive can be unpacked over a checkout. Under the lock, since the wait for that can
            # be long enough for the owner to take their trust back.
            self.check(checkout)
            try:
                found = os.stat(os.path.join(checkout.gitdir, "index"))
                stamp: object = found.st_ino, found.st_ctime_ns, found.st_size
            except FileNotFoundError:
                stamp = "none"
            if stamp != copy.copied or not os.path.exists(copy.index):
                copy_index(checkout, copy.index)
                copy.copied = stamp
                copy.searched = _time_of(copy.index)
            # A snapshot holds only the pointers to files in LFS.
            lfs = f"{copy.index}-lfs"
            git = with_lfs_in(on_own_index(with_owners_filters(checkout), copy.index), lfs)
            try:
                yield git.using("core.untrackedCache=true", GIT_OBJECT_DIRECTORY=f"{store.folder}/objects"), copy
            finally:
                shutil.rmtree(lfs, ignore_errors=True)
                # Git trusts what it knows of a folder that is older, in whole seconds, than the index. Writing the
                # index in a later second would hide for good a file that was made just after the search.
                if _time_of(copy.index) > copy.searched:
                    os.utime(copy.index, (copy.searched, copy.searched))

    def ignored(self, checkout: Checkout) -> list[str]:
        with self._looking(checkout, self.store(checkout.repository)) as (git, _):
            return read_status(git, ignored=True).ignored

    def take(
        self,
        checkout: Checkout,
        leave_out: Collection[str] = (),
        store: SnapshotStore | None = None,
        check_size: Callable[[GitStatus], None] = lambda status: None,
    ) -> Snapshot:
        """Take a snapshot without the untracked files in `leave_out`. Those to be compared need the same `store`.

        `check_size` may raise, before any file is read.
        """
        store = store or self.store(checkout.repository)
        with self._looking(checkout, store) as (git, copy):
            copy.searched = time.time() - _CLOCK_LAG
            last = store.latest(checkout.top)
            for tries_left in reversed(range(_TRIES)):
                status = read_status(git, leave_out=leave_out)
                check_size(status)
                try:
                    edits = working_tree_edits(git.using(_LOOSE), status.entries, LARGEST, last.hashed)
                    break
                except (GitError, OSError) as error:
                    # A file can go between being listed and being read. Those before it have been stored by then.
                    store.note_unused()
                    self.on_release()
                    if not tries_left:
                        raise GitError(f"The files in {checkout.top} cannot be read: {error}") from None
            commit = last.commit
            if commit is None or (last.head, last.edits) != (status.head, edits):
                commit = commit_edits(git, status.head, edits)
                store.record(checkout.top, commit, status.head, edits)
            return Snapshot(git, store, status, commit, store.hold(commit, self.on_release))


def _time_of(index: str) -> float:
    """Return when an index was written, or 1 if there is none, since git takes 0 to mean that all is trusted."""
    return os.stat(index).st_mtime if os.path.exists(index) else 1
