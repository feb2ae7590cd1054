"""What goes out to a viewer. One that falls behind skips ahead to a whole screen and holds nobody back."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack

from starlette.websockets import WebSocket

from covey.server.page import messages
from covey.workspace.pane import Pane

WINDOW = 1 << 20
# Past this much undrawn output, the screen as it now stands is the cheaper way to catch up.
BEHIND = 512 << 10
# The echo of a key does not wait for another pane's flood to be drawn, unless the page has stopped drawing altogether.
ECHO, ECHO_WINDOW = 4096, 4 * WINDOW
# A flood that is read in small pieces looks like echoes. One pane gets only this much past a full window.
ECHOES = 16 * ECHO
# A flood is shown this often. It is over after this many glimpses in a row with less than FLOOD bytes between them.
GLIMPSE_SECONDS, CALM_GLIMPSES, FLOOD = 0.15, 4, 32 << 10


class Stream:
    """One pane's output, for one viewer."""

    def __init__(self, pane: Pane, wake: Callable[[], None], behind: int) -> None:
        self.pane = pane
        self.stale = True
        """The viewer needs the whole screen, and until it has that, no output is kept for it."""
        self.lagged = False
        """It is stale because more than `behind` bytes were waiting."""
        self._wake, self._behind = wake, behind
        self._output = bytearray()
        self._listening = ExitStack()
        self._listening.enter_context(pane.terminal.output.listening(self._add))
        self._listening.enter_context(pane.terminal.resized.listening(self.start_over))

    def _add(self, data: bytes) -> None:
        if not self.stale:
            self._output += data
            if len(self._output) > self._behind:
                self.start_over(lagged=True)
            self._wake()

    def start_over(self, lagged: bool = False) -> None:
        self.stale, self.lagged = True, lagged
        self._output.clear()
        self._wake()

    def caught_up(self) -> None:
        """The viewer is being given the screen as it is at this moment."""
        self.stale = False

    def take_output(self) -> bytes:
        output = bytes(self._output)
        self._output.clear()
        return output

    def close(self) -> None:
        self._listening.close()


class PageStream(Stream):
    """Parsing a flood would keep a page from painting, so it gets glimpses: screens with no history, at intervals."""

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
        """What to send now, if anything, to a page that has this much still to draw."""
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
        return output and messages.OUTPUT.pack(0, self.pane.id) + output

    def _screen(self, history: int | None) -> bytes:
        self._output.clear()
        self.caught_up()
        screen = self.pane.terminal.screen
        return messages.SCREEN.pack(1, self.pane.id, *screen.size) + screen.replay(history)

    def close(self) -> None:
        if self._pause:
            self._pause.cancel()
        super().close()


class Feed:
    """Everything for one open page."""

    def __init__(self, socket: WebSocket) -> None:
        self._socket = socket
        self._streams: dict[int, PageStream] = {}
        self._texts: dict[str, str] = {}
        self._passing: list[bytes] = []
        self._undrawn = 0
        self._ready = asyncio.Event()

    def say(self, kind: str, text: str) -> None:
        """Send a message, in place of any of its kind that has not gone yet."""
        self._texts[kind] = text
        self._ready.set()

    def watch(self, pane: Pane, resume: bool = False) -> None:
        """With `resume`, the page still has all that it was sent before `hide`, and needs only what came since."""
        if resume and (stream := self._streams.get(pane.id)):
            stream.shown = True
        else:
            self.unwatch(pane.id)
            self._streams[pane.id] = PageStream(pane, self._ready.set)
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
        """Returns how much of it must have been other machines'."""
        own = min(size, self._undrawn)
        self._undrawn -= own
        self._ready.set()
        return size - own

    async def run(self) -> None:
        while True:
            await self._ready.wait()
            self._ready.clear()
            while self._texts:
                await self._socket.send_text(self._texts.pop(next(iter(self._texts))))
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
