"""Find an agent's input box on its screen."""

import re
from dataclasses import dataclass
from functools import cache

from covey.agents.definition import InputBox
from covey.terminal.screen import Screen
from covey.terminal.styles import solid, text_without

# The most rows that an edge can take, and that count as the header.
NEAR_ROWS = 8
# Some boxes put a zero-width space after their cursor.
_BLANK = " \xa0\u200b\ufeff"


@dataclass(frozen=True)
class Box:
    empty: bool
    header: str
    footer: str
    hint: str | None
    frame: str
    """Its prompt sign and any hint, then the rows from its lower edge on. Nothing typed or answered is there."""


@cache
def _edge(pattern: re.Pattern[str], then: str = "") -> re.Pattern[str]:
    """`^` and `$` match at each row. Flags have to stay in front."""
    flags = re.match(r"(\(\?[a-z]+\))*", pattern.pattern)
    return re.compile(f"(?:{pattern.pattern[flags.end() if flags else 0 :]}){then}", pattern.flags | re.MULTILINE)


def find_box(screen: Screen, rows: list[str], shape: InputBox) -> Box | None:
    """The box holds the cursor: from a row with the prompt sign, through indented rows, to the edge below."""
    (column, row), (left, width) = screen.cursor, (0, screen.size[0])
    if shape.span:
        if (span := next(filter(None, map(shape.span.search, rows[row:])), None)) is None:
            return None
        left, width = span.start(), len(span[0])
        rows = [text[left : left + width].rstrip() for text in rows]
    if not shape.column <= column - left <= width or (shape.cursor_shown and not screen.cursor_visible):
        return None
    top, bottom = _top(rows, row, shape, width), _bottom(rows, row, shape, width)
    if top is None or bottom is None:
        return None
    edge, after = bottom
    footer = "\n".join(rows[after:])
    if shape.overlay and shape.overlay.search(footer):
        return None
    # A draft is one even with the cursor moved back to its start.
    empty = (
        (column - left, row) == (shape.column, top)
        and (shape.empty_row is None or shape.empty_row.search(rows[top]) is not None)
        and _holds_nothing(screen, rows, range(top, edge), shape, left)
    )
    sign, text = rows[top][: shape.column], rows[top][shape.column :]
    frame = "\n".join([rows[top] if empty else sign, *rows[edge:]])
    return Box(empty, _above(rows, top), footer, text if empty else None, frame)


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
    """The first row of the lower edge, and the first after it."""
    if shape.below is None:
        end = max((row for row in range(cursor, len(rows)) if rows[row]), default=cursor) + 1
        return end, end
    for row in range(cursor + 1, len(rows)):
        edge = _edge(shape.below).match("\n".join(rows[row : row + NEAR_ROWS]))
        if edge and _fills(rows[row], shape, width):
            return row, row + edge[0].count("\n") + 1
    return None


def _holds_nothing(screen: Screen, rows: list[str], inside: range, shape: InputBox, left: int) -> bool:
    lines = [rows[row][shape.column :].rstrip(_BLANK + shape.side) for row in inside]
    if len(lines) == shape.height and lines[0] and not any(lines[1:]):
        del lines[1:]
    # A hint may wrap, but no row of one is blank.
    if not all(lines):
        return len(lines) == 1
    if shape.hint and shape.hint.match(lines[0] + "".join(f" {line.strip()}" for line in lines[1:])):
        return True
    start = left + shape.column
    if style := shape.hint_style:
        # The cursor has its own style. One character under it may as well have been typed.
        typed = "".join(text_without(style, screen, row, start + (row == inside[0])) for row in inside)
        return len(lines[0]) > 1 and not typed.strip(_BLANK + shape.side)
    return not any(solid(screen, row, start) for row in inside)
