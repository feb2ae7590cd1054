"""The end of a program's output, as plain text that is fit to show."""

import asyncio
import re
from collections.abc import Awaitable, Callable

from covey.base.redact import CONTEXT, redact_part
from covey.base.signals import background

KEPT_BYTES = 8000
# Something that left the program's process group may hold its output open.
DRAIN_SECONDS = 1.0
_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
OutputSink = Callable[[bytes], Awaitable[None]]
"""A function that is given each piece of a program's output."""


class OutputTail:
    """Reads a program's output to the end, so that the program never blocks, and keeps the last of it."""

    def __init__(self, stream: asyncio.StreamReader | None, sink: OutputSink | None = None) -> None:
        self._kept = b""
        self._sink = sink
        self._reading = background(self._read(stream))

    async def _read(self, stream: asyncio.StreamReader | None) -> None:
        while stream and (data := await stream.read(1 << 16)):
            self._kept = (self._kept + data)[-(KEPT_BYTES + CONTEXT) :]
            if self._sink:
                await self._sink(data)

    async def text(self, seconds: float = DRAIN_SECONDS) -> str:
        """Return the end of the output, once the program has ended."""
        await asyncio.wait([self._reading], timeout=seconds)
        return end_of(self._kept)


def plain_text(output: bytes) -> str:
    """Return a program's output without its colours and other control sequences."""
    lines = _ESCAPES.sub("", output.decode(errors="replace")).split("\n")
    # A progress bar draws each frame over the one before.
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)


def end_of(output: bytes) -> str:
    """Return the last `KEPT_BYTES` of a program's output as plain text, which may begin in the middle of a line."""
    text = plain_text(output).strip()
    start = len(text) - len(text.encode()[-KEPT_BYTES:].decode(errors="ignore"))
    if not start:
        return text
    # Half of a secret would not be recognised later, so the line that is cut is redacted while it is whole.
    cut_line, line_break, rest = text[start:].partition("\n")
    return (redact_part(text, start, start + len(cut_line)) + line_break + rest).strip()


def last_output_line(output: str) -> str:
    """Return the last few lines of some output as one short line, for an error's sentence."""
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    return " ".join(lines[-3:])[-400:]
