"""Hearing of changes in a working tree, apart from those to files that git ignores."""

import asyncio
import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from covey.base.errors import CoveyError
from covey.base.paths import inside
from covey.base.signals import Signal, background
from covey.git.checkout import Checkout
from covey.git.names import nul_terminated
from covey.git.program import off_loop
from covey.git.snapshots.snapshots import Snapshots

if TYPE_CHECKING:
    from covey.base.file_watching.folder_events import FolderEvents

# A save is several changes, and a tool saves several files.
GATHER_SECONDS = 0.05
# A page asks again as soon as it has been answered.
LINGER_SECONDS = 10.0
# Git's check of each path reads the whole index. Among more than this many, some will count anyway.
_CHECKED = 20
_REMEMBERED = 10_000
log = logging.getLogger(__name__)


def _folders_under(top: str, enters: Callable[[str], bool]) -> Iterator[str]:
    left = [top]
    while left:
        folder = left.pop()
        yield folder
        with suppress(OSError), os.scandir(folder) as entries:
            left += [one.path for one in entries if one.is_dir(follow_symlinks=False) and enters(one.path)]


class TreeWatch:
    """The watch on one working tree's files and refs."""

    def __init__(self, checkout: Checkout, snapshots: Snapshots, remotes_changed: Signal[str]) -> None:
        self.changed: Signal[bool] = Signal()
        """The signal of a change: True for files, False for refs alone. It also comes once the watch is in place."""
        self.problem: str | None = None
        self.checkout = checkout
        self._snapshots = snapshots
        self._remotes_changed = remotes_changed
        self._has_news_of_remotes = False
        self.holders = 0
        self._folders: set[str] = set()
        self._ignored: dict[str, bool] = {}
        self._wake = asyncio.Event()
        self._ended = False
        background(self._follow())

    def end(self) -> None:
        self._ended = True
        self._wake.set()

    async def _follow(self) -> None:
        loop = asyncio.get_running_loop()
        events = None
        try:
            events = await off_loop(_open_events)
            await off_loop(self._watch_folders, events)
            self.changed.emit(True)
            took = 0.0
            while not self._ended:
                loop.add_reader(events.fileno(), self._wake.set)
                await self._wake.wait()
                loop.remove_reader(events.fileno())
                # Under a flood this leaves most of the time to whatever is causing it.
                await asyncio.sleep(max(GATHER_SECONDS, min(took, 1)))
                self._wake.clear()
                began = time.monotonic()
                files = None if self._ended else await off_loop(self._read_changes, events)
                took = time.monotonic() - began
                if files is not None:
                    self.changed.emit(files)
                    if self._has_news_of_remotes:
                        self._remotes_changed.emit(self.checkout.repository)
        except OSError as error:
            self.problem = (
                f"Changes in {self.checkout.top} cannot be followed ({error.strerror}), so they show only when asked"
                " for; on Linux, raise fs.inotify.max_user_watches and max_user_instances."
            )
            log.warning("%s", self.problem)
            self.changed.emit(True)
        finally:
            if events:
                await off_loop(events.close)

    def _watch_folders(self, events: "FolderEvents") -> None:
        checkout = self.checkout
        ignored = set()
        # It may be half removed. What is left is watched all the same.
        with suppress(CoveyError):
            if os.path.exists(f"{checkout.top}/.git"):
                ignored = {f"{checkout.top}/{name.rstrip('/')}" for name in self._snapshots.ignored(checkout)}
        self._ignored = dict.fromkeys(ignored, True)

        def enters(path: str) -> bool:
            return path not in ignored and not path.endswith("/.git") and not os.path.lexists(f"{path}/.git")

        # A folder made before its parent had a watch is found by the next round.
        for _ in range(3):
            folders = {checkout.gitdir, checkout.repository, *_folders_under(checkout.top, enters)}
            for name in "refs/heads", "refs/remotes", "reftable":
                folders.update(_folders_under(f"{checkout.repository}/{name}", bool))
            folders.update(filter(os.path.isdir, [f"{checkout.gitdir}/reftable"]))
            known, self._folders = self._folders, folders
            events.watch(folders)
            if folders <= known:
                break

    def _read_changes(self, events: "FolderEvents") -> bool | None:
        """Read the waiting events. Return True if files changed, False if only refs did, and otherwise None."""
        checkout = self.checkout
        paths = events.read()
        own = {path for path in paths if inside(path, checkout.repository) or inside(path, checkout.gitdir)}
        refs = {path for path in own if _is_ref(path.removeprefix(checkout.repository))}
        self._has_news_of_remotes = any("/refs/remotes/" in path or "/reftable/" in path for path in refs)
        # One that ignores itself still decides about its neighbours, and `git clean -x` deletes it.
        paths = {
            path for path in paths - own if path.endswith("/.gitignore") or not self._ignored.get(path.rstrip("/"))
        }
        unknown = [path for path in paths if path not in self._ignored and os.path.lexists(path)]
        if 0 < len(unknown) <= _CHECKED and "/" not in paths:
            with suppress(CoveyError):
                git = checkout.git.offline()
                ignored = git.names("check-ignore", "-z", "--stdin", stdin=nul_terminated(unknown), ok=(0, 1))
                if len(self._ignored) > _REMEMBERED:
                    self._ignored.clear()
                self._ignored |= {path.rstrip("/"): path in ignored for path in unknown}
                paths -= set(ignored)
        if any(path.endswith(("/", "/.gitignore")) for path in paths | refs):
            self._watch_folders(events)
        return bool(paths) if paths or refs else None


def _is_ref(path: str) -> bool:
    named = path.endswith(("/HEAD", "/packed-refs")) or path.startswith("/refs/") or "/reftable/" in path
    return named and not path.endswith(".lock")


def _open_events() -> "FolderEvents":
    # Imported here, and on a thread, so that the host does not take longer to start.
    from covey.base.file_watching.folder_events import folder_events

    return folder_events()


class TreeWatches:
    """The watches: one for each working tree that the radar or a page is following."""

    def __init__(self, snapshots: Snapshots) -> None:
        self.remotes_changed: Signal[str] = Signal()
        """The signal that a push or a fetch may have moved a remote's branch in the repository with this git folder."""
        self._snapshots = snapshots
        self._all: dict[str, TreeWatch] = {}

    @contextmanager
    def holding(self, checkout: Checkout) -> Iterator[TreeWatch]:
        """Keep a working tree watched during a block, and for a little longer."""
        if (watch := self._all.get(checkout.top)) is None:
            watch = self._all[checkout.top] = TreeWatch(checkout, self._snapshots, self.remotes_changed)
        watch.holders += 1
        loop = asyncio.get_running_loop()
        try:
            yield watch
        finally:
            # The radar holds its watches for as long as the host lasts, and so past the end of its loop.
            if not loop.is_closed():
                loop.call_later(LINGER_SECONDS, self._release, watch)

    def _release(self, watch: TreeWatch) -> None:
        watch.holders -= 1
        if not watch.holders and self._all.get(watch.checkout.top) is watch:
            self.drop(watch.checkout.top)

    def drop(self, top: str) -> None:
        """End a watch at once, since another working tree may come in the same place."""
        if watch := self._all.pop(top, None):
            watch.end()
