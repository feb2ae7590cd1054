"""The paths that have changed in a working tree, from Linux's reports, so that a checkpoint needs no scan.

Linux queues each report before the change returns, so the answer never lags behind the disk. Its I/O blocks.
"""

import errno
import os
import select
import weakref
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress

from covey.base.file_watching.folder_events import LOST, LinuxEvents
from covey.features.checkpoints.disk_files import is_folder, reachable
from covey.features.checkpoints.ignoring import RULES
from covey.git.names import parent_folders

# The person's other programs need watches too.
MAX_FOLDERS = 20_000
# A scan is quicker for more, since it reads only the files that differ from the index.
MAX_PATHS = 2000
Covered = Callable[[Collection[str]], list[str]]
"""A function that picks the paths which belong in a checkpoint."""


class ChangedPaths:
    """The watch on each folder of a working tree that is not ignored. Paths are relative to the tree's top."""

    def __init__(self, top: str, covered: Covered) -> None:
        """Place the watches. Raises OSError at the system's limit, or at `MAX_FOLDERS`."""
        self._top = top
        self._events = LinuxEvents("all")
        self.close = weakref.finalize(self, self._events.close)
        self._folders: set[str] = set()
        try:
            level = [""]
            while level:
                inner = [path for folder in level for path in self._enter(folder, only_folders=True)]
                level = [folder for folder in covered(inner) if not self._is_repository(folder)]
        except BaseException:
            self.close()
            raise

    def include(self, files: Iterable[str]) -> None:
        """Watch the folders of these files too, though they may be ignored."""
        for folder in {folder for file in files for folder in parent_folders(file)} - self._folders:
            self._watch(folder)

    def is_quiet(self) -> bool:
        """Whether nothing has been reported since the last `read`."""
        waiting = select.poll()
        waiting.register(self._events, select.POLLIN)
        return not waiting.poll(0)

    def read(self, covered: Covered) -> set[str] | None:
        """Return the paths that may have changed since the last call. For a folder, all that is in it comes too.

        None means that only a scan can tell, and that this watch is of no more use.
        """
        reported = self._events.read()
        if LOST in reported or f"{self._top}/" in reported:
            return None
        paths = {path.removeprefix(f"{self._top}/").removesuffix("/") for path in reported} - {".git"}
        if any(os.path.basename(path) in (RULES, ".git") for path in paths):
            return None
        if not paths.isdisjoint(self._folders):
            self._forget(paths & self._folders)
        # Whatever has replaced the folder of a path that cannot be reached has been reported too.
        level = reachable(self._top, paths)
        changed: set[str] = set()
        while level := covered(level):
            changed.update(level)
            folders = [path for path in level if is_folder(f"{self._top}/{path}")]
            if len(changed) > MAX_PATHS or any(map(self._is_repository, folders)):
                return None
            level = [path for folder in folders for path in self._enter(folder) if path not in changed]
        return changed

    def _is_repository(self, folder: str) -> bool:
        return os.path.lexists(f"{self._top}/{folder}/.git")

    def _enter(self, folder: str, only_folders: bool = False) -> list[str]:
        """Watch a folder, and then list it, so that nothing falls between the two."""
        self._watch(folder)
        names = []
        with suppress(OSError), os.scandir(f"{self._top}/{folder}") as entries:
            names = [one.name for one in entries if not only_folders or one.is_dir(follow_symlinks=False)]
        return [os.path.join(folder, name) for name in names if name != ".git"]

    def _watch(self, folder: str) -> None:
        if len(self._folders) >= MAX_FOLDERS:
            raise OSError(errno.ENOSPC, f"it has over {MAX_FOLDERS:,} folders")
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            self._events.add(os.path.join(self._top, folder))
            self._folders.add(folder)

    def _forget(self, roots: set[str]) -> None:
        """End the watches on folders that may have moved or gone, and on all within them."""
        prefixes = tuple(f"{root}/" for root in roots)
        for folder in [one for one in self._folders if one in roots or one.startswith(prefixes)]:
            self._events.discard(os.path.join(self._top, folder))
            self._folders.remove(folder)
