"""Replacing and deleting several files of a working tree, whole or not at all. Its I/O blocks.

The new files are first written to a folder at the top of the tree, with a plan. From then on there are only renames:
each old file into that folder, and each new one out of it. So nothing is overwritten, and from any point in between,
even in another process, the renames can be taken back without git and without room on the disk.
"""

import itertools
import json
import os
import shutil
import stat
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from covey.base.errors import ChangedError
from covey.base.files import replace_file, sync_folder
from covey.features.checkpoints.disk_files import is_folder, reachable
from covey.git.names import as_text, parent_folders

Stamp = list[int]
"""What tells one version of a file from the next. A rename leaves it as it is."""
KEPT_SUFFIX = ".before-undo"
_READABLE = 0o444
_EXECUTABLE = 0o111


def stamp_of(path: str) -> Stamp | None:
    """Return the stamp of a file or link, or None if there is none."""
    try:
        found = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return None if stat.S_ISDIR(found.st_mode) else [found.st_ino, found.st_size, found.st_mtime_ns, found.st_mode]


class FileSwap:
    """One swap of files, known by its folder. Paths are relative to the top of the working tree."""

    def __init__(self, top: str, name: str) -> None:
        self.folder = f"{top}/{name}"
        self._top = top
        self._plan = Path(self.folder, "plan.json")

    def prepare(self, sources: Mapping[str, str | None]) -> None:
        """Copy in each path's new file, where None deletes it. Nothing else in the working tree changes."""
        os.mkdir(self.folder, 0o700)
        Path(self.folder, ".gitignore").write_text("*\n")
        steps = []
        # Deletions first, since a folder may take a file's place.
        for number, (path, source) in enumerate(sorted(sources.items(), key=lambda item: item[1] is not None)):
            if source:
                self._copy(source, self._new(number), path)
            steps.append((path, stamp_of(self._new(number))))
        folders = {folder for path, source in sources.items() if source for folder in parent_folders(path)}
        made = [folder for folder in folders if not is_folder(f"{self._top}/{folder}")]
        replace_file(self._plan, json.dumps({"steps": steps, "made": made}).encode())
        sync_folder(self.folder)
        sync_folder(self._top)

    def carry_out(self, stamps: Mapping[str, Stamp | None]) -> None:
        """Swap the files, each of which must still have its stamp. After any error, call `take_back`."""
        steps, _ = self._read_plan()
        for number, (path, new) in enumerate(steps):
            target = f"{self._top}/{path}"
            if stamps.get(path) and self._stamp_at(path):
                os.rename(target, self._old(number))
            # Only now can nobody open the old file any more.
            if stamp_of(self._old(number)) != stamps.get(path) or (new and not self._move_in(self._new(number), path)):
                raise ChangedError(f"{as_text(path)} changed during the undo, so nothing was done; try again.")
        self._sync(path for path, _ in steps)

    def take_back(self) -> list[str]:
        """Put back what has been swapped, and delete the folder. Return the paths that somebody has written since.

        Those stay as they are, and the file that was there before goes beside each.
        """
        steps, made = self._read_plan()
        edited = set()
        for number, (path, new) in enumerate(steps):
            if new and not os.path.lexists(self._new(number)):
                if self._stamp_at(path) == new:
                    os.rename(f"{self._top}/{path}", self._new(number))
                else:
                    edited.add(path)
        self._remove_empty(made)
        for number, (path, _) in enumerate(steps):
            if os.path.lexists(old := self._old(number)) and not self._move_in(old, path):
                edited.add(path)
                self._keep_beside(old, path)
        self._sync(path for path, _ in steps)
        self._delete()
        return sorted(edited)

    def finish(self, in_use: Collection[str]) -> None:
        """Delete the old files, and the folders that have become empty, apart from those that panes are in."""
        steps, _ = self._read_plan()
        folders = {folder for path, new in steps if not new for folder in parent_folders(path)}
        self._remove_empty([folder for folder in folders if f"{self._top}/{folder}" not in in_use])
        self._delete()

    def _old(self, number: int) -> str:
        return f"{self.folder}/old-{number}"

    def _new(self, number: int) -> str:
        return f"{self.folder}/new-{number}"

    def _read_plan(self) -> tuple[list[tuple[str, Stamp | None]], list[str]]:
        """Return each path with the stamp of its new file, and the folders that those need. No plan has no steps."""
        try:
            plan = json.loads(self._plan.read_bytes())
        except FileNotFoundError:
            return [], []
        return plan["steps"], plan["made"]

    def _stamp_at(self, path: str) -> Stamp | None:
        return stamp_of(f"{self._top}/{path}") if reachable(self._top, [path]) else None

    def _copy(self, source: str, draft: str, path: str) -> None:
        """Copy a new file in. It keeps the permissions of the one that it replaces, since git records only one."""
        shutil.copy(source, draft, follow_symlinks=False)
        if os.path.islink(draft):
            return
        with open(draft, "rb") as file:
            os.fsync(file.fileno())
        if (old := self._stamp_at(path)) and stat.S_ISREG(mode := old[-1]):
            if os.stat(draft).st_mode & stat.S_IXUSR != mode & stat.S_IXUSR:
                mode = mode & ~_EXECUTABLE if mode & stat.S_IXUSR else mode | (mode & _READABLE) >> 2
            os.chmod(draft, stat.S_IMODE(mode))

    def _move_in(self, source: str, path: str) -> bool:
        """Give a file its place in the working tree, unless something other than empty folders is in the way."""
        for folder in parent_folders(path):
            if not os.path.lexists(f"{self._top}/{folder}"):
                os.mkdir(f"{self._top}/{folder}")
            elif not is_folder(f"{self._top}/{folder}"):
                return False
        target = f"{self._top}/{path}"
        if is_folder(target):
            self._remove_empty([folder.removeprefix(f"{self._top}/") for folder, _, _ in os.walk(target)])
        if os.path.lexists(target):
            return False
        os.rename(source, target)
        return True

    def _keep_beside(self, source: str, path: str) -> None:
        """Put a file next to its place, or at the top of the working tree if its folder is gone."""
        stem = (path if reachable(self._top, [path]) else os.path.basename(path)) + KEPT_SUFFIX
        for name in itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2))):
            if self._move_in(source, name):
                return

    def _remove_empty(self, folders: Collection[str]) -> None:
        for folder in sorted(reachable(self._top, folders), reverse=True):
            with suppress(OSError):
                os.rmdir(f"{self._top}/{folder}")

    def _sync(self, paths: Iterable[str]) -> None:
        folders = {f"{self._top}/{folder}" for path in paths for folder in parent_folders(path)}
        for folder in filter(is_folder, {*folders, self._top, self.folder}):
            sync_folder(folder)

    def _delete(self) -> None:
        # The plan first: with some of its files gone, it would describe a swap that never was.
        self._plan.unlink(missing_ok=True)
        shutil.rmtree(self.folder, ignore_errors=True)
