"""Cut text down to one answer. It is cut first and masked after, with what was cut off at hand as context."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from covey.terminal.shell.command_output import OutputText

T = TypeVar("T")

# About 12,000 tokens, and under what Claude Code takes from one tool call.
MAX_TEXT = 48_000
# Up to here, which is more than a screen, the work usually takes less time than a thread's round trip.
INLINE = 8192

Show = Callable[[str, int, int], str]
"""A function that gives a slice of some text, without what the reader may not see."""


def unmasked(text: str, start: int, stop: int) -> str:
    return text[start:stop]


async def off_loop(size: int, work: Callable[[], T]) -> T:
    """Render or redact this much text without holding up other panes."""
    return work() if size <= INLINE else await asyncio.to_thread(work)


def page_end(text: str, start: int, stop: int, room: int = MAX_TEXT) -> int:
    """Return where a page that begins at `start` ends: after a line, unless that would waste most of the page."""
    if stop - start <= room:
        return stop
    return text.rfind("\n", start + room // 2, start + room) + 1 or start + room


def page_start(text: str, start: int, stop: int, room: int = MAX_TEXT) -> int:
    """Return where a page that ends at `stop` begins: at a line, unless one line fills it."""
    if stop - start <= room:
        return start
    return text.find("\n", stop - room - 1, stop - 1) + 1 or stop - room


@dataclass(frozen=True)
class Excerpt:
    """The part of a command's output that fits one answer."""

    text: str
    more: int | None
    """The offset of what was left out of the answer and can still be read."""


def excerpt(output: OutputText, show: Show, offset: int | None) -> Excerpt:
    """Return a command's output: one page from an offset, or else its beginning and its end."""
    text = output.text
    first = output.parts[0]
    last = output.parts[-1]
    if offset is None and sum(map(len, output.parts)) > MAX_TEXT:
        stop = page_end(text, first.start, first.stop, MAX_TEXT // 3)
        start = page_start(text, last.start, last.stop, MAX_TEXT - stop)
        left_out = sum(len(range(max(part.start, stop), min(part.stop, start))) for part in output.parts)
        gap = f"{left_out:,} characters left out"
        if output.cut:
            gap += f", and {output.cut:,} bytes cut"
        return Excerpt(_joined(show(text, 0, stop), gap, show(text, start, last.stop)), stop)
    pages = []
    room = MAX_TEXT
    more = None
    for part in output.parts:
        start = max(part.start, offset or 0)
        if more is None and (start <= part.stop or part is last):
            stop = page_end(text, start, part.stop, room)
            pages.append(show(text, start, stop))
            room -= stop - start
            more = stop if stop < part.stop else None
    if len(pages) == 1:
        return Excerpt(pages[0], more)
    return Excerpt(_joined(pages[0], f"{output.cut:,} bytes cut", pages[1]), more)


def _joined(head: str, gap: str, tail: str) -> str:
    line_break = "\n" if head and not head.endswith("\n") else ""
    return f"{head}{line_break}[… {gap} …]\n{tail}"
