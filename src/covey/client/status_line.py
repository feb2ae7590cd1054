"""The line on a terminal's standard error that says what a command waits for, and for how long."""

import os
import time
from contextlib import suppress

from covey.base.widths import cut
from covey.client import BEGAN, harmless, write

_ERASE = b"\r\x1b[K"
# A terminal may take some character to be wider than we do, and a line that had wrapped could not be erased.
_WITHOUT_WRAPPING = b"\x1b[?7l\r%s\x1b[K\x1b[?7h"
# For the ^C that the terminal echoes.
_SPARE_COLUMNS = 3


def is_foreground(fd: int) -> bool:
    """Return whether a descriptor is this process's terminal, and the process is not in the background there."""
    try:
        return os.tcgetpgrp(fd) == os.getpgrp()
    except OSError:
        return False


def _duration(seconds: int) -> str:
    minutes, rest = divmod(seconds, 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def fitted(words: str, seconds: int, columns: int) -> str:
    """Return the line for a terminal of some width. The words are cut short before the time is."""
    time_taken = f" ({_duration(seconds)})"
    room = columns - _SPARE_COLUMNS - len(time_taken)
    if room < 1:
        return time_taken.strip(" ()")[: max(0, columns - 1)]
    return cut(words, room) + time_taken


class StatusLine:
    """The line. It is drawn only while the command has the terminal."""

    def __init__(self) -> None:
        self.words = ""
        self._drawn = ""
        self._can_draw = os.isatty(2) and os.environ.get("TERM", "dumb") != "dumb"

    def until_next_draw(self) -> float | None:
        """Return the seconds until the time that is shown changes, or None if nothing is to be drawn."""
        return 1 - (time.monotonic() - BEGAN) % 1 if self._can_draw and self.words else None

    def draw(self) -> None:
        if not (self._can_draw and self.words and is_foreground(2)):
            self.erase()
            return
        with suppress(OSError):
            line = fitted(self.words, round(time.monotonic() - BEGAN), os.get_terminal_size(2).columns or 80)
            if line != self._drawn:
                self._drawn = line
                write(2, _WITHOUT_WRAPPING % harmless(line.encode()))

    def erase(self) -> None:
        # Once the command is in the background, the line that the cursor is on is the shell's.
        if self._drawn and is_foreground(2):
            write(2, _ERASE)
        self._drawn = ""
