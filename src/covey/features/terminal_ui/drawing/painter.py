"""The sequences that take a terminal from what it shows to a new frame."""

from collections.abc import Callable, Iterable

from covey.features.terminal_ui.drawing.canvas import Canvas
from covey.features.terminal_ui.drawing.geometry import Rect
from covey.terminal.screen.picture import Picture
from covey.terminal.screen.rows import BLANK, Row, clipped

_BEGIN_FRAME = "\x1b[?2026h\x1b[?25l"
_END_FRAME = "\x1b[?2026l"


def _piece(x: int, y: int, row: Row, width: int) -> str:
    if row.width > width:
        row = clipped(row.text, width)
    erase = f"\x1b[{width - row.width}X" if row.width < width else ""
    return f"\x1b[{y + 1};{x + 1}H{row.text}{erase}"


def first_row(picture: Picture, height: int) -> int:
    """Return the first row to show of a screen that is taller than its area, so that the cursor's row is in view."""
    last = picture.cursor[1] if picture.cursor else len(picture.rows) - 1
    return max(0, last + 1 - height)


class Painter:
    """Remembers what one terminal shows, and draws only what differs."""

    def __init__(self, picture_of: Callable[[int], Picture | None]) -> None:
        self._picture_of = picture_of
        self.canvas = Canvas(0, 0)
        self.pictures: dict[int, Picture] = {}
        """The picture that was last drawn of each pane in view."""
        self.first_rows: dict[int, int] = {}
        self._heights: dict[int, int] = {}
        self._rows: dict[int, list[Row]] = {}
        self._cursor: tuple[int, int] | None = None
        self._cursor_style = 0

    def forget(self) -> None:
        """Draw everything with the next canvas."""
        self.canvas = Canvas(0, 0)
        self._cursor_style = -1

    def paint(self, canvas: Canvas, heights: dict[int, int]) -> str:
        """Return what draws a whole new frame. `heights` has the height of each terminal with nothing over it."""
        old = self.canvas
        self.canvas = canvas
        self._heights = heights
        self._rows = {pane: rows for pane, rows in self._rows.items() if _stays(pane, old, canvas)}
        self.pictures = {}
        self.first_rows = {}
        out = [_piece(x, y, *piece) for (y, x), piece in canvas.pieces.items() if old.pieces.get((y, x)) != piece]
        return self._framed(out + self._changed_rows(canvas.terminals))

    def paint_panes(self, panes: Iterable[int]) -> str:
        """Return what draws the changes inside some panes."""
        return self._framed(self._changed_rows(panes))

    def _changed_rows(self, panes: Iterable[int]) -> list[str]:
        out = []
        for pane in panes:
            if area := self.canvas.terminals.get(pane):
                rows = self._rows_of(pane, area)
                shown = self._rows.get(pane)
                self._rows[pane] = rows
                for index, row in enumerate(rows):
                    if shown is None or (row is not shown[index] and row != shown[index]):
                        out.append(_piece(area.x, area.y + index, row, area.width))
        return out

    def _rows_of(self, pane: int, area: Rect) -> list[Row]:
        picture = self._picture_of(pane)
        if picture is None:
            return [BLANK] * area.height
        self.pictures[pane] = picture
        first = self.first_rows[pane] = first_row(picture, self._heights[pane])
        rows = picture.rows[first : first + area.height]
        return rows + [BLANK] * (area.height - len(rows))

    def _wanted_cursor(self) -> tuple[tuple[int, int] | None, int]:
        pane = self.canvas.cursor_pane
        if pane is None or pane not in self.pictures:
            return self.canvas.cursor, 0
        picture = self.pictures[pane]
        area = self.canvas.terminals[pane]
        if picture.cursor is None:
            return None, picture.cursor_style
        spot = area.x + picture.cursor[0], area.y + picture.cursor[1] - self.first_rows[pane]
        return spot if area.holds(*spot) else None, picture.cursor_style

    def _framed(self, pieces: list[str]) -> str:
        """Add the cursor to some pieces. More than one are drawn as a frame, so that nothing flickers."""
        cursor, style = self._wanted_cursor()
        if not pieces and (cursor, style) == (self._cursor, self._cursor_style):
            return ""
        is_frame = len(pieces) > 1
        out = [_BEGIN_FRAME, *pieces] if is_frame else pieces
        if style != self._cursor_style:
            out.append(f"\x1b[{style} q")
        if cursor:
            out.append(f"\x1b[{cursor[1] + 1};{cursor[0] + 1}H")
        if cursor and (is_frame or not self._cursor):
            out.append("\x1b[?25h")
        elif not cursor and self._cursor:
            out.append("\x1b[?25l")
        self._cursor = cursor
        self._cursor_style = style
        return "".join(out) + (_END_FRAME if is_frame else "")


def _stays(pane: int, old: Canvas, new: Canvas) -> bool:
    return pane in new.terminals and old.terminals.get(pane) == new.terminals[pane]
