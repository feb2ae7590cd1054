"""What goes out to one page: its state, commands and terminals, no faster than it takes them."""

import asyncio
import json
from collections import deque
from collections.abc import Callable

from starlette.websockets import WebSocket

from covey.api import page_messages
from covey.api.pane_stream import Stream
from covey.server.page.picture_frames import PictureFrames
from covey.workspace.pane import Pane

WINDOW = 1 << 20
# Past this much undrawn output, the screen as it now stands is the cheaper way to catch up.
BEHIND = 512 << 10
# The echo of a key does not wait for another pane's flood to be drawn, unless the page has stopped drawing altogether.
ECHO = 4096
ECHO_WINDOW = 4 * WINDOW
# A flood that is read in small pieces looks like echoes. One pane gets only this much past a full window.
ECHOES = 16 * ECHO
# A flood is shown this often. It is over after this many glimpses in a row with less than FLOOD bytes between them.
GLIMPSE_SECONDS = 0.15
CALM_GLIMPSES = 4
FLOOD = 32 << 10
# A page that has stopped reading keeps only this many commands.
WAITING_COMMANDS = 32


class PageStream(Stream):
    """One pane's output for one page.

    Parsing a flood would keep the page from painting, so it gets glimpses: screens with no history, at intervals.
    """

    def __init__(self, pane: Pane, wake: Callable[[], None]) -> None:
        super().__init__(pane, self._wake_if_due, BEHIND)
        self.shown = True
        self._wake_feed = wake
        self._pause: asyncio.TimerHandle | None = None
        # In place of the last one goes the screen with its history.
        self._glimpses_left = 0
        self._echoed = 0

    def _wake_if_due(self) -> None:
        if self.shown and not self._pause:
            self._wake_feed()

    def _end_pause(self) -> None:
        self._pause = None
        self._wake_if_due()

    def next_frame(self, undrawn: int) -> bytes:
        """Return what to send now, if anything, to a page that has this much still to draw."""
        window_full = undrawn >= WINDOW
        if not window_full:
            self._echoed = 0
        is_echo = not (self.stale or self._glimpses_left) and len(self._output) <= min(ECHO, ECHOES - self._echoed)
        if not self.shown or self._pause or undrawn >= (ECHO_WINDOW if is_echo else WINDOW):
            return b""
        if self.stale and self.lagged:
            self._glimpses_left = CALM_GLIMPSES
        elif self._glimpses_left:
            self._glimpses_left -= 1
            if not self._glimpses_left:
                self.stale = True
        self._behind = FLOOD if self._glimpses_left else BEHIND
        if self._glimpses_left:
            self._pause = asyncio.get_running_loop().call_later(GLIMPSE_SECONDS, self._end_pause)
        if self.stale:
            return self._screen(0 if self._glimpses_left else None)
        output = self.take_output()
        if window_full:
            self._echoed += len(output)
        return page_messages.OUTPUT.pack(0, self.pane.id) + output if output else b""

    def _screen(self, history: int | None) -> bytes:
        self._output.clear()
        self.caught_up()
        screen = self.pane.terminal.screen
        return page_messages.SCREEN.pack(1, self.pane.id, *screen.size) + screen.replay(history)

    def close(self) -> None:
        if self._pause:
            self._pause.cancel()
        super().close()


class Feed:
    """The queue of everything that is still to be sent to one page."""

    def __init__(self, socket: WebSocket) -> None:
        self._socket = socket
        self._streams: dict[int, PageStream | PictureFrames] = {}
        self._topics: dict[str, str] = {}
        self._stale: set[str] = set()
        self._commands: deque[str] = deque(maxlen=WAITING_COMMANDS)
        self._complaint: str | None = None
        self._passing: list[bytes] = []
        self._undrawn = 0
        self._ready = asyncio.Event()

    def send_topic(self, name: str, value: str) -> None:
        """Send a topic's JSON, in place of any earlier value that has not gone yet."""
        self._topics[name] = value
        self._ready.set()

    def send_stale(self, name: str) -> None:
        self._stale.add(name)
        self._ready.set()

    def send_command(self, text: str) -> None:
        self._commands.append(text)
        self._ready.set()

    def send_complaint(self, text: str) -> None:
        """Send a notice, in place of any earlier complaint that has not gone yet."""
        self._complaint = text
        self._ready.set()

    def watch(self, pane: Pane, resume: bool = False, pictures: bool = False) -> None:
        """Stream a pane. With `resume`, the page has all that it was sent before `hide`, and needs only the rest."""
        if resume and (stream := self._streams.get(pane.id)):
            stream.shown = True
        else:
            self.unwatch(pane.id)
            self._streams[pane.id] = (PictureFrames if pictures else PageStream)(pane, self._ready.set)
        self._ready.set()

    def hide(self, pane: int) -> None:
        if stream := self._streams.get(pane):
            stream.shown = False

    def unwatch(self, pane: int) -> None:
        if stream := self._streams.pop(pane, None):
            stream.close()

    def pass_on(self, frame: bytes) -> None:
        """Send a frame from another machine, which does its own waiting for the page."""
        self._passing.append(frame)
        self._ready.set()

    def drawn(self, size: int) -> int:
        """Count bytes that the page has drawn, and return how many of them must have been other machines'."""
        own = min(size, self._undrawn)
        self._undrawn -= own
        self._ready.set()
        return size - own

    def _next_text(self) -> str | None:
        """Take the next JSON message. State goes first, since a command may refer to it."""
        if self._topics or self._stale:
            topics = ",".join(f'"{name}":{value}' for name, value in self._topics.items())
            stale = json.dumps(sorted(self._stale))
            self._topics.clear()
            self._stale.clear()
            return f'{{"type":"state","topics":{{{topics}}},"stale":{stale}}}'
        if self._commands:
            return self._commands.popleft()
        complaint = self._complaint
        self._complaint = None
        return complaint

    async def run(self) -> None:
        while True:
            await self._ready.wait()
            self._ready.clear()
            while text := self._next_text():
                await self._socket.send_text(text)
            passing, self._passing = self._passing, []
            for frame in passing:
                await self._socket.send_bytes(frame)
            for number in list(self._streams):
                if (stream := self._streams.get(number)) and (frame := stream.next_frame(self._undrawn)):
                    # To the back of the line, so that a flood cannot use up the window before the others' turn.
                    self._streams[number] = self._streams.pop(number)
                    self._undrawn += len(frame)
                    await self._socket.send_bytes(frame)

    def close(self) -> None:
        for number in list(self._streams):
            self.unwatch(number)
