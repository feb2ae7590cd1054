"""The frames that show a pane to a terminal UI on another machine."""

from collections.abc import Callable

from covey.api.page_messages import OUTPUT, PICTURE_KIND
from covey.api.picture_stream import PictureChange, PictureStream
from covey.base.signals import Throttle
from covey.terminal.screen.picture import Picture
from covey.workspace.pane import Pane

# All that is on its way is drawn before the echo of the next key, so little may be.
WINDOW = 32 << 10
REST_SECONDS = 0.015


class PictureFrames:
    """One pane's changed rows for one page, at most once in each rest."""

    def __init__(self, pane: Pane, wake: Callable[[], None]) -> None:
        self.shown = True
        self._wake_feed = wake
        self._stream = PictureStream(pane, self._note_change)
        self._changed = True
        self._resting = False
        self._rest = Throttle(self._end_rest)
        self._sent: Picture | None = None

    def _note_change(self) -> None:
        self._changed = True
        if self.shown and not self._resting:
            self._wake_feed()

    def _end_rest(self) -> None:
        self._resting = False
        if self._changed:
            self._wake_feed()

    def next_frame(self, undrawn: int) -> bytes:
        """Return what to send now, if anything, to a page that has this much still to draw."""
        if not self.shown or not self._changed or self._resting or undrawn >= WINDOW:
            return b""
        self._changed = False
        picture = self._stream.picture()
        requests = self._stream.take_requests()
        if picture == self._sent and not requests:
            return b""
        change = PictureChange.between(self._sent, picture, requests)
        self._sent = picture
        self._resting = True
        self._rest.ask(REST_SECONDS)
        return OUTPUT.pack(PICTURE_KIND, self._stream.pane.id) + change.model_dump_json().encode()

    def close(self) -> None:
        self._rest.cancel()
        self._stream.close()
