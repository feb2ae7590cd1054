"""The person's terminal, while a pane is shown on it."""

import os
import select
import termios
import time
import tty
from contextlib import suppress
from typing import Any

# A terminal that has stopped reading must not keep the command from ending.
LEAVE_SECONDS = 3.0


class Tty:
    """The terminal in raw mode, with output that never blocks. `give_back` restores it."""

    def __init__(self) -> None:
        self.unwritten = bytearray()
        self._leave = b""
        self._saved: tuple[list[Any], bool] | None = None

    @property
    def taken(self) -> bool:
        return self._saved is not None

    def take(self, enter: bytes, leave: bytes) -> None:
        self._leave = leave
        if self._saved is None:
            self._saved = termios.tcgetattr(0), os.get_blocking(1)
            tty.setraw(0, termios.TCSANOW)
            # The detach key and signals must get through while the terminal is slow.
            os.set_blocking(1, False)
            self.draw(enter)

    def take_again(self) -> None:
        """Go back to raw mode after a stop, during which a shell has had the terminal."""
        if self._saved is not None:
            with suppress(OSError, termios.error):
                tty.setraw(0, termios.TCSANOW)
                os.set_blocking(1, False)

    def draw(self, data: bytes = b"") -> None:
        self.unwritten += data
        with suppress(BlockingIOError):
            del self.unwritten[: os.write(1, self.unwritten)]

    def give_back(self) -> None:
        if self._saved is None:
            return
        (modes, blocking), self._saved = self._saved, None
        self.unwritten[:] = self._leave
        deadline = time.monotonic() + LEAVE_SECONDS
        # After a hang-up there is no terminal to restore.
        with suppress(OSError):
            while self.unwritten and select.select([], [1], [], max(0, deadline - time.monotonic()))[1]:
                self.draw()
        with suppress(OSError, termios.error):
            os.set_blocking(1, blocking)
            # Mouse reports that are still on their way would reach the shell as text.
            termios.tcflush(0, termios.TCIFLUSH)
            termios.tcsetattr(0, termios.TCSANOW, modes)
