"""The extension points for commands that need more of the socket than one call and its printed answer."""

from typing import ClassVar, Protocol, TypeVar

from covey.api.answer import Answer
from covey.api.connection import Connection, Unconfirmed
from covey.api.results import Result
from covey.api.tool import Call

R = TypeVar("R", bound=Result, contravariant=True)


class CommandRun(Protocol):
    """One run of the `covey` command, from its command line to its exit code."""

    connection: Connection
    call: Call
    words: list[str]
    """The words after the command's name."""
    json: bool

    async def call_tool(self, name: str | None = None, *more_words: str) -> Answer:
        """Call a tool with the command's words and these further ones. Without a name, it is the command's own."""

    async def print(self, answer: Answer, unconfirmed: Unconfirmed | None = None) -> None:
        """Have the command print an answer and exit."""


class SocketCommand(Protocol):
    """A command that is not a tool. A service that inherits from this serves it."""

    name: ClassVar[str | None]
    """The command's name, or None for plain `covey`."""

    async def serve(self, run: CommandRun) -> None: ...


class ResultHandler(Protocol[R]):
    """A service that finishes each command whose result is of one type, in place of printing the answer."""

    handles: ClassVar[type[Result]]

    async def finish(self, run: CommandRun, result: R, answer: Answer) -> None: ...
