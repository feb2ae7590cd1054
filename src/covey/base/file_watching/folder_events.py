"""The system's reports of changes in a set of folders, as a descriptor that becomes readable. Every watcher uses this.

It keeps nothing for each file, so it suits many large trees. Changes wait in the system's queue until they are read,
and a flood of them costs nothing meanwhile. All but `fileno` and `read` can be slow, and belongs on a thread.
"""

import os
from collections.abc import Set
from contextlib import suppress
from typing import TYPE_CHECKING, Literal

from inotify_simple import INotify, flags

from covey import system
from covey.base.paths import inside

if TYPE_CHECKING:
    from watchdog.events import FileSystemEvent
    from watchdog.observers.api import ObservedWatch

Heard = Literal["names", "saves", "writes", "all"]
"""What a watch reports: what comes and goes; also each write's end; also every write and change of mode; or all."""
LOST = "/"
"""The path that stands for changes which the system had no room to keep."""
_SELF = flags.MOVE_SELF | flags.DELETE_SELF
_NAMES = flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO | _SELF
_MASKS = {"names": _NAMES, "saves": _NAMES | flags.CLOSE_WRITE, "writes": _NAMES | flags.MODIFY | flags.ATTRIB}
# A write through a memory map shows only as the file is closed.
_MASKS["all"] = _MASKS["saves"] | _MASKS["writes"]


class LinuxEvents:
    """Reports from inotify. Linux queues each before the change returns, so a read never lags behind the disk."""

    def __init__(self, heard: Heard = "writes") -> None:
        self._queue = INotify()
        self._mask = _MASKS[heard]
        self._numbers: dict[str, int] = {}
        # A folder has one number under all its names, and keeps it when it moves.
        self._folders: dict[int, set[str]] = {}

    def fileno(self) -> int:
        return int(self._queue.fileno())

    def add(self, folder: str) -> None:
        """Watch whichever folder has this name now. Raises OSError."""
        number = None
        try:
            number = self._queue.add_watch(folder, self._mask)
        finally:
            if number != self._numbers.get(folder):
                self.discard(folder)
        self._numbers[folder] = number
        self._folders.setdefault(number, set()).add(folder)

    def discard(self, folder: str) -> None:
        if (number := self._numbers.pop(folder, None)) is None:
            return
        self._folders[number].remove(folder)
        if not self._folders[number]:
            del self._folders[number]
            with suppress(OSError):
                self._queue.rm_watch(number)

    def watch(self, folders: Set[str]) -> None:
        """Watch just these folders from now on, without those inside them. Raises OSError at the system's limit."""
        for folder in folders:
            with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
                self.add(folder)
        for folder in self._numbers.keys() - folders:
            self.discard(folder)

    def read(self) -> set[str]:
        """Return the paths that have changed. A folder's ends in a slash, and a watched one's comes when it goes."""
        paths = set()
        for event in self._queue.read(timeout=0):
            if event.mask & flags.Q_OVERFLOW:
                paths.add(LOST)
            elif event.name or event.mask & _SELF:
                name = f"{event.name}/" if event.name and event.mask & flags.ISDIR else event.name
                paths.update(os.path.join(folder, name) for folder in self._folders.get(event.wd, ()))
        return paths

    def close(self) -> None:
        self._queue.close()


class _TreeEvents:
    """Reports on macOS. They cover whole trees, at no cost for each folder, and come a little later."""

    def __init__(self, heard: Heard) -> None:
        # Imported here, so that the host does not take longer to start.
        from watchdog.events import FileSystemEventHandler
        from watchdog.observers import Observer

        self._heard = heard
        self._folders: Set[str] = frozenset()
        self._roots: dict[tuple[str, int], ObservedWatch] = {}
        self._paths: set[str] = set()
        self._read_end, self._write_end = os.pipe()
        for end in self._read_end, self._write_end:
            os.set_blocking(end, False)
        self._handler = FileSystemEventHandler()
        self._observer = Observer()
        self._handler.on_any_event = self._on_event  # type: ignore[method-assign]
        self._observer.start()

    def fileno(self) -> int:
        return self._read_end

    def watch(self, folders: Set[str]) -> None:
        self._folders = folders
        roots: set[tuple[str, int]] = set()
        for folder in sorted(folders):
            if not any(inside(folder, root) for root, _ in roots):
                with suppress(OSError):
                    roots.add((folder, os.stat(folder).st_ino))
        # The watch on a tree ends with the tree, so one that is made anew needs another.
        for root in self._roots.keys() - roots:
            self._observer.unschedule(self._roots.pop(root))
        for root in roots - self._roots.keys():
            self._roots[root] = self._observer.schedule(self._handler, root[0], recursive=True)

    def _on_event(self, event: "FileSystemEvent") -> None:
        written = event.event_type == "modified" and not event.is_directory and self._heard != "names"
        if written or event.event_type in ("created", "deleted", "moved"):
            for path in map(os.fsdecode, (event.src_path, event.dest_path)):
                if path in self._folders or os.path.dirname(path) in self._folders:
                    self._paths.add(f"{path}/" if event.is_directory else path)
                    with suppress(BlockingIOError):
                        os.write(self._write_end, b"!")

    def read(self) -> set[str]:
        with suppress(BlockingIOError):
            os.read(self._read_end, 1 << 20)
        return {self._paths.pop() for _ in range(len(self._paths))}

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()
        os.close(self._read_end)
        os.close(self._write_end)


FolderEvents = LinuxEvents | _TreeEvents


def folder_events(heard: Heard = "writes") -> FolderEvents:
    return LinuxEvents(heard) if system.LINUX else _TreeEvents(heard)
