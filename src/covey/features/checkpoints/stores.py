"""The object stores that checkpoints are written to. Each borrows its repository's objects."""

import os
import shutil
import threading
from collections.abc import Collection
from contextlib import suppress
from weakref import WeakValueDictionary

from covey.git.snapshots.store import SnapshotStore
from covey.home import Home


class Stores:
    """The stores' folders. Unlike those of snapshots they outlast the host, as a turn can. Its methods block."""

    def __init__(self, home: Home) -> None:
        self._folder = os.path.join(home.state, "checkpoints", "stores")
        self._lock = threading.Lock()
        self._in_use: WeakValueDictionary[str, SnapshotStore] = WeakValueDictionary()

    def new(self, repository: str) -> SnapshotStore:
        with self._lock:
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
            store = SnapshotStore(self._folder, repository)
            store.keep()
            self._in_use[store.folder] = store
        return store

    def sweep(self, needed: Collection[str]) -> None:
        """Delete the stores that no object refers to, apart from those with these folders."""
        unused = []
        with self._lock, suppress(FileNotFoundError):
            folders = [os.path.join(self._folder, name) for name in os.listdir(self._folder)]
            unused = [folder for folder in folders if folder not in self._in_use and folder not in needed]
        for folder in unused:
            shutil.rmtree(folder, ignore_errors=True)
