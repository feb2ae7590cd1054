"""The terminal of a tmux pane: a copy of its screen. tmux owns the size, and answers the program's queries."""

import asyncio
import logging
import os
from collections.abc import Awaitable, Callable
from contextlib import suppress

from covey import system
from covey.base.errors import CoveyError, LimitError
from covey.base.signals import Signal, Throttle, background
from covey.features.tmux.capture import PaneCapture
from covey.features.tmux.client import ControlClient
from covey.terminal.pty import writer
from covey.terminal.pty.recent_output import RecentOutput
from covey.terminal.screen.screen import Screen
from covey.terminal.shell.command_tracker import CommandTracker
from covey.terminal.terminal import DEFAULT_SIZE, MAX_SIZE, Terminal, line_limit_of

# Each host starts a pane's cursors and command ids this much further on, so that an old one means nothing new.
_CURSORS_PER_LIFE = 10**10
_COMMANDS_PER_LIFE = 10**4
# What the output is taken to begin with, so that a secret which was half there is still known for one.
_OPENING_LINES = 200
_GAP = b"\x18\r\n[Covey missed some output of this pane.]\r\n"
_KEYS_AT_ONCE = 32 << 10
# Long enough for a shell to start the command whose line it has just echoed.
_START_SECONDS = 0.15
log = logging.getLogger(__name__)


class MirrorTerminal(Terminal):
    def __init__(self, pid: int, lives: int, deliver: Callable[[bytes], Awaitable[None]]) -> None:
        """`lives` is how many hosts have had this pane before."""
        super().__init__()
        self.screen = Screen(*DEFAULT_SIZE)
        self.recent = RecentOutput(lives * _CURSORS_PER_LIFE)
        self.shell = CommandTracker(self.screen, self.recent, None)
        self.shell.log.last_id = lives * _COMMANDS_PER_LIFE
        self.screen.on_osc = self._on_osc
        self.tty = ""
        self.client: ControlClient | None = None
        """The client whose output continues this screen, or None while the screen is out of date."""
        self.drawn = False
        self.foreground_changed: Signal[()] = Signal()
        """Emitted when another program has the keyboard. A shell without Covey's marks says nothing of that."""
        self._last_foreground: int | None = None
        self._foreground_check = Throttle(self._check_foreground)
        self._pid = pid
        self._deliver = deliver
        self._held: list[bytes] | None = None
        self._after_escape = False
        self._keys = bytearray()
        self._typing: asyncio.Task[None] | None = None

    def receive(self, data: bytes) -> None:
        if self._held is not None:
            self._held.append(data)
        elif data:
            # In tmux, ESC k starts a window's name. A screen would print that, and ignores it as a privacy message.
            if self._after_escape and data.startswith(b"k"):
                data = b"^" + data[1:]
            self._after_escape = data.endswith(b"\x1b")
            self._take_output(data.replace(b"\x1bk", b"\x1b^"))
            self._foreground_check.ask(_START_SECONDS)

    def _check_foreground(self) -> None:
        before, self._last_foreground = self._last_foreground, self.foreground
        if self._last_foreground != before:
            self.foreground_changed.emit()

    def _compact(self) -> None:
        super()._compact()
        self._check_foreground()

    def hold(self) -> None:
        """Keep output back, until the size or the capture that it follows is known."""
        self._held = self._held or []

    def release(self) -> None:
        held, self._held = self._held or [], None
        self.receive(b"".join(held))

    def start_over(self, client: ControlClient) -> None:
        """Hold a client's output from now on, since it follows the capture that is about to be taken."""
        self.client = client
        self._held = []

    def show(self, capture: PaneCapture) -> None:
        self.fit(capture.size)
        if self.drawn:
            self._take_output(_GAP)
            if self.foreground == self._pid and (unfinished := self.shell.log.unfinished):
                # The mark of its end went with the rest.
                self.shell.finish(unfinished[0], None)
        capture.draw(self.screen)
        self._after_escape = capture.unfinished.endswith(b"\x1b")
        if not self.drawn:
            self.drawn = True
            text = self.screen.tail(_OPENING_LINES)[0]
            if text and self.screen.cursor[0] == 0:
                text += "\n"
            self.recent.add(text.replace("\n", "\r\n").encode())
        self.resized.emit()
        self.release()

    def fit(self, size: tuple[int, int]) -> None:
        size = max(2, min(size[0], MAX_SIZE[0])), max(1, min(size[1], MAX_SIZE[1]))
        if size != self.screen.size:
            self.screen.resize(*size)
            self.resized.emit()

    def resize(self, cols: int, rows: int) -> None:
        """Do nothing, since tmux owns the size."""

    def catch_up(self) -> None:
        if self.client:
            self.client.catch_up()

    @property
    def foreground(self) -> int | None:
        return system.foreground_group(self._pid)

    @property
    def line_limit(self) -> int | None:
        with suppress(OSError):
            tty = os.open(self.tty, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
            try:
                return line_limit_of(tty) if os.isatty(tty) else None
            finally:
                os.close(tty)
        return None

    @property
    def unwritten(self) -> int:
        return len(self._keys)

    def _send(self, data: bytes) -> None:
        if len(self._keys) + len(data) > writer.LIMIT:
            raise LimitError(f"tmux is not taking input, and no more than {writer.LIMIT >> 20} MiB can wait.")
        self._keys += data
        if self._typing is None or self._typing.done():
            self._typing = background(self._type())

    async def _type(self) -> None:
        try:
            while keys := bytes(self._keys[:_KEYS_AT_ONCE]):
                await self._deliver(keys)
                del self._keys[: len(keys)]
        except CoveyError as error:
            log.warning("Input for a tmux pane was not delivered: %s", error)
            self._keys.clear()

    def close(self) -> None:
        super().close()
        self._foreground_check.cancel()
        self.client = None
        self._keys.clear()
