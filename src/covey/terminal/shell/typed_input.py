"""What a terminal has been given as input, as far as that bears on what a shell's line may hold."""

import re
import time
from typing import NamedTuple

from covey.terminal.shell.command_keys import FISH_ENTER

_LINE_ENDS = (b"\r", b"\x03", FISH_ENTER.encode())
# What a viewer's terminal sends by itself once a program has asked: focus, the mouse in three forms, light or dark.
_REPORTS = re.compile(rb"(?:\x1b\[(?:[IO]|<\d+;\d+;\d+[Mm]|\d+;\d+;\d+M|M[ -\xff]{3,6}|\?997;\dn))+")
# The terminal driver collects no longer line than this.
_LONGEST_LINE = 4096
# Enter, Ctrl-C, Ctrl-D and Ctrl-U each leave the driver's line empty.
_EMPTIES_LINE = re.compile(rb"[\r\n\x03\x04\x15]")
_SPECIAL_KEY = re.compile(rb"\x1b(?:\[[ -?]*|O)?.?")
_LAST_WORD = re.compile(rb"\S*\s*\Z")
_BACKSPACE = 0x7F
_ERASE_WORD = 0x17


def without_reports(data: bytes) -> bytes:
    """Return the keys in some input."""
    return _REPORTS.sub(b"", data)


class LastKeys(NamedTuple):
    """The last keys that a terminal was given."""

    time: float
    offset: int
    """Where the output stood."""
    ends_line: bool
    """Whether the last key was Enter or Ctrl-C."""
    command: int | None = None
    """The command in the log that these keys entered, if Covey typed one."""


class InputLog:
    """A record of the input since a terminal's last line ended."""

    def __init__(self) -> None:
        self.typed: LastKeys | None = None
        """The last keys. None until there are any, or for a pane that an earlier host ran."""
        self.stray = 0
        """How many answers to queries, and reports of the focus or mouse, were sent since the last line ended.

        Nobody typed these, but a shell takes them for keys if the program that they were for did not read them.
        """
        self.line_from = 0
        """Where the output stood at the first key since the last line ended."""
        self._line = b""

    def add(self, data: bytes, offset: int, command: int | None = None) -> None:
        """Note some input, which was sent when the output stood at `offset`."""
        if _REPORTS.fullmatch(data):
            self.stray += 1
        elif data.endswith(_LINE_ENDS):
            self.typed = LastKeys(time.monotonic(), offset, True, command)
            self.stray = 0
            self._line = b""
        elif data:
            self.typed = LastKeys(time.monotonic(), offset, False)
            if not self._line:
                self.line_from = offset
            self._line = (self._line + data)[-_LONGEST_LINE:]

    def unsent(self) -> bytes:
        """Return the text that the keys since the last line end would leave in the terminal driver, less spaces."""
        text = b""
        for key in _SPECIAL_KEY.sub(b"", _EMPTIES_LINE.split(self._line)[-1]):
            if key == _BACKSPACE:
                text = text.decode(errors="ignore")[:-1].encode()
            elif key == _ERASE_WORD:
                text = _LAST_WORD.sub(b"", text)
            elif key >= ord(" "):
                text += bytes([key])
        return text.replace(b" ", b"")
