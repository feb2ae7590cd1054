"""Input for a program, queued in order while it is not reading."""

import asyncio
import os

from covey.base.errors import LimitError

LIMIT = 4 << 20


class QueuedWriter:
    """Writes to a descriptor without blocking, and keeps what does not fit yet."""

    def __init__(self, fd: int) -> None:
        self._fd = fd
        self._waiting = bytearray()
        self._watching = False
        self._closed = False

    @property
    def pending(self) -> int:
        return len(self._waiting)

    def write(self, data: bytes) -> None:
        """Queue all of `data` or none of it."""
        if len(self._waiting) + len(data) > LIMIT:
            raise LimitError(f"The program is not reading its input, and no more than {LIMIT >> 20} MiB can wait.")
        if not self._closed:
            self._waiting += data
            if not self._watching:
                self._flush()

    def _flush(self) -> None:
        try:
            del self._waiting[: os.write(self._fd, self._waiting)]
        except BlockingIOError:
            pass
        except OSError:
            self._waiting.clear()
        self._watch(bool(self._waiting))

    def _watch(self, wanted: bool) -> None:
        if wanted and not self._watching:
            asyncio.get_running_loop().add_writer(self._fd, self._flush)
        elif self._watching and not wanted:
            asyncio.get_running_loop().remove_writer(self._fd)
        self._watching = wanted

    def close(self) -> None:
        self._closed = True
        self._waiting.clear()
        self._watch(False)
