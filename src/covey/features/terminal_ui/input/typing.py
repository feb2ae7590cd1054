"""What is known of the person's typing, so that no line of theirs is split between two panes."""

import time

from covey.terminal.screen.input_events import Paste, Typed
from covey.terminal.screen.keys import Key

# What others ask of the view waits for such a pause, as it does in the page.
PAUSE_SECONDS = 1.5
# A line that has been left for so long is no longer being written.
LINE_SECONDS = 60.0
_ENDS_A_LINE = (Key("enter"), *(Key(letter, ctrl=True) for letter in "cdu"))


class Typing:
    """The last keys that went to a pane."""

    def __init__(self) -> None:
        self._last_key = float("-inf")
        self._line_pane: int | None = None

    def note(self, pane: int, event: Key | Typed | Paste) -> None:
        if event in _ENDS_A_LINE:
            self.end()
            return
        self._last_key = time.monotonic()
        if not isinstance(event, Key):
            self._line_pane = pane

    def end(self) -> None:
        """Note that the person has finished a line, or has turned to something else."""
        self._last_key = float("-inf")
        self._line_pane = None

    @property
    def until_pause(self) -> float:
        return self._last_key + PAUSE_SECONDS - time.monotonic()

    @property
    def line_pane(self) -> int | None:
        """The pane in which a line is half written, if any."""
        return self._line_pane if time.monotonic() < self._last_key + LINE_SECONDS else None
