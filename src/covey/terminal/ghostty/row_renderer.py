"""A terminal's visible rows as styled text. Only a row that has changed is rendered again."""

import re
import weakref
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from covey.base.text import CONTROL, printable
from covey.terminal.ghostty.calls import check, ffi, lib, new, sizeof
from covey.terminal.ghostty.cells import PLAIN, Cell, sgr, style_of
from covey.terminal.screen.rows import BLANK, RESET, Glyph, Row, row_of

_CELL_BYTES = 8
_MAX_LINK = 2048
_RUNS = re.compile(r"(.)\1*", re.DOTALL)
_STEADY_CURSORS = {
    lib.GHOSTTY_RENDER_STATE_CURSOR_VISUAL_STYLE_UNDERLINE: 4,
    lib.GHOSTTY_RENDER_STATE_CURSOR_VISUAL_STYLE_BAR: 6,
}


@lru_cache(maxsize=16)
def _masks(cols: int) -> tuple[int, int, int]:
    """Return masks for a row's cells as one number: of all that is not simple, of code points and of styles' ids.

    The bit layout is the one in `cells.read_row`. Simple cells are narrow, and hold one code point and no link.
    """
    each_cell = sum(1 << 8 * _CELL_BYTES * column for column in range(cols))
    return (3 | 3 << 42 | 1 << 45) * each_cell, 0x1FFFFF * each_cell, 0xFFFF * each_cell


def _characters(fields: int, count: int) -> str:
    """Return one character for each cell, from a number that has only that field in each."""
    return fields.to_bytes(count * _CELL_BYTES, "little").decode("utf-32-le", "surrogatepass")[::2]


@lru_cache(maxsize=4096)
def _sgr_of(style: bytes) -> str:
    return sgr(style_of(ffi.from_buffer("GhosttyStyle*", style)))


def _free(state: Any, rows: Any, cells: Any) -> None:
    lib.ghostty_render_state_row_cells_free(cells[0])
    lib.ghostty_render_state_row_iterator_free(rows[0])
    lib.ghostty_render_state_free(state[0])


class RowRenderer:
    """The rows and the cursor of one terminal. A terminal can have only one, since it forgets what it has reported."""

    def __init__(self) -> None:
        self._state = new("GhosttyRenderState*")
        self._iterator = new("GhosttyRenderStateRowIterator*")
        self._cells = new("GhosttyRenderStateRowCells*")
        weakref.finalize(self, _free, self._state, self._iterator, self._cells)
        check(lib.ghostty_render_state_new(ffi.NULL, self._state), "render")
        check(lib.ghostty_render_state_row_iterator_new(ffi.NULL, self._iterator), "render")
        check(lib.ghostty_render_state_row_cells_new(ffi.NULL, self._cells), "render")
        self._index = new("uint16_t*")
        self._raw = new("GhosttyCellsView*")
        self._style = new("GhosttyStyle*", (sizeof("GhosttyStyle*"),))
        self._cursor = new("GhosttyRenderStateCursor*", (sizeof("GhosttyRenderStateCursor*"),))
        self._rows: list[Row] = []

    def update(self, terminal: Any) -> None:
        check(lib.ghostty_render_state_update(self._state[0], terminal), "render")
        lib.ghostty_render_state_get(self._state[0], lib.GHOSTTY_RENDER_STATE_DATA_CURSOR, self._cursor)

    @property
    def cursor(self) -> tuple[int, int] | None:
        """The cursor's column and row, or None if it is hidden."""
        cursor = self._cursor
        return (cursor.viewport_x, cursor.viewport_y) if cursor.visible and cursor.viewport_has_value else None

    @property
    def cursor_style(self) -> int:
        """The number that sets the cursor's shape. A block is 0, which leaves the shape to the viewer."""
        steady = _STEADY_CURSORS.get(self._cursor.visual_style)
        return steady - self._cursor.blinking if steady else 0

    def rows(self, height: int, cells_of: Callable[[int], list[Cell]]) -> list[Row]:
        """Return the rows as of the last update, in a new list. `cells_of` reads a row that is not simple."""
        state = self._state[0]
        rows = self._rows[:] if len(self._rows) == height else [BLANK] * height
        lib.ghostty_render_state_get(state, lib.GHOSTTY_RENDER_STATE_DATA_ROW_ITERATOR, self._iterator)
        while lib.ghostty_render_state_row_iterator_next_dirty(self._iterator[0], self._index):
            index = self._index[0]
            rows[index] = self._simple_row() or _row_from_cells(cells_of(index))
        lib.ghostty_render_state_clean(state)
        self._rows = rows
        return rows

    def _simple_row(self) -> Row | None:
        """Render the iterator's row with no step in Python for each cell, or return None if it is not simple."""
        view = self._raw
        lib.ghostty_render_state_row_get(self._iterator[0], lib.GHOSTTY_RENDER_STATE_ROW_DATA_CELLS_RAW, view)
        cells = int.from_bytes(ffi.buffer(view.ptr, view.len * _CELL_BYTES), "little")
        not_simple, code_points, style_ids = _masks(view.len)
        if cells & not_simple:
            return None
        width = -(-cells.bit_length() // (8 * _CELL_BYTES))
        text = _characters(cells >> 2 & code_points, width).replace("\0", " ")
        if not text.isprintable() and CONTROL.search(text):
            return None
        styles = cells >> 26 & style_ids
        return Row(self._with_styles(text, _characters(styles, width)) if styles else text, width)

    def _with_styles(self, text: str, style_ids: str) -> str:
        lib.ghostty_render_state_row_get(self._iterator[0], lib.GHOSTTY_RENDER_STATE_ROW_DATA_CELLS, self._cells)
        cells = self._cells[0]
        sequences = {"\0": RESET}
        out: list[str] = []
        for run in _RUNS.finditer(style_ids):
            start, stop = run.span()
            if run[1] not in sequences:
                lib.ghostty_render_state_row_cells_select(cells, start)
                lib.ghostty_render_state_row_cells_get(
                    cells, lib.GHOSTTY_RENDER_STATE_ROW_CELLS_DATA_STYLE, self._style
                )
                sequences[run[1]] = _sgr_of(ffi.buffer(self._style)[:])
            out += sequences[run[1]], text[start:stop]
        return "".join(out) + RESET


def _row_from_cells(cells: list[Cell]) -> Row:
    glyphs: list[Glyph] = []
    column = 0
    for cell in cells:
        glyphs += [Glyph(" ", 1)] * (cell.column - column)
        style = "" if cell.style == PLAIN else sgr(cell.style)
        link = printable(cell.link.decode(errors="replace")) if len(cell.link) <= _MAX_LINK else ""
        glyphs.append(Glyph(printable(cell.text) or " ", cell.width, style, link and f"\x1b]8;;{link}\x1b\\"))
        column = cell.column + cell.width
    return row_of(glyphs, column)
