"""Find an agent's input box on its screen."""

import re
from dataclasses import dataclass
from functools import cache

from covey.agents.catalog.definition import InputBox
from covey.terminal.screen.screen import Screen
from covey.terminal.screen.styles import has_solid_text, text_without

# The most rows that an edge can take, and that count as the header.
NEAR_ROWS = 8
# How far above a parked cursor the last row of a box is looked for.
_UNFOCUSED_ROWS = 16
# Some boxes put a zero-width space after their cursor.
_BLANK = " \xa0\u200b\ufeff"


@dataclass(frozen=True)
class Box:
    """An agent's input box, as its screen shows it."""

    empty: bool
    header: str
    footer: str
    hint: str | None
    frame: str
    """The prompt sign and any hint, then the rows from its lower edge on. Nothing typed or answered is there."""
    text: str
    """The visible rows of a draft."""
    has_cursor: bool


@cache
def _edge(pattern: re.Pattern[str], then: str = "") -> re.Pattern[str]:
    """Return an edge's pattern, in which `^` and `$` match at each row. Its flags have to stay in front."""
    flags = re.match(r"(\(\?[a-z]+\))*", pattern.pattern)
    return re.compile(f"(?:{pattern.pattern[flags.end() if flags else 0 :]}){then}", pattern.flags | re.MULTILINE)


def find_box(screen: Screen, rows: list[str], shape: InputBox) -> Box | None:
    """Return the input box that holds the cursor, or else the one that it left when the terminal lost the focus."""
    column, row = screen.cursor
    box = None
    if screen.cursor_visible or not shape.cursor_shown:
        box = _box_at(screen, rows, shape, row, column)
    if box is None and shape.unfocused and _cursor_is_parked(screen, rows):
        return _box_without_cursor(screen, rows, shape, shape.unfocused)
    return box


def _cursor_is_parked(screen: Screen, rows: list[str]) -> bool:
    """Return whether the cursor is hidden and rests where drawing ended, so that no text field has it."""
    column, row = screen.cursor
    return not screen.cursor_visible and column >= len(rows[row]) and not any(rows[row + 1 :])


def _box_without_cursor(screen: Screen, rows: list[str], shape: InputBox, footer: re.Pattern[str]) -> Box | None:
    """Return the lowest box on the screen, if only a footer lies under it."""
    parked = screen.cursor[1]
    for row in range(parked, max(parked - _UNFOCUSED_ROWS, -1), -1):
        box = _box_at(screen, rows, shape, row, None) if rows[row] else None
        if box:
            # An earlier prompt can look just like a draft, and it ends the screen while the rest is being redrawn.
            complete = box.empty or box.footer.strip()
            return box if complete and footer.search(box.footer) else None
    return None


def _box_at(screen: Screen, rows: list[str], shape: InputBox, row: int, column: int | None) -> Box | None:
    """Return the box that this row is in: from the prompt sign, through indented rows, to the edge below.

    `column` is the cursor's, if the cursor is in that row.
    """
    left = 0
    width = screen.size[0]
    if shape.span:
        span = next(filter(None, map(shape.span.search, rows[row:])), None)
        if span is None:
            return None
        left = span.start()
        width = len(span[0])
        rows = [text[left : left + width].rstrip() for text in rows]
    if column is not None and not shape.column <= column - left <= width:
        return None
    top = _top(rows, row, shape, width)
    bottom = _bottom(rows, row, shape, width)
    if top is None or bottom is None:
        return None
    edge, after = bottom
    footer = "\n".join(rows[after:])
    if shape.overlay and shape.overlay.search(footer):
        return None
    lines = [text[shape.column :].rstrip(_BLANK + shape.side) for text in rows[top:edge]]
    # A draft of spaces shows only by moving the cursor, or by taking the place of the hint.
    may_be_empty = bool(lines[0]) if column is None else (column - left, row) == (shape.column, top)
    # A draft is one even with the cursor moved back to its start.
    empty = (
        may_be_empty
        and (shape.empty_row is None or shape.empty_row.search(rows[top]) is not None)
        and _holds_nothing(screen, lines, range(top, edge), shape, left)
    )
    return Box(
        empty=empty,
        header=_above(rows, top),
        footer=footer,
        hint=rows[top][shape.column :] if empty else None,
        frame="\n".join([rows[top] if empty else rows[top][: shape.column], *rows[edge:]]),
        text="" if empty else "\n".join(lines),
        has_cursor=column is not None,
    )


def _above(rows: list[str], row: int) -> str:
    return "\n".join(rows[max(row - NEAR_ROWS, 0) : row])


def _fills(row: str, shape: InputBox, width: int) -> bool:
    return not shape.full_width or len(row) >= width


def _top(rows: list[str], cursor: int, shape: InputBox, width: int) -> int | None:
    for row in range(cursor, -1, -1):
        if shape.first_row.search(rows[row]):
            if shape.above is None:
                return row
            if row and _edge(shape.above, r".*\Z").search(_above(rows, row)) and _fills(rows[row - 1], shape, width):
                return row
        if row == 0 or rows[row][: shape.column].strip(_BLANK + shape.side):
            return row if shape.scrolled and shape.scrolled.search(rows[row]) else None
    return None


def _bottom(rows: list[str], cursor: int, shape: InputBox, width: int) -> tuple[int, int] | None:
    """Return the first row of the lower edge, and the first after it."""
    if shape.below is None:
        end = max((row for row in range(cursor, len(rows)) if rows[row]), default=cursor) + 1
        return end, end
    for row in range(cursor + 1, len(rows)):
        edge = _edge(shape.below).match("\n".join(rows[row : row + NEAR_ROWS]))
        if edge and _fills(rows[row], shape, width):
            return row, row + edge[0].count("\n") + 1
    return None


def _holds_nothing(screen: Screen, lines: list[str], inside: range, shape: InputBox, left: int) -> bool:
    if len(lines) == shape.height and lines[0] and not any(lines[1:]):
        lines = lines[:1]
    # A hint may wrap, but no row of one is blank.
    if not all(lines):
        return len(lines) == 1
    if shape.hint and shape.hint.match(lines[0] + "".join(f" {line.strip()}" for line in lines[1:])):
        return True
    start = left + shape.column
    if style := shape.hint_style:
        # The cursor has its own style. One character under it may as well have been typed.
        typed = "".join(text_without(style, screen, row, start + 1 if row == inside[0] else start) for row in inside)
        return len(lines[0]) > 1 and not typed.strip(_BLANK + shape.side)
    return not any(has_solid_text(screen, row, start) for row in inside)
