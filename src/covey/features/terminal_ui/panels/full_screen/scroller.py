"""Scroll through a long text of which only the part in view is laid out."""

from collections.abc import Callable, Sequence
from functools import partial

from covey.features.terminal_ui.drawing.text import PLAIN, Part, line, paragraphs
from covey.features.terminal_ui.panels.simple import PAGER_KEYS
from covey.terminal.screen.rows import Row

Block = Callable[[int], list[Row]]
"""A piece of the text, which gives at least one row for a width."""
# A longer line is wrapped in pieces, so that no frame waits for all of it.
_PIECE = 4000


def one_row(*parts: Part) -> Block:
    return lambda width: [line(parts, width)]


def text_blocks(text: str, style: str = PLAIN, indent: str = " ") -> list[Block]:
    lines = text.replace("\r\n", "\n").rstrip("\n").split("\n")
    pieces = (one[start : start + _PIECE] for one in lines for start in range(0, len(one) or 1, _PIECE))
    return [partial(paragraphs, piece, style=style, indent=indent) for piece in pieces]


class Scroller:
    """A place in some blocks: the first that is in view, and how many of its rows are above the view."""

    def __init__(self) -> None:
        self.blocks: Sequence[Block] = []
        self.index = 0
        self.follows_end = False
        """Whether the last row is kept in view as the text grows."""
        self._skipped = 0
        self._width = 80
        self._height = 1
        self._laid_out: dict[int, list[Row]] = {}

    def replace(self, blocks: Sequence[Block], index: int | None = None) -> None:
        """Show other blocks. `index` is where the block at the top is among those."""
        self.blocks = blocks
        self._laid_out = {}
        self.index = max(0, min(self.index if index is None else index, len(blocks) - 1))

    def _rows(self, index: int) -> list[Row]:
        if index not in self._laid_out:
            self._laid_out[index] = self.blocks[index](self._width)
        return self._laid_out[index]

    def _moved(self, index: int, row: int) -> tuple[int, int]:
        """Return the place that is some rows from the start of a block, within the text."""
        while row < 0 and index > 0:
            index -= 1
            row += len(self._rows(index))
        while index < len(self.blocks) - 1 and row >= len(self._rows(index)):
            row -= len(self._rows(index))
            index += 1
        return index, max(0, row)

    def _last_page(self) -> tuple[int, int]:
        return self._moved(len(self.blocks), -self._height) if self.blocks else (0, 0)

    @property
    def page(self) -> int:
        return max(1, self._height - 1)

    @property
    def is_at_end(self) -> bool:
        return (self.index, self._skipped) >= self._last_page()

    def go_to(self, index: int) -> None:
        self.follows_end = False
        self.index = index
        self._skipped = 0

    def reveal(self, first: int, last: int) -> None:
        """Scroll as little as brings some blocks into view, or their start if they do not fit."""
        self.follows_end = False
        place = max((self.index, self._skipped), self._moved(last + 1, -self._height))
        self.index, self._skipped = min(place, (first, 0))

    def scroll(self, rows: int) -> None:
        here = self.index, self._skipped
        self.follows_end = False
        self.index, self._skipped = min(self._moved(self.index, self._skipped + rows), max(here, self._last_page()))

    def press(self, key: str) -> None:
        key = PAGER_KEYS.get(key, key)
        if rows := {"Up": -1, "Down": 1, "PgUp": -self.page, "PgDn": self.page}.get(key):
            self.scroll(rows)
        elif key == "Home":
            self.go_to(0)
        elif key == "End":
            self.index, self._skipped = self._last_page()

    def shown(self, width: int, height: int) -> list[tuple[int, Row]]:
        """Return the rows in view, each with the index of its block."""
        if width != self._width:
            self._laid_out = {}
        self._width = width
        self._height = height
        if not self.blocks:
            return []
        if self.follows_end:
            self.index, self._skipped = self._last_page()
        self._skipped = min(self._skipped, len(self._rows(self.index)) - 1)
        rows: list[tuple[int, Row]] = []
        for index in range(self.index, len(self.blocks)):
            if len(rows) >= self._skipped + height:
                break
            rows += [(index, row) for row in self._rows(index)]
        return rows[self._skipped : self._skipped + height]
