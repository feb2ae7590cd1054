"""The store of uploaded files."""

import asyncio
import os
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from covey.base.errors import FileError
from covey.base.signals import Throttle, background
from covey.home import Home

MAX_UPLOAD = 50 << 20
KEPT_SECONDS = 7 * 86400
# A timer stands still while the computer sleeps.
_LONGEST_WAIT = 3600


class Uploads:
    """The copies of uploaded files, each of which is kept for a week."""

    def __init__(self, home: Home) -> None:
        self._folder = Path(home.state, "uploads")
        self._expiry = Throttle(lambda: background(self._expire()))
        self._expiry.ask(0)

    async def store(self, name: str, data: bytes) -> str:
        try:
            path = await asyncio.to_thread(self._store, name, data)
        except OSError as error:
            raise FileError(f"The file cannot be stored: {error.strerror}.") from error
        await self._expire()
        return str(path)

    def holds(self, path: Path) -> bool:
        return ".." not in path.parts and path.parent.parent == self._folder and os.path.isfile(path)

    def _store(self, name: str, data: bytes) -> Path:
        self._folder.mkdir(exist_ok=True)
        path = Path(tempfile.mkdtemp(dir=self._folder, prefix=""), name)
        path.write_bytes(data)
        return path

    async def _expire(self) -> None:
        """Delete the copies whose time is up, and come back when the next one's is."""
        if (seconds := await asyncio.to_thread(self._delete_old)) is not None:
            self._expiry.cancel()
            self._expiry.ask(min(seconds, _LONGEST_WAIT))

    def _delete_old(self) -> float | None:
        """Delete the old copies, and return the seconds that the oldest of the others has left, if there is one."""
        remaining = []
        for folder in self._folder.glob("*"):
            with suppress(OSError):
                if (left := folder.stat().st_mtime + KEPT_SECONDS - time.time()) > 0:
                    remaining.append(left)
                else:
                    shutil.rmtree(folder)
        return min(remaining, default=None)
