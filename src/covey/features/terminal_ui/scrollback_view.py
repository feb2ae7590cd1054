"""A pane's history to move through, search and copy from, with the keys of vi and of tmux's copy mode."""

import re
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate

from covey.features.terminal_ui.drawing.text import ACCENT, WARNING, line
from covey.features.terminal_ui.panels.text_editor import TextEditor
from covey.terminal.screen.picture import History
from covey.terminal.screen.rows import Glyph, Row, clipped, glyphs_of, row_of

HINTS = [("/", "searches"), ("n N", "next, previous"), ("v V", "select"), ("y", "copies"), ("Esc", "leaves")]
_SELECTED = "\x1b[0;7m"
_MATCH = "\x1b[0;30;43m"
_NOT_TEXT = re.compile(r"\x1b\[[\d;:]*m|[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_WORD = re.compile(r"[^\s\"'`<>()\[\]{},;│]+")
_SAME_KEYS = {
    "h": "Left",
    "j": "Down",
    "k": "Up",
    "l": "Right",
    "0": "Home",
    "^": "Home",
    "$": "End",
    "Ctrl+F": "PgDn",
    "Ctrl+B": "PgUp",
    "Shift+PgUp": "PgUp",
    "Shift+PgDn": "PgDn",
    "Alt+PgUp": "PgUp",
    "Alt+PgDn": "PgDn",
    "Space": "v",
    "Enter": "y",
    "Ctrl+C": "q",
    "Ctrl+R": "/",
    "Ctrl+S": "?",
}


class ScrollbackView:
    """A copy of a history, so that output cannot move it. Positions are indexes into its text without styles."""

    def __init__(self, history: History, copy: Callable[[str], None], leave: Callable[[], None]) -> None:
        self._rows = [row.replace("\n", "") for row in history.rows] or [""]
        wrapped = set(history.wrapped) - {len(self._rows) - 1}
        plain = _NOT_TEXT.sub("", "\n".join(self._rows)).split("\n")
        # A line that wraps is one line, for a search and in a copy.
        pieces = [text if index in wrapped and text else f"{text}\n" for index, text in enumerate(plain)]
        self._text = "".join(pieces)
        self._starts = list(accumulate(map(len, pieces), initial=0))
        self._copy = copy
        self._leave = leave
        self._height = 0
        self._top = len(self._rows)
        self._cursor = len(self._text.rstrip())
        self._column = 0
        self._anchor: int | None = None
        self._selects_lines = False
        self._pattern: re.Pattern[str] | None = None
        self._searches_back = True
        self._query: TextEditor | None = None
        self._search_began = 0
        self._found = True

    # Where things are

    def _row_at(self, position: int) -> int:
        return bisect_right(self._starts, position) - 1

    def _position(self, row: int, index: int) -> int:
        row = max(0, min(row, len(self._rows) - 1))
        return min(self._starts[row] + max(0, index), self._starts[row + 1] - 1)

    def position_at(self, column: int, shown_row: int) -> int:
        row = max(0, min(self._top + shown_row, len(self._rows) - 1))
        before = row_of(glyphs_of(self._rows[row]), column)
        return self._position(row, sum(len(glyph.text) for glyph in glyphs_of(before.text)))

    def fit(self, height: int) -> None:
        self._height = height
        self._top = max(0, min(self._top, len(self._rows) - height))

    @property
    def rows_below(self) -> int:
        return max(0, len(self._rows) - self._top - self._height)

    @property
    def is_selecting(self) -> bool:
        return self._anchor is not None

    @property
    def note(self) -> str:
        where = f"{self.rows_below:,} of {max(0, len(self._rows) - self._height):,} rows back"
        return where if self._found else f"not found · {where}"

    def _selection(self) -> range:
        if self._anchor is None:
            return range(0)
        start, last = sorted((self._anchor, self._cursor))
        if self._selects_lines:
            return range(self._text.rfind("\n", 0, start) + 1, self._text.index("\n", last))
        return range(start, self._glyph_end(last))

    def _glyph_end(self, position: int) -> int:
        row = self._row_at(position)
        ends = accumulate((len(glyph.text) for glyph in glyphs_of(self._rows[row])), initial=self._starts[row])
        return next((end for end in ends if end > position), position)

    # Drawing

    def draw(self, width: int, height: int) -> tuple[list[Row], tuple[int, int]]:
        """Return the rows in view, and the cursor's column and row."""
        self.fit(height)
        shown = range(self._top, min(self._top + height, len(self._rows)))
        first = self._starts[shown.start]
        stop = self._starts[shown.stop]
        marks: dict[int, str] = {}
        if self._pattern:
            for match in self._pattern.finditer(self._text, first, stop):
                marks |= dict.fromkeys(range(*match.span()), _MATCH)
        selection = self._selection()
        marks |= dict.fromkeys(range(max(first, selection.start), min(stop, selection.stop)), _SELECTED)
        rows = [self._draw_row(row, width, marks) for row in shown]
        row = self._row_at(self._cursor)
        cursor = clipped(self._text[self._starts[row] : self._cursor], width - 1).width, row - self._top
        if self._query:
            label = " Search up: " if self._searches_back else " Search down: "
            (query,), (column, _) = self._query.lines(width - len(label), 1)
            # The field gives way to a match in the last row.
            at = 0 if cursor[1] == len(rows) - 1 and self._query.text else len(rows) - 1
            rows[at] = line([(label, ACCENT if self._found else WARNING), query], width)
            cursor = len(label) + column, at
        return rows, (cursor[0], max(0, min(cursor[1], len(rows) - 1)))

    def _draw_row(self, row: int, width: int, marks: dict[int, str]) -> Row:
        if marks.keys().isdisjoint(range(self._starts[row], self._starts[row + 1])):
            return clipped(self._rows[row], width)
        glyphs: list[Glyph] = []
        position = self._starts[row]
        for glyph in glyphs_of(self._rows[row]):
            glyphs.append(glyph._replace(style=marks.get(position, glyph.style)))
            position += len(glyph.text)
        return row_of(glyphs, width)

    # Moving

    def move_to(self, position: int) -> None:
        self._cursor = max(0, min(position, len(self._text) - 1))
        row = self._row_at(self._cursor)
        self._column = self._cursor - self._starts[row]
        self._top = max(min(self._top, row), row - self._height + 1)

    def _move_rows(self, rows: int) -> None:
        column = self._column
        self.move_to(self._position(self._row_at(self._cursor) + rows, column))
        self._column = column

    def scroll(self, rows: int) -> None:
        self._top += rows
        self.fit(self._height)
        row = self._row_at(self._cursor)
        self._move_rows(max(self._top, min(row, self._top + self._height - 1)) - row)

    def _target(self, key: str) -> int | None:
        text = self._text
        cursor = self._cursor
        row = self._row_at(cursor)
        match key:
            case "Left":
                return cursor - 1
            case "Right":
                return max(cursor + 1, self._glyph_end(cursor))
            case "Home" | "End":
                return self._starts[row] if key == "Home" else max(self._starts[row], self._starts[row + 1] - 2)
            case "g" | "G":
                return 0 if key == "g" else len(text) - 1
            case "w":
                return next((word.start() for word in _WORD.finditer(text, cursor) if word.start() > cursor), cursor)
            case "e":
                return word.end() - 1 if (word := _WORD.search(text, cursor + 1)) else cursor
            case "b":
                return max((word.start() for word in _WORD.finditer(text, max(0, cursor - 10_000), cursor)), default=0)
        return None

    # Selecting

    def select_from(self, position: int) -> None:
        self._anchor = position
        self._selects_lines = False

    def select_word(self, position: int) -> None:
        words = _WORD.finditer(self._text, self._text.rfind("\n", 0, position) + 1, self._text.index("\n", position))
        if word := next((word for word in words if word.start() <= position < word.end()), None):
            self.select_from(word.start())
            self.move_to(word.end() - 1)

    def copy_selection(self) -> None:
        """Copy what is selected, or else the cursor's line."""
        if self._anchor is None:
            self._anchor = self._cursor
            self._selects_lines = True
        selection = self._selection()
        self._anchor = None
        lines = self._text[selection.start : selection.stop].split("\n")
        if text := "\n".join(one.rstrip(" ") for one in lines):
            self._copy(text)

    # Searching

    def begin_search(self, back: bool = True) -> None:
        self._query = TextEditor()
        self._searches_back = back
        self._search_began = self._cursor

    def _search(self, start: int, back: bool) -> None:
        """Go to the next match in one direction, and on from the other end if there is none."""
        if self._pattern is None:
            return
        starts = [match.start() for match in self._pattern.finditer(self._text)]
        self._found = bool(starts)
        if starts:
            self.move_to(
                starts[(bisect_right(starts, start - 1) - 1 if back else bisect_right(starts, start)) % len(starts)]
            )

    def _search_as_typed(self, query: str) -> None:
        # A capital makes the search mind the case.
        self._pattern = re.compile(re.escape(query), re.IGNORECASE if query == query.lower() else 0) if query else None
        self._found = True
        self.move_to(self._search_began)
        self._search(self._search_began, self._searches_back)

    def paste(self, text: str) -> None:
        if self._query:
            self._query.insert(text[:200])
            self._search_as_typed(self._query.text)

    def press(self, key: str) -> None:
        if self._query is None:
            self._command(_SAME_KEYS.get(key, key))
        elif key == "Enter":
            self._query = None
        elif key in ("Esc", "Ctrl+C"):
            self._query = None
            self._search_as_typed("")
        elif self._query.press(key):
            self._search_as_typed(self._query.text)

    def _command(self, key: str) -> None:
        pages = {"PgUp": -1.0, "PgDn": 1.0, "Ctrl+U": -0.5, "Ctrl+D": 0.5}
        if (target := self._target(key)) is not None:
            self.move_to(target)
        elif key in ("Up", "Down"):
            self._move_rows(-1 if key == "Up" else 1)
        elif key in pages:
            self.scroll(round(pages[key] * self._height))
        elif key in ("/", "?"):
            self.begin_search(back=key == "/")
        elif key in ("n", "N"):
            self._search(self._cursor, back=self._searches_back == (key == "n"))
        elif key in ("v", "V"):
            self._anchor = None if self.is_selecting and self._selects_lines == (key == "V") else self._cursor
            self._selects_lines = key == "V"
        elif key == "y":
            self.copy_selection()
            self._leave()
        elif key == "Esc" and self.is_selecting:
            self._anchor = None
        elif key in ("Esc", "q"):
            self._leave()
