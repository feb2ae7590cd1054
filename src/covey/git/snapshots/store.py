"""A store of objects for snapshots, on top of one repository's, and the account of what in it is still needed.

Nothing is ever taken out of a store. One that holds too much is replaced, and goes when its last user lets go of it.
"""

import os
import shutil
import tempfile
import threading
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from covey.git.commit_working_tree import Edit, Hashed

# Replacing a store means reading every uncommitted file again, so it may first outgrow them by this much.
SPARE_BYTES = 16 << 20
# About what a commit and its trees take on the disk.
_COMMIT_BYTES = 16 << 10


@dataclass
class LatestSnapshot:
    """The latest snapshot of one working tree in a store."""

    commit: str | None = None
    head: str | None = None
    edits: dict[str, Edit] = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)
    """The bytes that each of its edits brought into the store."""
    hashed: Hashed = field(default_factory=dict)


def _file_size(path: str) -> int:
    try:
        return os.stat(path).st_size
    except OSError:
        return 0


class SnapshotHold:
    """A token that keeps one commit in use for as long as it is alive."""


class SnapshotStore:
    """A folder of objects. It is deleted when nothing refers to this object any more."""

    def __init__(self, parent: str, repository: str) -> None:
        self.folder = tempfile.mkdtemp(dir=parent)
        self._deletion = weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)
        for name in "info", "pack":
            Path(self.folder, "objects", name).mkdir(parents=True)
        Path(self.folder, "objects/info/alternates").write_bytes(os.fsencode(f"{repository}/objects\n"))
        self._lock = threading.Lock()
        self._latest: dict[str, LatestSnapshot] = {}
        self._commits: set[str] = set()
        self._holds: weakref.WeakValueDictionary[str, SnapshotHold] = weakref.WeakValueDictionary()
        self._has_strays = False
        self._current_bytes = 0
        self._superseded_bytes = 0

    def keep(self) -> None:
        """Leave the folder on the disk when this object goes. Deleting it is then up to the caller."""
        self._deletion.detach()

    def latest(self, top: str) -> LatestSnapshot:
        return self._latest.setdefault(top, LatestSnapshot())

    def record(self, top: str, commit: str, head: str | None, edits: dict[str, Edit]) -> None:
        """Note a working tree's new snapshot, and what of its previous one that leaves unused."""
        before = self.latest(top)
        new = {path: self._size_of(edit) for path, edit in edits.items() if before.edits.get(path) != edit}
        kept = {path: size for path, size in before.sizes.items() if path in edits and path not in new}
        superseded = sum(before.sizes.values()) - sum(kept.values())
        hashed = {path: known for path, known in before.hashed.items() if path in edits}
        with self._lock:
            self._latest[top] = LatestSnapshot(commit, head, edits, {**kept, **new}, hashed)
            self._current_bytes += sum(new.values()) - superseded
            self._superseded_bytes += superseded + _COMMIT_BYTES

    def _size_of(self, edit: Edit) -> int:
        """Measure an edit's stored object, since its file may have changed again. A borrowed one takes no room."""
        _, content = edit
        if isinstance(content, bytes) or not content:
            return len(content)
        return _file_size(f"{self.folder}/objects/{content[:2]}/{content[2:]}")

    def hold(self, commit: str, on_release: Callable[[], object]) -> SnapshotHold:
        """Mark a commit as in use. `on_release` is called, on any thread, when its last user lets go."""
        with self._lock:
            if (hold := self._holds.get(commit)) is None:
                hold = self._holds[commit] = SnapshotHold()
                self._commits.add(commit)
                weakref.finalize(hold, on_release).atexit = False
            return hold

    def note_unused(self) -> None:
        """Note that it has been given objects which belong to no snapshot."""
        total = sum(_file_size(f"{folder}/{name}") for folder, _, names in os.walk(self.folder) for name in names)
        with self._lock:
            self._has_strays = True
            self._superseded_bytes = max(self._superseded_bytes, total - self._current_bytes)

    @property
    def is_overgrown(self) -> bool:
        """Whether earlier versions of files take more room than the present ones may."""
        return self._superseded_bytes > max(SPARE_BYTES, self._current_bytes)

    @property
    def has_garbage(self) -> bool:
        """Whether it holds a snapshot, or part of one, that nobody uses."""
        return self._has_strays or len(self._commits) > len(self._holds)
