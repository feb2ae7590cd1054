"""The `events` command, which prints page after page, and carries on with the next host."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from covey import wire
from covey.api.answer import Answer
from covey.api.arguments import MACHINE
from covey.api.owner_approval import Undecided
from covey.api.socket_commands import CommandRun, SocketCommand
from covey.base.errors import ProgramError
from covey.features.events.event import event_line
from covey.features.events.tools.events import EventPage, Events, LaterPage

# Every system takes this much into an empty socket in one piece, along with the command's own words.
PIECE_BYTES = 4000
_AFTER = "--after"


def _without_after(words: list[str]) -> list[str]:
    if _AFTER in words:
        place = words.index(_AFTER)
        return words[:place] + words[place + 2 :]
    return [word for word in words if not word.startswith(f"{_AFTER}=")]


def _pieces(page: EventPage, machine: str | None) -> Iterator[tuple[bytes, int]]:
    """Yield a page's lines a few at a time, each time with the id to go on after."""
    piece = b""
    for event in page.events:
        line = f"{event_line(vars(event) | {MACHINE: machine})}\n".encode(errors="replace")
        if piece and len(piece) + len(line) > PIECE_BYTES:
            yield piece, event.id - 1
            piece = b""
        piece += line
    yield piece, page.last


def _page_in(fields: dict[str, Any]) -> EventPage:
    try:
        return EventPage.model_validate(fields)
    except ValidationError:
        raise ProgramError(f"{fields.get(MACHINE)} has answered with something other than events.") from None


@dataclass
class _Printing:
    """One run of the command. Each page is a call of its own, so the policy and redaction hold for every one."""

    run: CommandRun

    async def print_all(self) -> None:
        run = self.run
        run.connection.send(wire.INSTEAD, self._command(*run.words))
        answer = await run.call_tool()
        run.call = LaterPage(**vars(run.call))
        run.words = _without_after(run.words)
        while _is_page(answer):
            fields = answer.fields()
            page = _page_in(fields)
            for piece, last in _pieces(page, fields.get(MACHINE)):
                await self._print(piece, last)
            if not page.more:
                run.connection.finish(0)
                return
            answer = await run.call_tool(None, f"{_AFTER}={page.last}")
        await run.print(answer)

    def _command(self, *words: str) -> bytes:
        return "\0".join([Events.name, *(["--json"] if self.run.json else []), *words]).encode(errors="replace")

    async def _print(self, lines: bytes, last: int) -> None:
        """Have some lines printed, and wait for that.

        They go in one write with the place to go on from, into a socket that the command has emptied. So a host that
        is killed leaves the command with both or with neither.
        """
        connection = self.run.connection
        instead = self._command(*self.run.words, f"{_AFTER}={last}")
        connection.send_together((wire.STDOUT, lines), (wire.INSTEAD, instead), (wire.ACK, b""))
        await connection.receive(wire.ACK)


def _is_page(answer: Answer) -> bool:
    """Whether the answer has events. It has none if the owner has not allowed the call."""
    return not isinstance(answer.result, Undecided) and answer.result.exit_code() == 0


class EventsCommand(SocketCommand):
    """Serves `events`."""

    name = Events.name

    async def serve(self, run: CommandRun) -> None:
        await _Printing(run).print_all()
