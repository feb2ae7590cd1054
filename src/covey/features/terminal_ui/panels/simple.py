"""The simplest panels: a notice, a question with yes or no, and text to scroll through."""

from collections.abc import Callable

from covey.features.terminal_ui.drawing.canvas import Reaction
from covey.features.terminal_ui.drawing.text import paragraphs
from covey.features.terminal_ui.panels.panel import CANCEL_KEYS, Panel, Sheet, Work, moved
from covey.features.terminal_ui.ui import Ui
from covey.terminal.screen.rows import Row

PAGER_KEYS = {"j": "Down", "k": "Up", "Space": "PgDn", "b": "PgUp", "g": "Home", "G": "End"}
"""The keys of `less`, each with the key that does the same."""


class Notice(Panel):
    """A few sentences. Only Escape closes it, so it also stops keys that were meant for something that has gone."""

    def __init__(self, ui: Ui, title: str, text: str) -> None:
        super().__init__(ui)
        self._title = title
        self._text = text

    def draw(self, width: int, height: int) -> Sheet:
        return Sheet(self._title, paragraphs(self._text, width), [("Esc", "closes")])

    def press(self, key: str) -> Work:
        if key in CANCEL_KEYS:
            self.close()
        return None


class Confirmation(Panel):
    """A question before something that cannot be taken back. Any key but `y` says no."""

    def __init__(self, ui: Ui, question: str, text: str, confirmed: Reaction) -> None:
        super().__init__(ui)
        self._question = question
        self._text = text
        self._confirmed = confirmed

    def draw(self, width: int, height: int) -> Sheet:
        return Sheet(self._question, paragraphs(self._text, width), [("y", "yes"), ("n", "no")])

    def press(self, key: str) -> Work:
        self.close()
        return self._confirmed() if key == "y" else None


class Pager(Panel):
    """Text to scroll through. `render` gives its rows for a width, and is called again only for another width."""

    def __init__(self, ui: Ui, title: str, render: Callable[[int], list[Row]]) -> None:
        super().__init__(ui)
        self._title = title
        self._render = render
        self._rows: list[Row] = []
        self._size = (0, 1)
        self._top = 0

    def draw(self, width: int, height: int) -> Sheet:
        if width != self._size[0]:
            self._rows = self._render(width)
        self._size = width, height
        self._top = max(0, min(self._top, len(self._rows) - height))
        shown = self._rows[self._top : self._top + height]
        if len(shown) == len(self._rows):
            return Sheet(self._title, shown, [("Esc", "closes")])
        note = f"{self._top + len(shown)} of {len(self._rows)} rows"
        return Sheet(self._title, shown, [("↑↓", "scroll"), ("Space", "next page"), ("Esc", "closes")], note)

    def press(self, key: str) -> Work:
        if key in CANCEL_KEYS:
            self.close()
        elif (top := moved(self._top, PAGER_KEYS.get(key, key), len(self._rows), self._size[1])) is not None:
            self._top = top
        return None

    def scroll(self, rows: int) -> None:
        self._top = max(0, self._top + rows)
