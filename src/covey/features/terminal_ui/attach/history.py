"""Scrolling back in an attached terminal."""

import re
from collections.abc import Callable

from covey.base.errors import LimitError
from covey.base.signals import Throttle
from covey.features.terminal_ui.drawing.bars import hint_parts
from covey.features.terminal_ui.drawing.canvas import Canvas
from covey.features.terminal_ui.drawing.geometry import Rect
from covey.features.terminal_ui.drawing.painter import Painter
from covey.features.terminal_ui.drawing.text import DIM, spread
from covey.features.terminal_ui.input.key_names import name_of
from covey.features.terminal_ui.input.parser import InputParser, TerminalEvent
from covey.features.terminal_ui.outer_terminal import BELL
from covey.features.terminal_ui.scrollback_view import HINTS, ScrollbackView
from covey.terminal.screen.input_events import Paste, Typed
from covey.terminal.screen.keys import Key, key_of_character
from covey.terminal.screen.picture import History

# Shift+PgUp, or Alt+PgUp for the terminals that keep the first for themselves.
OPENING_KEY = re.compile(rb"\x1b\[5;[23](?::1)?~")


class AttachedHistory:
    """A pane's history in place of its screen. It takes all keys until the person leaves it."""

    def __init__(self, history: History, copy: Callable[[str], None], changed: Callable[[], None]) -> None:
        self.is_open = True
        self._view = ScrollbackView(history, copy, self.close)
        self._changed = changed
        self._parser = InputParser()
        self._escape = Throttle(lambda: self._take(self._parser.flush()))
        self._painter = Painter(lambda pane: None)
        self._size = (0, 0)
        self._refused = False

    def feed(self, keys: bytes, height: int) -> None:
        self._view.fit(max(1, height - 1))
        self._escape.cancel()
        self._take(self._parser.feed(keys))
        if seconds := self._parser.patience:
            self._escape.ask(seconds)

    def _take(self, events: list[TerminalEvent]) -> None:
        try:
            for event in events:
                keys = map(key_of_character, event.text) if isinstance(event, Typed) else [event]
                for key in keys:
                    if isinstance(key, Key) and self.is_open:
                        self._view.press(name_of(key))
                    elif isinstance(key, Paste):
                        self._view.paste(key.pasted)
        except LimitError:
            self._refused = True
        self._changed()

    def drawing(self, size: tuple[int, int]) -> bytes:
        cols, height = size
        if size != self._size:
            self._size = size
            self._painter.forget()
        canvas = Canvas(cols, height)
        rows, canvas.cursor = self._view.draw(cols, max(1, height - 1))
        canvas.fill(Rect(0, 0, cols, height - 1), rows)
        note = f" {self._view.note} "
        canvas.fill(Rect(0, height - 1, cols, 1), [spread(hint_parts(HINTS, cols - len(note)), [(note, DIM)], cols)])
        refused, self._refused = self._refused, False
        return (self._painter.paint(canvas, {}) + (BELL if refused else "")).encode()

    def close(self) -> None:
        self.is_open = False
        self._escape.cancel()
