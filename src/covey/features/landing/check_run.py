"""One run of a check: its output as it comes, and its log."""

import asyncio
import logging
import os
import time
from contextlib import suppress
from pathlib import Path

from covey.base.output_tail import plain_text
from covey.base.signals import Signal

LOG_START_BYTES = 8 << 20
LOG_END_BYTES = 256 << 10
"""A log that would be longer holds the start and the end of the output."""
KEPT_LOGS = 200
KEPT_LOG_BYTES = 256 << 20
LEFT_OUT = b"\n[Covey left out some of the output here.]\n"
_SHOWN_BYTES = 4000
log = logging.getLogger(__name__)


class CheckLogs:
    """The folder with the logs of the latest checks. Its methods block."""

    def __init__(self, folder: str) -> None:
        self._folder = Path(folder)

    def append(self, name: str, data: bytes) -> None:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        with open(self._folder / name, "ab") as file:
            file.write(data)

    def read(self, name: str) -> bytes | None:
        """Return a log, or None if it is no longer kept."""
        with suppress(FileNotFoundError):
            return (self._folder / name).read_bytes()
        return None

    def prune(self) -> None:
        size = 0
        for number, name in enumerate(sorted(os.listdir(self._folder), reverse=True)):
            with suppress(FileNotFoundError):
                size += (self._folder / name).stat().st_size
                if number >= KEPT_LOGS or size > KEPT_LOG_BYTES:
                    (self._folder / name).unlink()


class CheckRun:
    """One run of a check. A log that cannot be written does not fail it."""

    def __init__(self, logs: CheckLogs, heading: str, wrote: Signal[()]) -> None:
        self.log = f"{time.time_ns()}.log"
        self.heading = heading
        """The sentence that says what is being checked."""
        self.size = 0
        self.latest = b""
        """The end of the output so far."""
        self.has_ended = False
        self._logs = logs
        self._wrote = wrote

    async def take(self, data: bytes) -> None:
        """Take the next piece of the output."""
        room = max(0, LOG_START_BYTES - self.size)
        self.size += len(data)
        self.latest = (self.latest + data)[-LOG_END_BYTES:]
        self._wrote.emit()
        if room:
            await asyncio.to_thread(self._write, data[:room])

    def since(self, offset: int) -> bytes:
        """Return the output from an offset on, as far as it is still in memory."""
        wanted = self.size - offset
        return LEFT_OUT + self.latest if wanted > len(self.latest) else self.latest[len(self.latest) - wanted :]

    def last_lines(self) -> str:
        """Return as much of the end of the output as a page shows."""
        return plain_text(self.latest[-_SHOWN_BYTES:]).rstrip()

    async def end(self) -> None:
        self.has_ended = True
        self._wrote.emit()
        await asyncio.to_thread(self._write, self.since(min(self.size, LOG_START_BYTES)), is_last=True)

    def _write(self, data: bytes, is_last: bool = False) -> None:
        try:
            self._logs.append(self.log, data)
            if is_last:
                self._logs.prune()
        except OSError as error:
            if is_last:
                log.warning("The log of a check cannot be kept: %s", error)
