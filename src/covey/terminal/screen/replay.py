"""The bytes that bring a freshly reset terminal to the state of an engine, for a viewer that joins late.

The engine's own formatter is fast, and writes the history. It loses links, empty rows and rows that hold only a
background, and it paints gaps in the style of the text before them, so the visible rows are written cell by cell.
"""

import re
from contextlib import suppress

from covey.terminal.ghostty.calls import ScreenError
from covey.terminal.ghostty.cells import PLAIN, Cell, sgr
from covey.terminal.ghostty.engine import Engine

_RESET = b"\x1b[0m"
_END_LINK = b"\x1b]8;;\x1b\\"
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")

# Modes that make a terminal send reports (2031, 2033, 2048) are left out: the host alone answers the program.
_MODES_OFF_AT_RESET = (1, 5, 9, 12, 45, 67, 1000, 1002, 1003, 1004, 1005, 1015, 1006, 1016, 1045, 2004, 2026)
_MODES_ON_AT_RESET = (7, 25, 1007, 1036)
_INSERT = 4
_NEW_LINE = 20
_ORIGIN = 6
_KEYPAD = 66
_SIDE_MARGINS = 69
_GRAPHEMES = 2027


def replay(engine: Engine, history: int | None, copy: Engine | None = None) -> bytes:
    """Return the bytes that rebuild an engine's state.

    `copy` is a throwaway copy of an engine that is on its alternate screen. Without it the primary stays blank.
    """
    out = [_title(engine), _colors(engine), _tab_stops(engine)]
    if engine.mode(_GRAPHEMES):
        out.append(b"\x1b[?%dh" % _GRAPHEMES)
    if engine.alternate:
        mode = next((mode for mode in (1049, 1047, 47) if engine.mode(mode)), 1049)
        if copy is not None:
            copy.write(b"\x18\x1b[?%dl" % mode)
            # Entering the alternate screen saves this cursor and style for the program's exit.
            out += _contents(copy, history), _cursor(copy), copy.extra("style"), copy.extra("kitty_keyboard")
        out.append(b"\x1b[?%dh\x1b[H" % mode + _RESET)
    out += _contents(engine, history), _margins_and_cursor(engine), _modes(engine)
    for name in ("keyboard", "kitty_keyboard", "style", "hyperlink", "protection", "charsets"):
        out.append(engine.extra(name))
    with suppress(ScreenError):
        out.append(engine.unfinished())
    return b"".join(out)


def _title(engine: Engine) -> bytes:
    title = _CONTROLS.sub("", engine.title)
    return b"\x1b]2;%s\x1b\\" % title.encode() if title else b""


def _colors(engine: Engine) -> bytes:
    changed = {b"4;%d" % index: color for index, color in engine.changed_palette().items()}
    changed |= {b"%d" % code: color for code, color in engine.changed_colors().items()}
    return b"".join(b"\x1b]%s;rgb:%02x/%02x/%02x\x1b\\" % (code, *color) for code, color in changed.items())


def _tab_stops(engine: Engine) -> bytes:
    sequences = engine.extra("tabstops")
    stops = [int(column) for column in re.findall(rb"(\d+)G", sequences)]
    return b"" if stops == list(range(9, engine.size[0], 8)) else sequences


def _contents(engine: Engine, history: int | None) -> bytes:
    """Return every row in order, so that the last ones end up as the screen however the viewer measured others."""
    visible = engine.visible
    first = 0 if history is None else max(0, visible.start - max(history, 0))
    exact = max(first, engine.line_start(visible.start))
    out: list[bytes] = []
    if above := range(first, exact):
        text = engine.styled(above, unwrap=True)
        out += text, _RESET, b"\r\n" * (engine.empty_rows(above) + bool(text))
    for row in range(exact, visible.stop):
        cells = engine.cells(row)
        out.append(_paint(cells))
        if row != visible[-1]:
            out.append(_wrap(engine, row, cells) if engine.wraps(row) else b"\r\n")
    return b"".join(out)


def _paint(cells: list[Cell], column: int = 0) -> bytes:
    """Return the bytes that draw some cells of the cursor's row, from `column`. The style is plain before and after."""
    out = []
    style = PLAIN
    link = b""
    for cell in _join_backgrounds(cells):
        if cell.column != column:
            out.append(b"\x1b[%dG" % (cell.column + 1))
        if cell.style != style:
            style = cell.style
            out.append(sgr(style).encode())
        if cell.link != link:
            link = cell.link
            out.append(b"\x1b]8;;%s\x1b\\" % link)
        if cell.text:
            out.append(cell.text.encode(errors="replace"))
            column = cell.column + cell.width
        else:
            out.append(b"\x1b[%dX" % cell.width)
            column = cell.column
    return b"".join(out) + (_END_LINK if link else b"") + (_RESET if style != PLAIN else b"")


def _join_backgrounds(cells: list[Cell]) -> list[Cell]:
    joined: list[Cell] = []
    for cell in cells:
        last = joined[-1] if joined and not cell.text else None
        if last and not last.text and last.style == cell.style and last.column + last.width == cell.column:
            joined[-1] = Cell(last.column, last.width + 1, "", last.style, b"")
        else:
            joined.append(cell)
    return joined


def _wrap(engine: Engine, row: int, cells: list[Cell]) -> bytes:
    """Return the bytes that mark a row as wrapped. No sequence does: a space has to run over its end, and be erased."""
    last = engine.size[0] - 1
    if engine.wraps_early(row) and _cell_at(engine.cells(row + 1), 1).width == 2:
        return b"\x1b[%dG%s\r" % (last + 1, "\N{IDEOGRAPHIC SPACE}".encode())
    return b"\r" + _paint([_cell_at(cells, last)]) + b" \r\x1b[X"


def _cell_at(cells: list[Cell], column: int) -> Cell:
    """Return what to print so that this column looks as it does and the cursor passes it."""
    blank = Cell(column, 1, " ", PLAIN, b"")
    cell = next((cell for cell in cells if cell.column + cell.width - 1 == column), blank)
    return cell._replace(text=cell.text or " ")


def _margins_and_cursor(engine: Engine) -> bytes:
    margins = engine.extra("scrolling_region")
    out = (b"\x1b[?%dh" % _SIDE_MARGINS if engine.mode(_SIDE_MARGINS) else b"") + margins
    if not engine.mode(_ORIGIN):
        return out + _cursor(engine)
    top, left = (re.search(rb"(\d+);\d+" + final, margins) for final in (b"r", b"s"))
    origin = (int(left[1]) - 1 if left else 0, int(top[1]) - 1 if top else 0)
    return out + b"\x1b[?%dh" % _ORIGIN + _cursor(engine, origin)


def _cursor(engine: Engine, origin: tuple[int, int] = (0, 0)) -> bytes:
    column, row = engine.cursor
    left, top = origin
    again = b""
    if engine.pending_wrap:
        # Only printing at the right margin leaves a cursor about to wrap.
        cell = _cell_at(engine.cells(engine.visible[row]), column)
        column = cell.column
        again = _paint([cell], cell.column)
    return b"\x1b[%d;%dH" % (max(row - top, 0) + 1, max(column - left, 0) + 1) + again


def _modes(engine: Engine) -> bytes:
    out = []
    if style := engine.cursor_style():
        out.append(b"\x1b[%d q" % style)
    out += (b"\x1b[?%dh" % mode for mode in _MODES_OFF_AT_RESET if engine.mode(mode))
    out += (b"\x1b[?%dl" % mode for mode in _MODES_ON_AT_RESET if not engine.mode(mode))
    out += (b"\x1b[%dh" % mode for mode in (_INSERT, _NEW_LINE) if engine.mode(mode, ansi=True))
    if engine.mode(_KEYPAD):
        out.append(b"\x1b=")
    return b"".join(out)
