"""One frame of the UI, apart from what is inside the panes."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat

from covey.features.terminal_ui.drawing.geometry import Arrangement, Rect
from covey.terminal.screen.rows import BLANK, Row

Reaction = Callable[[], Awaitable[object] | None]
"""What a click or a key does. Any work that it returns is started, and its failure is shown."""


@dataclass
class Canvas:
    """Pieces of rows and the terminals of panes, which together cover every cell exactly once."""

    cols: int
    height: int
    pieces: dict[tuple[int, int], tuple[Row, int]] = field(default_factory=dict)
    """Each piece of text with the width that it clears, by its row and column."""
    terminals: dict[int, Rect] = field(default_factory=dict)
    """The part of each pane's terminal that can be seen, which begins at the terminal's top left."""
    clicks: list[tuple[Rect, Reaction]] = field(default_factory=list)
    cursor: tuple[int, int] | None = None
    cursor_pane: int | None = None
    """The pane whose own cursor is shown."""
    shown: Arrangement = field(default_factory=Arrangement)
    """The panes in view, with the lines between them."""
    panel: Rect | None = None

    def fill(self, area: Rect, rows: Sequence[Row]) -> None:
        """Cover an area with rows, and what they leave of it with blanks."""
        if area.width > 0:
            for y, row in zip(range(area.y, area.y + area.height), chain(rows, repeat(BLANK)), strict=False):
                self.pieces[y, area.x] = row, area.width

    def clear_from(self, top: int) -> None:
        """Take away all from a row down, to make room for something that lies over it."""
        self.pieces = {spot: piece for spot, piece in self.pieces.items() if spot[0] < top}
        self.clicks = [(area, reaction) for area, reaction in self.clicks if area.y < top]
        self.terminals = {
            pane: area._replace(height=min(area.height, top - area.y))
            for pane, area in self.terminals.items()
            if area.y < top
        }

    def click_at(self, x: int, y: int) -> Reaction | None:
        return next((reaction for area, reaction in reversed(self.clicks) if area.holds(x, y)), None)
