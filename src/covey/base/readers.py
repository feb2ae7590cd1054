"""The reader for whom an answer or a failure is being put into words."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple


class Door(Enum):
    """A way in to the tools. Each has its own words for a command and for an argument."""

    COMMAND_LINE = "command line"
    MCP = "mcp"
    PAGE = "page"


class McpForm(NamedTuple):
    """How a tool is called over MCP."""

    positional: Sequence[str]
    """The names of the arguments that the command line takes by their places."""
    types: Mapping[str, str]
    """The JSON type of each argument."""


@dataclass(frozen=True)
class Reader:
    """All that the words and the layout of a text depend on."""

    door: Door = Door.COMMAND_LINE
    is_owner: bool = False
    columns: int | None = None
    """The width of the terminal that shows the text, if one does."""
    mcp_form: Callable[[str], McpForm | None] = lambda title: None
    """Gives the form of the tool that has a title such as `task add`, or None if MCP does not have it."""


PAGE = Reader(Door.PAGE, is_owner=True)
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
