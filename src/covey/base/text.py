"""Making text fit to be shown."""

import re
import time
from collections.abc import Sequence

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
"""All control characters but the tab and the line feed."""


def valid(text: str) -> str:
    """Return text that can be stored and sent. JSON can hold half a surrogate pair, and a file's name any bytes."""
    mended = text.encode(errors="replace").decode()
    # A `Sentence` keeps its parts.
    return text if mended == text else mended


def printable(text: str) -> str:
    """Return text with nothing in it that would act on a terminal."""
    return CONTROL.sub("\ufffd", text)


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def dated(moment: float, seconds: bool = False) -> str:
    """Return a moment in local time, to the minute or the second."""
    return time.strftime("%Y-%m-%d %H:%M:%S" if seconds else "%Y-%m-%d %H:%M", time.localtime(moment))


def counted(number: int, thing: str) -> str:
    return f"1 {thing}" if number == 1 else f"{number:,} {thing}s"


def first_few(names: Sequence[str], limit: int) -> str:
    listed = ", ".join(names[:limit])
    return f"{listed} and {len(names) - limit:,} more" if len(names) > limit else listed


def flag(name: str) -> str:
    """Return the option that gives an argument on the command line."""
    return "--" + name.replace("_", "-")


def alternatives(choices: Sequence[str]) -> str:
    """Join choices as in "a, b or c"."""
    return " or ".join(filter(None, [", ".join(choices[:-1]), *choices[-1:]]))


def one_line(text: str, length: int = 600) -> str:
    return printable(" ".join(text[: 4 * length].split()))[:length]
