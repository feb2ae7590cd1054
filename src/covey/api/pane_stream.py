"""A pane's output for one viewer. A viewer that falls behind skips ahead to a whole screen and holds nobody back."""

from collections.abc import Callable
from contextlib import ExitStack

from covey.workspace.pane import Pane


class Stream:
    """One pane's output, for one viewer."""

    def __init__(self, pane: Pane, wake: Callable[[], None], behind: int) -> None:
        self.pane = pane
        self.stale = True
        """Whether the viewer needs the whole screen. Until it has that, no output is kept for it."""
        self.lagged = False
        """Whether the stream is stale because more than `behind` bytes were waiting."""
        self._wake = wake
        self._behind = behind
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
        self.stale = True
        self.lagged = lagged
        self._output.clear()
        self._wake()

    def caught_up(self) -> None:
        """Note that the viewer is being given the screen as it is at this moment."""
        self.stale = False

    def take_output(self) -> bytes:
        output = bytes(self._output)
        self._output.clear()
        return output

    def close(self) -> None:
        self._listening.close()
