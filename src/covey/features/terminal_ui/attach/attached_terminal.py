"""The host's end of one attached terminal: a pane's screen goes out, and the person's keys and size come in."""

import asyncio
import socket
import time
from contextlib import ExitStack, suppress

from covey import wire
from covey.api.connection import Connection
from covey.api.disconnects import HungUp, unless_gone
from covey.api.page_commands import PageCommands
from covey.api.pane_stream import Stream
from covey.api.tool import Call
from covey.api.viewers import Viewers
from covey.base.errors import CoveyError
from covey.features.settings.topics import SETTINGS
from covey.features.terminal_ui.attach import attach_screen
from covey.features.terminal_ui.attach.history import OPENING_KEY, AttachedHistory
from covey.features.terminal_ui.attach.notice import AttachNotice
from covey.features.terminal_ui.outer_terminal import OuterTerminal
from covey.features.terminal_ui.terminal_link import SEND_BUFFER
from covey.features.terminal_ui.topic_reader import TopicReader
from covey.terminal.terminal import MAX_SIZE
from covey.workspace.pane import Pane

# All that waits for a slow terminal is drawn before the answer to its next key, so little may wait.
BEHIND = SEND_BUFFER
# A whole screen costs milliseconds. Resting this many times as long keeps one terminal to a tenth of the host's time.
PAINT_REST = 9


class AttachedTerminal:
    """One attached terminal."""

    def __init__(
        self,
        connection: Connection,
        call: Call,
        pane: Pane,
        topics: TopicReader,
        viewers: Viewers,
        commands: PageCommands,
    ) -> None:
        self.pane = pane
        self._is_owner = call.caller.is_owner
        self._outer = OuterTerminal(call.env)
        self._topics = topics
        self._notice = AttachNotice(topics, commands, pane.id, self._notice_changed)
        self._history: AttachedHistory | None = None
        self._copies = pane.terminal.screen.copies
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
            with self.pane.changed.listening(self._ready.set), ExitStack() as stack:
                # Anyone else has been allowed to see this one pane.
                if self._is_owner:
                    stack.enter_context(self._notice.following())
                await unless_gone(self._draw(), self._listen)
        finally:
            if self._history:
                self._history.close()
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
                    self._take_keys(payload)

    def _take_keys(self, keys: bytes) -> None:
        self._notice.note_key()
        screen = self.pane.terminal.screen
        # A full-screen program has no history, and may have its own use for that key.
        if self._history and not self._history.is_open:
            self._history = None
        if self._history is None and OPENING_KEY.match(keys) and not screen.alternate:
            self._history = AttachedHistory(screen.history(), self._copy, self._stream.start_over)
            self._send(attach_screen.blank(self._size[0]).encode())
        if self._history:
            self._history.feed(keys, self._size[1])
            return
        try:
            self._viewers.type(self, self.pane, keys)
        except CoveyError:
            # The program has long stopped reading. A terminal with a full buffer rings too.
            self._send(b"\a")

    def _send(self, drawing: bytes) -> None:
        # A command that has gone is noticed by the one who reads from it.
        with suppress(HungUp):
            self._connection.send(wire.DRAW, drawing)

    def _copy(self, text: str) -> None:
        self._send(self._outer.copy(text).encode())

    def _notice_changed(self, rings: bool) -> None:
        if rings and self._topics[SETTINGS].ui.bell:
            self._send(b"\a")
        self._stream.start_over()

    def _pass_on_copy(self) -> None:
        screen = self.pane.terminal.screen
        if screen.copies != self._copies:
            self._copies = screen.copies
            self._copy(screen.copied)

    def _changed(self) -> None:
        """Pass output on at once where that can be done. Waking a task first would put echo behind another's flood."""
        writer = self._connection.writer
        if self._stream.stale or writer.is_closing() or writer.transport.get_write_buffer_size():
            self._ready.set()
        else:
            self._follow()

    def _follow(self) -> None:
        if output := self._stream.take_output():
            self._pass_on_copy()
            # Output is written for the pane's size and screen. With another size, or a notice, only whole screens fit.
            fits = self.pane.terminal.screen.size == self._size and not self._notice.text
            drawing = self._screen.follow(output) if fits else None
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
        if self._history and self._history.is_open:
            # The stream stays stale, so output neither piles up nor is drawn.
            self._send(self._history.drawing(self._size))
            return
        began = time.process_time()
        screen = self.pane.terminal.screen
        self._stream.caught_up()
        self._pass_on_copy()
        self._send(self._screen.paint(screen, self._size) + self._notice.drawing(self._size, screen.cursor[1]))
        self._next_paint = time.monotonic() + PAINT_REST * (time.process_time() - began)
