"""The sequences that take a terminal from what it shows to a new frame."""

from collections.abc import Callable, Iterable

from covey.features.terminal_ui.drawing.canvas import Canvas
from covey.features.terminal_ui.drawing.geometry import Rect
from covey.terminal.screen.picture import Picture
from covey.terminal.screen.rows import BLANK, Glyph, Row, clipped, glyphs_of, row_of

_BEGIN_FRAME = "\x1b[?2026h\x1b[?25l"
_END_FRAME = "\x1b[?2026l"


def _piece(x: int, y: int, row: Row, width: int) -> str:
    if row.width > width:
        row = clipped(row.text, width)
    erase = f"\x1b[{width - row.width}X" if row.width < width else ""
    return f"\x1b[{y + 1};{x + 1}H{row.text}{erase}"


def _origin(picture: Picture, size: tuple[int, int]) -> tuple[int, int]:
    """Return the first column and row to show of a screen that is larger than its area, with the cursor in view."""
    width, height = size
    column, row = picture.cursor or (0, len(picture.rows) - 1)
    # Sideways it moves by half a width, and not with every key.
    step = max(1, width // 2)
    return max(0, min(((column - width) // step + 1) * step, picture.cols - width)), max(0, row + 1 - height)


def _from_column(row: Row, column: int, width: int) -> Row:
    glyphs = glyphs_of(row.text)
    while glyphs and column > 0:
        column -= glyphs.pop(0).width
    # Half of a wide character shows as a space.
    return row_of([*[Glyph(" ", 1)] * -min(column, 0), *glyphs], width)


class Painter:
    """Remembers what one terminal shows, and draws only what differs."""

    def __init__(self, picture_of: Callable[[int], Picture | None]) -> None:
        self._picture_of = picture_of
        self.canvas = Canvas(0, 0)
        self.pictures: dict[int, Picture] = {}
        """The picture that was last drawn of each pane in view."""
        self.origins: dict[int, tuple[int, int]] = {}
        """The column and row of each picture that is at its area's top left."""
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
        self.origins = {}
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
        left, top = self.origins[pane] = _origin(picture, (area.width, self._heights[pane]))
        rows = picture.rows[top : top + area.height]
        if left:
            rows = [_from_column(row, left, area.width) for row in rows]
        return rows + [BLANK] * (area.height - len(rows))

    def _wanted_cursor(self) -> tuple[tuple[int, int] | None, int]:
        pane = self.canvas.cursor_pane
        if pane is None or pane not in self.pictures:
            return self.canvas.cursor, 0
        picture = self.pictures[pane]
        area = self.canvas.terminals[pane]
        if picture.cursor is None:
            return None, picture.cursor_style
        left, top = self.origins[pane]
        spot = area.x + picture.cursor[0] - left, area.y + picture.cursor[1] - top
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
