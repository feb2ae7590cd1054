"""What one command wrote. It stays raw until it is read, so a command that nobody asks about costs one copy."""

import re
from dataclasses import dataclass

from covey.base.redact import CONTEXT
from covey.terminal.pty.recent_output import KEPT
from covey.terminal.screen.render import render

# The head is copied out of a pane's recent output, so it has to be well under what that holds.
HEAD = KEPT // 2
TAIL = KEPT

ALTERNATE = re.compile(rb"\x1b\[\?(?:1049|1047|47)([hl])")
# Colours, titles, links, modes, and the erasing of what follows the cursor: none moves or changes any text.
_HARMLESS = re.compile(rb"\x1b(?:\[[\d;:]*m|\[0?K|\][^\x07\x1b]*(?:\x07|\x1b\\)|\(B|\[\?(?:25|2004)[hl])|\x07")
# With one fixed first byte, this is found far sooner than the next.
_MAY_CLEAR = re.compile(rb"\x1b(?:\[[023]?J|c)")
_CLEAR = re.compile(rb"(?:(?:\x1b\[[23]J)*\x1b\[(?:1;1)?H(?:\x1b\[[023]?J)+|\x1b\[2J\x1b\[(?:1;1)?H|\x1b\[3J|\x1bc)+")
_DRAWS = re.compile(rb"[\x00-\x08\x0b-\x1f\x7f]")


@dataclass(frozen=True)
class RawOutput:
    """A command's raw output: all of it, or its two ends."""

    head: bytes = b""
    cut: int = 0
    """How many bytes between the two were not kept."""
    tail: bytes = b""

    def __len__(self) -> int:
        return len(self.head) + len(self.tail)

    @property
    def full_screen(self) -> bool:
        return any(ALTERNATE.search(part) for part in (self.head, self.tail))


@dataclass(frozen=True)
class OutputText:
    """A command's output as plain text."""

    text: str
    parts: tuple[range, ...]
    """The stretches that may be shown: one, or one on each side of a cut. The rest only helps to find secrets."""
    cut: int


def as_text(capture: RawOutput, cols: int, rows: int) -> OutputText:
    head = _plain(capture.head, cols, rows)
    if not capture.cut:
        return OutputText(head, (range(len(head)),), 0)
    tail = _plain(_off_alternate(capture), cols, rows)
    stop = whole_lines_end(head)
    start = whole_lines_start(tail)
    dropped = len(head[stop:].encode()) + len(tail[:start].encode())
    text = f"{head}\n{tail}"
    return OutputText(text, (range(stop), range(len(head) + 1 + start, len(text))), capture.cut + dropped)


def whole_lines_start(text: str) -> int:
    """Return where text that has lost its beginning becomes safe to show: a secret can be recognised only whole."""
    return text.find("\n", 0, CONTEXT) + 1 or min(CONTEXT, len(text))


def whole_lines_end(text: str) -> int:
    limit = max(0, len(text) - CONTEXT)
    return text.rfind("\n", limit) + 1 or limit


def _off_alternate(capture: RawOutput) -> bytes:
    """Return the tail, without what was drawn on an alternate screen that was entered before it."""
    if first := ALTERNATE.search(capture.tail):
        return b"\n" + capture.tail[first.end() :] if first[1] == b"l" else capture.tail
    return b"" if ALTERNATE.findall(capture.head)[-1:] == [b"h"] else capture.tail


def uncleared(data: bytes) -> bytes:
    """Return output without the sequences that clear the screen. What they clear away was output all the same."""
    return _CLEAR.sub(b"\r\n", data) if _MAY_CLEAR.search(data) else data


def _plain(data: bytes, cols: int, rows: int) -> str:
    """Return raw output as text.

    Output that only flows is kept exactly, tabs and all. Output that draws gives what it leaves on a screen.
    """
    if (switches := list(ALTERNATE.finditer(data))) and switches[-1][1] == b"h":
        data = data[: switches[-1].start()]
    data = uncleared(data)
    flowing = _HARMLESS.sub(b"", data).replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").lstrip(b"\r")
    if not _DRAWS.search(flowing):
        return flowing.decode(errors="replace")
    text = render(data, cols, rows)
    return text + "\n" if text and flowing.rstrip(b"\r").endswith(b"\n") else text
