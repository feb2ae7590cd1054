"""The host's end of `covey attach`: a pane's screen goes out, and the person's keys and size come in."""

import asyncio
import socket
import time
from contextlib import suppress

from covey import wire
from covey.access.identity.callers import Caller
from covey.api.answer import Answer
from covey.api.audience import Audience
from covey.api.connection import Connection
from covey.api.disconnects import HungUp, unless_gone
from covey.api.pane_stream import Stream
from covey.api.socket_commands import CommandRun, ResultHandler
from covey.api.viewers import Viewers
from covey.base.errors import CoveyError, WrongStateError
from covey.features.panes import attach_screen
from covey.features.panes.tools.attach import Attachable
from covey.terminal.terminal import MAX_SIZE
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes

# All that waits for a slow terminal is drawn before the answer to its next key, so little may wait.
SEND_BUFFER = 32 << 10
BEHIND = SEND_BUFFER
# A whole screen costs milliseconds. Resting this many times as long keeps one terminal to a tenth of the host's time.
PAINT_REST = 9


class Attachments(ResultHandler[Attachable]):
    """The terminals that are attached to panes."""

    handles = Attachable

    def __init__(self, panes: Panes, viewers: Viewers, audience: Audience) -> None:
        self._panes = panes
        self._viewers = viewers
        self._audience = audience
        self._open: set[AttachedTerminal] = set()

    async def finish(self, run: CommandRun, result: Attachable, answer: Answer) -> None:
        if result.use(run.call.caller):
            run.connection.finish(0, await self._show(run.connection, run.call.caller, result))
        else:
            await run.print(answer)

    async def _show(self, connection: Connection, caller: Caller, allowed: Attachable) -> str:
        """Show the pane until it ends, and say how it did. Raises HungUp if the command detaches first."""
        pane = self._panes.find(str(allowed.pane))
        if caller.pane and self._shows(pane, caller.pane):
            raise WrongStateError(f"{pane.handle} is attached to the pane that you are in; detach there first.")
        attachment = AttachedTerminal(connection, pane, caller.pane, self._viewers)
        self._open.add(attachment)
        self._audience.attach(attachment, pane)
        try:
            await attachment.run()
        finally:
            self._open.remove(attachment)
            self._audience.leave(attachment)
        if pane.closed:
            return f"{pane.handle} has been closed."
        return f"{pane.handle} has exited with code {pane.exit_code}."

    def _shows(self, outer: Pane, inner: Pane) -> bool:
        """Whether one pane shows another. Two that showed each other would pass output round for ever."""
        return outer is inner or any(self._shows(one.pane, inner) for one in self._open if one.inside is outer)


class AttachedTerminal:
    """One attached terminal. `inside` is the pane that the terminal itself is in, if any."""

    def __init__(self, connection: Connection, pane: Pane, inside: Pane | None, viewers: Viewers) -> None:
        self.pane = pane
        self.inside = inside
        self._connection = connection
        self._viewers = viewers
        self._screen = attach_screen.AttachScreen()
        self._ready = asyncio.Event()
        self._stream = Stream(pane, self._changed, BEHIND)
        self._size = pane.terminal.screen.size
        self._next_paint = 0.0

    async def run(self) -> None:
        connection = self._connection
        try:
            connection.send(wire.ATTACH, f"{self.pane.id} {self.pane.handle}".encode())
            self._fit(await connection.receive(wire.SIZE))
            connection.writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER)
            connection.writer.transport.set_write_buffer_limits(0)
            with self.pane.changed.listening(self._ready.set):
                await unless_gone(self._draw(), self._listen)
        finally:
            self._stream.close()
            self._viewers.leave(self)

    def _fit(self, payload: bytes) -> None:
        cols, rows = wire.unpack_size(payload)
        # A terminal that does not know its size says zero.
        if cols and rows:
            self._size = min(cols, MAX_SIZE[0]), min(rows, MAX_SIZE[1])
            self._viewers.fit(self, self.pane, self._size)
        self._connection.send(wire.FRAMING, attach_screen.ENTER + b"\0" + attach_screen.leave(self._size[0]))

    async def _listen(self) -> None:
        with suppress(HungUp):
            while True:
                kind, payload = await self._connection.next_frame()
                if kind == wire.SIZE:
                    self._fit(payload)
                    self._stream.start_over()
                elif kind == wire.KEYS:
                    try:
                        self._viewers.type(self, self.pane, payload)
                    except CoveyError:
                        # The program has long stopped reading. A terminal with a full buffer rings too.
                        self._connection.send(wire.DRAW, b"\a")

    def _changed(self) -> None:
        """Pass output on at once where that can be done. Waking a task first would put echo behind another's flood."""
        writer = self._connection.writer
        if self._stream.stale or writer.is_closing() or writer.transport.get_write_buffer_size():
            self._ready.set()
        else:
            self._follow()

    def _follow(self) -> None:
        if output := self._stream.take_output():
            # Output is written for the pane's size. While another viewer sets that, only whole screens fit here.
            drawing = self._screen.follow(output) if self.pane.terminal.screen.size == self._size else None
            if drawing is None:
                self._stream.start_over()
            elif drawing:
                self._connection.send(wire.DRAW, drawing)

    async def _draw(self) -> None:
        while not self.pane.ended:
            self._ready.clear()
            await self._connection.writer.drain()
            if self._stream.stale:
                await asyncio.sleep(self._next_paint - time.monotonic())
                self._paint()
            else:
                self._follow()
            await self._ready.wait()

    def _paint(self) -> None:
        began = time.process_time()
        self._stream.caught_up()
        self._connection.send(wire.DRAW, self._screen.paint(self.pane.terminal.screen, self._size))
        self._next_paint = time.monotonic() + PAINT_REST * (time.process_time() - began)
