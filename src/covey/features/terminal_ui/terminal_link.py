"""The way to the person's terminal, which is never sent much more than it has drawn."""

import asyncio
import socket
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from covey import wire
from covey.api.connection import Connection
from covey.api.disconnects import HungUp
from covey.base.signals import Throttle, background
from covey.features.terminal_ui.outer_terminal import OuterTerminal

# A terminal answers this once it has drawn all before it. SSH alone would buffer megabytes, and so minutes.
_ASK_STATUS = "\x1b[5n"
ASK_EVERY = 4 << 10
WINDOW = 16 << 10
# An answer that has not come by then is taken for lost.
ANSWER_SECONDS = 30.0
SEND_BUFFER = 32 << 10


class TerminalLink:
    """Sends drawing through the command, and knows how far the terminal has got with it."""

    def __init__(self, connection: Connection, outer: OuterTerminal, caught_up: Callable[[], None]) -> None:
        self._connection = connection
        self._outer = outer
        self._caught_up = caught_up
        self._sent = 0
        self._asked = -ASK_EVERY
        self._drawn = 0
        self._questions: deque[tuple[int, Callable[[], None] | None]] = deque()
        self._answers = False
        self._give_up = Throttle(self._forget_questions)
        self._draining: asyncio.Task[None] | None = None
        connection.writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER)
        connection.writer.transport.set_write_buffer_limits(0)

    def has_room(self) -> bool:
        """Whether more may be drawn now. If not, `caught_up` is called when that changes."""
        if self._answers and self._questions and self._sent - self._drawn > WINDOW:
            return False
        if self._connection.writer.transport.get_write_buffer_size():
            self._draining = self._draining or background(self._drain())
            return False
        return True

    async def _drain(self) -> None:
        with suppress(OSError):
            await self._connection.writer.drain()
            self._draining = None
            self._caught_up()

    def draw(self, drawing: str, when_seen: Callable[[], None] | None = None) -> None:
        """Send some drawing. `when_seen` is called once it is on the screen, or at once if the terminal never tells."""
        self._sent += len(drawing)
        if when_seen and not self._answers:
            asyncio.get_running_loop().call_soon(when_seen)
            when_seen = None
        if when_seen or (self._sent - self._asked >= ASK_EVERY and (self._answers or not self._questions)):
            drawing += _ASK_STATUS
            self._asked = self._sent
            self._questions.append((self._sent, when_seen))
            if self._answers:
                self._give_up.ask(ANSWER_SECONDS)
        if drawing:
            self.send(wire.DRAW, self._outer.encoded(drawing))

    def send(self, kind: int, payload: bytes) -> None:
        # A command that has gone is noticed by the one who reads from it.
        with suppress(HungUp):
            self._connection.send(kind, payload)

    def answered(self) -> None:
        """Take the terminal's answer to the oldest question."""
        self._answers = True
        self._give_up.cancel()
        if self._questions:
            self._drawn, when_seen = self._questions.popleft()
            if when_seen:
                when_seen()
        if self._questions:
            self._give_up.ask(ANSWER_SECONDS)
        self._caught_up()

    def _forget_questions(self) -> None:
        # Nothing counts as seen because of this.
        self._questions.clear()
        self._caught_up()

    def close(self) -> None:
        self._give_up.cancel()
        if self._draining:
            self._draining.cancel()
