"""Hear when one of a few paths changes, such as a settings file or a socket, even if its folder is not there yet."""

import asyncio
import logging
import os
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from covey.base.file_watching.folder_events import FolderEvents, Heard, folder_events
from covey.base.retry import SHORTAGES

ANY = "*"
"""The step in a path that stands for every folder there."""
# Nothing announces the end of a shortage, and one of watches can last.
STARVED_SECONDS = 5.0
log = logging.getLogger(__name__)


def _descend(folder: Path, parts: tuple[str, ...]) -> Iterator[tuple[Path, bool]]:
    """Return the folders in which the next step towards a path would show, and whether the path itself would."""
    step = parts[0]
    rest = parts[1:]
    if not rest:
        yield folder, True
        return
    inner = [one for one in (folder.glob(ANY) if step == ANY else [folder / step]) if os.path.isdir(one)]
    if step == ANY or not inner:
        yield folder, False
    for one in inner:
        yield from _descend(one, rest)


def existing(paths: Collection[Path]) -> set[Path]:
    found = (folder / path.name for path in paths for folder, last in _descend(Path("/"), path.parts[1:]) if last)
    return {path for path in found if os.path.exists(path)}


def _leads_to(changed: str, paths: Collection[Path]) -> bool:
    parts = Path(changed).parts
    return any(all(step in (ANY, part) for step, part in zip(path.parts, parts, strict=False)) for path in paths)


class _Watch:
    """A watch on the folders of some paths, since editors replace a file rather than write to it.

    It follows symlinks.
    """

    def __init__(self, paths: Collection[Path], heard: Heard) -> None:
        self.events: FolderEvents | None = None
        self.paths = self._given = set(paths)
        self.starved = False
        """The system had no descriptor or watch to spare."""
        self._heard = heard

    def place(self) -> None:
        try:
            self.events = self.events or folder_events(self._heard)
            # A folder can be made between the look and the watch.
            watched = None
            while (folders := self._folders()) != watched:
                self.events.watch(folders)
                watched = folders
            self.starved = False
        except OSError as error:
            if not self.starved:
                log.warning("%s cannot be watched (%s), so a change there may be missed", min(self._given), error)
            self.starved = error.errno in SHORTAGES

    def close(self) -> None:
        if self.events:
            self.events.close()

    def _folders(self) -> set[str]:
        self.paths = self._given | {Path(os.path.realpath(path)) for path in self._given}
        return {str(folder) for path in self.paths for folder, _ in _descend(Path("/"), path.parts[1:])}


async def _await_change(watch: _Watch) -> None:
    loop = asyncio.get_running_loop()
    changed = asyncio.Event()
    if (events := watch.events) is None:
        await changed.wait()
        return

    def sift() -> None:
        if any(_leads_to(path, watch.paths) for path in events.read()):
            changed.set()

    loop.add_reader(events.fileno(), sift)
    try:
        await changed.wait()
    finally:
        loop.remove_reader(events.fileno())


async def follow(paths: Collection[Path], look: Callable[[], object], heard: Heard = "names") -> None:
    """Call `look` now, and after each change to one of some absolute paths, until cancelled."""
    # One thread, so that a watch that is cancelled is closed only after it has been placed.
    watch = _Watch(paths, heard)
    thread = ThreadPoolExecutor(1, "path-watch")
    try:
        while True:
            await asyncio.wrap_future(thread.submit(watch.place))
            look()
            with suppress(TimeoutError):
                await asyncio.wait_for(_await_change(watch), STARVED_SECONDS if watch.starved else None)
    finally:
        thread.submit(watch.close)
        thread.shutdown(wait=False)
