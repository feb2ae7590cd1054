"""Finding the few lines of a large file that are worth parsing, without splitting the rest into lines."""

import os
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import DecodeError
from msgspec.json import Decoder

from covey.agents.json_access import MAX_LINE, Record, parsed

# Small enough to stay in the processor's cache between the read and the search.
_CHUNK = 1 << 18
_decode = Decoder(dict[str, Any]).decode


def record_of(line: bytes) -> Record:
    """Return what `parsed` does, sooner. That one is left with the lines that need mending."""
    try:
        return _decode(line)
    except (DecodeError, ValueError, RecursionError):
        return parsed(line)


def _spans(text: bytes, end: int, mark: bytes) -> Iterator[tuple[int, int]]:
    stop = 0
    while (found := text.find(mark, stop, end)) >= 0:
        start = text.rfind(b"\n", 0, found) + 1
        stop = text.find(b"\n", found)
        yield start, stop


class MarkedLines:
    """The whole lines of an open file that have one of some marks. A line of over `MAX_LINE` bytes is left out."""

    def __init__(self, descriptor: int, marks: Sequence[bytes], offset: int = 0) -> None:
        self._descriptor = descriptor
        self._marks = marks
        self.offset = offset
        """Where the next reading begins. A line that is still being written lies after it."""

    def __iter__(self) -> Iterator[bytes]:
        size = _CHUNK
        is_inside_line = False
        at = self.offset
        while text := os.pread(self._descriptor, size, at):
            end = (text.find(b"\n") if is_inside_line else text.rfind(b"\n")) + 1
            if end:
                if not is_inside_line:
                    spans = {span for mark in self._marks for span in _spans(text, end, mark)}
                    yield from [text[start:stop] for start, stop in sorted(spans)]
                self.offset = at = at + end
                size = _CHUNK
                is_inside_line = False
            elif len(text) < size:
                return
            elif size < MAX_LINE:
                size *= 4
            else:
                at += size
                is_inside_line = True
