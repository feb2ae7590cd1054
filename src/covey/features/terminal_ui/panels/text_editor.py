"""A field of text that is being typed, with the usual keys of a shell's line."""

import re
from functools import lru_cache

import wcwidth

from covey.base.errors import LimitError
from covey.features.terminal_ui.drawing.text import width_of

MAX_LENGTH = 100_000
NEW_LINE_KEYS = ("Shift+Enter", "Alt+Enter", "Ctrl+J")
_WORD_AHEAD = re.compile(r"\W*\w*")
_SAME_KEYS = {
    "Ctrl+B": "Left",
    "Ctrl+F": "Right",
    "Ctrl+A": "Home",
    "Ctrl+E": "End",
    "Alt+B": "Ctrl+Left",
    "Alt+Left": "Ctrl+Left",
    "Alt+F": "Ctrl+Right",
    "Alt+Right": "Ctrl+Right",
}
# Each of these deletes as far as the other key would move.
_DELETING = {
    "Backspace": "Left",
    "Shift+Backspace": "Left",
    "Ctrl+H": "Left",
    "Delete": "Right",
    "Ctrl+D": "Right",
    "Ctrl+W": "Ctrl+Left",
    "Alt+Backspace": "Ctrl+Left",
    "Ctrl+Backspace": "Ctrl+Left",
    "Alt+D": "Ctrl+Right",
    "Ctrl+U": "Home",
    "Ctrl+K": "End",
}


@lru_cache(maxsize=4096)
def _row_starts(paragraph: str, width: int) -> tuple[int, ...]:
    """Return where each row of a paragraph begins. A row breaks after its last space, if it has one."""
    starts = [0]
    used = 0
    position = 0
    for cluster in paragraph if paragraph.isascii() else wcwidth.iter_graphemes(paragraph):
        size = 1 if " " <= cluster <= "~" else width_of(cluster)
        if used + size > width and position > starts[-1]:
            starts.append(paragraph.rfind(" ", starts[-1], position) + 1 or position)
            used = width_of(paragraph[starts[-1] : position])
        used += size
        position += len(cluster)
    return tuple(starts)


class TextEditor:
    """Some text and a cursor in it."""

    def __init__(self, text: str = "", multiline: bool = False) -> None:
        self.text = text
        self.cursor = len(text)
        self.multiline = multiline
        self._width = 80

    def insert(self, text: str) -> None:
        text = re.sub(r"\r\n?", "\n", text)
        if not self.multiline:
            text = text.strip("\n").replace("\n", " ")
        if len(self.text) + len(text) > MAX_LENGTH:
            raise LimitError(f"Nothing was added, since a field holds at most {MAX_LENGTH:,} characters.")
        self.text = self.text[: self.cursor] + text + self.text[self.cursor :]
        self.cursor += len(text)

    def press(self, key: str) -> bool:
        """Take a key, and return whether it was one for the editor."""
        if len(key) == 1 or key == "Space":
            self.insert(" " if key == "Space" else key)
        elif key in NEW_LINE_KEYS and self.multiline:
            self.insert("\n")
        elif (target := self._target(_DELETING.get(key) or _SAME_KEYS.get(key, key))) is None:
            return False
        elif key in _DELETING:
            start, stop = sorted((self.cursor, target))
            self.text = self.text[:start] + self.text[stop:]
            self.cursor = start
        else:
            self.cursor = target
        return True

    def _target(self, key: str) -> int | None:
        text = self.text
        cursor = self.cursor
        match key:
            case "Left":
                return int(wcwidth.grapheme_boundary_before(text, cursor)) if cursor else 0
            case "Right":
                return cursor + len(next(iter(wcwidth.iter_graphemes(text[cursor : cursor + 64])), ""))
            case "Home":
                return text.rfind("\n", 0, cursor) + 1
            case "End":
                return (text + "\n").index("\n", cursor)
            case "Ctrl+Left":
                return cursor - _word_length(text[:cursor][::-1])
            case "Ctrl+Right":
                return cursor + _word_length(text[cursor:])
            case "Up" | "Down":
                return self._on_next_row(-1 if key == "Up" else 1)
        return None

    def _on_next_row(self, step: int) -> int | None:
        spans = self._spans()
        row = self._row_of_cursor(spans)
        if not 0 <= row + step < len(spans):
            return None
        start, stop = spans[row + step]
        return min(start + self.cursor - spans[row][0], stop - 1 if self.text[stop : stop + 1].strip("\n") else stop)

    def _spans(self) -> list[tuple[int, int]]:
        spans = []
        offset = 0
        for paragraph in self.text.split("\n"):
            starts = _row_starts(paragraph, self._width)
            stops = [*starts[1:], len(paragraph)]
            spans += [(offset + start, offset + stop) for start, stop in zip(starts, stops, strict=True)]
            offset += len(paragraph) + 1
        return spans

    def _row_of_cursor(self, spans: list[tuple[int, int]]) -> int:
        return sum(start <= self.cursor for start, _ in spans) - 1

    def lines(self, width: int, height: int) -> tuple[list[str], tuple[int, int]]:
        """Return at most so many rows around the cursor, and the cursor's column and row among them."""
        # The last column is left for the cursor.
        self._width = max(2, width - 1)
        spans = self._spans()
        row = self._row_of_cursor(spans)
        top = max(0, row - height + 1)
        column = width_of(self.text[spans[row][0] : self.cursor])
        return [self.text[start:stop] for start, stop in spans[top : top + height]], (column, row - top)


def _word_length(text: str) -> int:
    word = _WORD_AHEAD.match(text)
    return word.end() if word else 0
