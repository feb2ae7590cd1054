"""A terminal's output as bounded plain text."""

import os
import re
from dataclasses import dataclass

from covey.base.hints import option, options
from covey.base.ids import Sentence, joined
from covey.base.redact import CONTEXT, needs_lines_above
from covey.terminal.pty.recent_output import RecentOutput
from covey.terminal.screen.excerpt import INLINE, MAX_TEXT, Show, off_loop, page_start, unmasked
from covey.terminal.screen.render import render
from covey.terminal.shell.command_output import ALTERNATE, uncleared, whole_lines_start
from covey.terminal.terminal import Terminal

FEW_LINES = 10
FEW_LINES_WIDTH = 500
# Lines above those asked for, in which a private key may begin.
CONTEXT_LINES = 110
_HERE = "\ufffc"
_LINE_END = re.compile(rb"\r*\n")
# The end of some bytes that stop inside a sequence or a character.
_CUT_SHORT = re.compile(rb"(?:\x1b(?:\[[0-?]*|\][^\x07\x1b]*)?|[\xc0-\xff][\x80-\xbf]{0,2})\Z")


@dataclass(frozen=True)
class Reading:
    """Some text from a terminal, with the cursor that follows it."""

    text: str
    cursor: int
    note: str | None = None
    """What is missing, and how to get it."""
    more: bool = False


async def screen(terminal: Terminal, show: Show) -> Reading:
    visible = terminal.screen.text()
    if len(visible) <= INLINE and not needs_lines_above(visible):
        return Reading(show(visible, 0, len(visible)), terminal.cursor)
    return await last_lines(terminal, visible.count("\n") + 1, 0, show)


def screen_text(terminal: Terminal, show: Show) -> str:
    visible = terminal.screen.text()
    if show is unmasked or not needs_lines_above(visible):
        return show(visible, 0, len(visible))
    text = terminal.screen.tail(visible.count("\n") + 1 + CONTEXT_LINES)[0]
    return show(text, max(0, len(text) - len(visible)), len(text))


async def last_lines(terminal: Terminal, lines: int, skip: int, show: Show) -> Reading:
    """Return the last lines, once `skip` have been left off the end."""
    cursor = terminal.cursor
    text = terminal.screen.tail(lines + skip + CONTEXT_LINES)[0]
    stop = max(0, _lines_start(text, len(text), skip) - 1) if skip else len(text)
    wanted = _lines_start(text, stop, lines)
    start = page_start(text, wanted, stop)
    note = None
    if start > wanted:
        shown = text.count("\n", start, stop) + 1
        note = "Only the end of one long line is shown." if text[start - 1] != "\n" else f"{shown} lines fit."
        if text.find("\n", wanted, start) >= 0:
            before = options(lines=str(lines - shown), skip=str(skip + shown))
            note = Sentence(note, " ", before, " reads those before.")
    return Reading(await off_loop(stop - start, lambda: show(text, start, stop)), cursor, note, start > wanted)


def _lines_start(text: str, stop: int, lines: int) -> int:
    """Return where the last so many lines before `stop` begin."""
    before, *rest = text[:stop].rsplit("\n", lines)
    return len(before) + 1 if len(rest) == lines else 0


def last_few_lines(terminal: Terminal, show: Show) -> str:
    """Return the last few lines that have anything on them."""
    text = terminal.screen.tail(FEW_LINES + CONTEXT_LINES)[0]
    shown = show(text, page_start(text, 0, len(text), FEW_LINES * FEW_LINES_WIDTH), len(text))
    lines = [line for line in shown.split("\n") if line.strip()]
    return "\n".join(line[:FEW_LINES_WIDTH] for line in lines[-FEW_LINES:])


async def since(terminal: Terminal, cursor: int, show: Show) -> Reading:
    """Return a page of what was written from a cursor on.

    A full-screen program draws in place, so it gives its screen.
    """
    recent = terminal.recent
    end = terminal.cursor
    if cursor >= end:
        return Reading("", cursor)
    if terminal.screen.alternate:
        return await screen(terminal, show)
    notes = []
    if cursor < recent.start:
        notes.append(Sentence("Some earlier output has scrolled away; ", option("lines"), " reads the history."))
    window = OutputWindow.at(recent, cursor, end, MAX_TEXT)
    size = terminal.screen.size
    text, stop = await off_loop(window.stop - window.start, lambda: window.page(size, show))
    if stop < end:
        notes.append(Sentence("There is more; ", option("since", str(stop)), " reads on."))
    return Reading(text, stop, joined(" ", notes) or None, stop < end)


@dataclass(frozen=True)
class OutputWindow:
    """Raw output with some more on each side, since a redrawn line or a secret may straddle either end."""

    data: bytes
    offset: int
    """Where `data` begins in the pane's output. `start` and `stop` count from there."""
    start: int
    stop: int
    lacks_start: bool
    """Whether what came before `data` is gone. It may have been the first half of a secret."""

    @classmethod
    def at(cls, recent: RecentOutput, cursor: int, end: int, room: int) -> "OutputWindow":
        cursor = max(cursor, recent.start)
        offset = recent.line_start(cursor - CONTEXT)
        data = recent.between(offset, min(end, cursor + room + CONTEXT))
        start = cursor - offset
        stop = end - offset if end - cursor <= room else _raw_page_end(data, start, room)
        return cls(data, offset, start, stop, offset == recent.start and recent.forgot)

    def page(self, size: tuple[int, int], show: Show) -> tuple[str, int]:
        """Return the text, and the cursor that follows it."""
        data = self.data
        stop = self.stop
        whole = _drawn(data, size)
        start = _text_position(whole, data, self.start, size)
        if self.lacks_start:
            start = max(start, whole_lines_start(whole))
        while True:
            end = len(whole) if stop == len(data) else _text_position(whole, data, stop, size)
            # Tabs and cursor movements make more text than they take bytes.
            shorter = stop if end - start <= MAX_TEXT else _raw_page_end(data, self.start, (stop - self.start) // 2)
            if shorter >= stop:
                return show(whole, start, max(start, end)), self.offset + stop
            stop = shorter


def _raw_page_end(data: bytes, start: int, room: int) -> int:
    stop = start + max(room, 1)
    if line_end := data.rfind(b"\n", start + room // 2, stop) + 1:
        return line_end
    cut = _CUT_SHORT.search(data, max(start + 1, stop - 256), stop)
    return cut.start() if cut else stop


def _drawn(data: bytes, size: tuple[int, int]) -> str:
    if (switch := ALTERNATE.search(data)) and switch[1] == b"l":
        data = data[switch.end() :]
    return render(uncleared(data), *size)


def _text_position(whole: str, data: bytes, count: int, size: tuple[int, int]) -> int:
    """Return where the text stands after some of its bytes. A line that was redrawn since counts as unwritten."""
    # The first half of a line's end redraws nothing.
    before = data[:count].rstrip(b"\r") if _LINE_END.match(data, count) else data[:count]
    old = _drawn(before + _HERE.encode(), size).rpartition(_HERE)[0] if before else ""
    if whole.startswith(old):
        return len(old)
    if whole == old.rstrip():
        return len(whole)
    return whole.rfind("\n", 0, len(os.path.commonprefix([old, whole]))) + 1  # noqa: RUF071
