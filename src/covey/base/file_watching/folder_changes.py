"""What has changed under a folder since it was last asked. The answer never lags behind the disk.

On Linux the system's reports tell exactly which folders to list again. Those of macOS come late, so there, and
wherever a folder has no watch, it is listed every time.
"""

import os
import select
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import Literal

from covey import system
from covey.base.errors import CoveyError, LimitError
from covey.base.file_watching.folder_events import LOST, LinuxEvents

MAX_FOLDERS = 50_000
Change = Literal["created", "changed", "deleted"]
Stamp = tuple[int, ...]


def stamp_of(found: os.stat_result) -> Stamp:
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


def _inode(path: str) -> int | None:
    with suppress(OSError):
        return os.stat(path).st_ino
    return None


def _listing(folder: str) -> tuple[dict[str, Stamp], list[str]]:
    """Return the stamps of a folder's entries by path, and its links. A folder's path ends in a slash."""
    found: dict[str, Stamp] = {}
    links = []
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):
                if entry.is_dir(follow_symlinks=False):
                    found[f"{entry.path}/"] = (entry.inode(),)
                else:
                    found[entry.path] = stamp_of(entry.stat(follow_symlinks=False))
                    if entry.is_symlink():
                        links.append(entry.path)
    return found, links


class FolderChanges:
    """The listings of a tree, from which changes are worked out.

    All but `is_quiet` belongs on a thread, one call at a time.
    """

    def __init__(self, root: str, enters: Callable[[str], bool]) -> None:
        """List the tree. `root` is a real path, and `enters` says whether to look inside a folder."""
        self._root = os.path.join(root, "")
        self._enters = enters
        self._inode = _inode(root)
        self._listings: dict[str, dict[str, Stamp]] = {}
        self._links: dict[str, str] = {}
        """The real path that each link leads to."""
        self._unwatched: set[str] = set()
        self._events: LinuxEvents | None = None
        self._poll = select.poll()
        if system.LINUX:
            with suppress(OSError):
                self._events = LinuxEvents()
                self._poll.register(self._events, select.POLLIN)
        try:
            self._list(self._root, (), {}, deep=True)
        except CoveyError:
            self.close()
            raise

    def files(self) -> Iterator[str]:
        return (path for listing in list(self._listings.values()) for path in listing if not path.endswith("/"))

    def is_quiet(self) -> bool:
        """Return whether `changes` would surely find nothing. This costs two system calls."""
        # The removal of a folder is not reported for as long as some program works in it.
        return not self._unwatched and not self._poll.poll(0) and self._inode == _inode(self._root)

    def changes(self) -> dict[str, Change]:
        """Return the changes by path, also by each path through a link. A folder's path ends in a slash."""
        paths = self._events.read() if self._events else set()
        inode = _inode(self._root)
        links = dict(self._links)
        everything = inode != self._inode or self._root in self._unwatched or not paths.isdisjoint([LOST, self._root])
        self._inode = inode
        # An edit can leave size and times as they were, so what was reported counts as changed in any case.
        reported: dict[str, set[str]] = defaultdict(set)
        for path in paths:
            reported[os.path.join(os.path.dirname(path.rstrip("/")), "")].add(path)
        found: dict[str, Change] = {}
        for folder in sorted({*reported, *self._unwatched}):
            if folder in self._listings and (folder in reported or not everything):
                self._list(folder, reported.get(folder, ()), found, deep=False)
        if everything:
            self._list(self._root, (), found, deep=True)
        if not (found.keys().isdisjoint(links) and found.keys().isdisjoint(self._links)):
            # One link can lead through another.
            self._links = {link: os.path.realpath(link) for link in self._links}
        return found | dict(self._through_links(found, links))

    def close(self) -> None:
        if self._events:
            self._events.close()

    def _through_links(self, found: dict[str, Change], before: dict[str, str]) -> Iterator[tuple[str, Change]]:
        def under(target: str) -> Iterator[str]:
            for path in self._listings.get(target, ()):
                yield path
                yield from under(path)

        leading: dict[str, list[str]] = defaultdict(list)
        for link, target in before.items():
            leading[target].append(link)
        for path, how in found.items():
            above = path.rstrip("/")
            while above and leading:
                for link in leading.get(above, ()):
                    if (alias := link + path[len(above) :]) not in found:
                        yield alias, how
                above = above.rpartition("/")[0]
        sides: list[tuple[dict[str, str], Change]] = [(before, "deleted"), (self._links, "created")]
        for links, how in sides:
            for link, target in links.items():
                if before.get(link) != self._links.get(link):
                    yield link, found.get(link, "changed")
                    yield from ((link + path[len(target) :], how) for path in under(f"{target}/"))

    def _list(self, folder: str, reported: Collection[str], found: dict[str, Change], deep: bool) -> None:
        # The root is not one of them.
        if folder not in self._listings and len(self._listings) > MAX_FOLDERS:
            raise LimitError(f"{self._root} holds more than {MAX_FOLDERS:,} folders, which is too many to follow.")
        if deep:
            # Before the listing, so that nothing falls between the two.
            self._watch(folder)
        old = self._listings.get(folder, {})
        new, links = _listing(folder)
        self._listings[folder] = new
        for path in old.keys() - new.keys():
            self._drop(path, found)
        for path, stamp in new.items():
            differs = old.get(path) != stamp or path in reported
            if differs:
                found.setdefault(path, "changed" if path in old else "created")
                self._links.pop(path, None)
            if path.endswith("/") and (differs or deep) and self._enters(path[:-1]):
                self._list(path, (), found, deep=True)
        self._links.update((link, os.path.realpath(link)) for link in links if link not in self._links)

    def _drop(self, path: str, found: dict[str, Change]) -> None:
        found[path] = "deleted"
        self._links.pop(path, None)
        self._unwatched.discard(path)
        if self._events:
            self._events.discard(path)
        for inner in self._listings.pop(path, ()):
            self._drop(inner, found)

    def _watch(self, folder: str) -> None:
        self._unwatched.add(folder)
        if self._events:
            with suppress(OSError):
                self._events.add(folder)
                self._unwatched.remove(folder)
