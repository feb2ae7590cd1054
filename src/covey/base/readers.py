"""The reader for whom an answer or a failure is being put into words."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from enum import Enum


class Door(Enum):
    """A way in to the tools. Each has its own words for a command and for an argument."""

    COMMAND_LINE = "command line"
    MCP = "mcp"
    PAGE = "page"


@dataclass(frozen=True)
class Reader:
    """All that the words and the layout of a text depend on."""

    door: Door = Door.COMMAND_LINE
    is_owner: bool = False
    columns: int | None = None
    """The width of the terminal that shows the text, if one does."""
    mcp_positional: Callable[[str, Collection[str]], Sequence[str] | None] = lambda title, options: None
    """Gives the names of a tool's positional arguments, or None if MCP lacks that tool or one of these options."""


_ANYONE = Reader()
_current = ContextVar("reader", default=_ANYONE)


def current_reader() -> Reader:
    """Return the reader of the text that is being made. A text that is stored or logged reads as at a command line."""
    return _current.get()


@contextmanager
def writing_for(reader: Reader) -> Iterator[None]:
    """Word hints and lay out tables for a reader. Nothing inside may await or start a task, which would inherit it."""
    token = _current.set(reader)
    try:
        yield
    finally:
        _current.reset(token)
