"""A list that typing filters, and from which Enter runs one row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from covey.features.terminal_ui.drawing.canvas import Reaction
from covey.features.terminal_ui.drawing.geometry import Rect
from covey.features.terminal_ui.drawing.text import ACCENT, DIM, INVERSE, PLAIN, Part, line, spread
from covey.features.terminal_ui.panels.panel import CANCEL_KEYS, Panel, Sheet, Work, moved, scrolled_to
from covey.features.terminal_ui.panels.text_editor import TextEditor
from covey.features.terminal_ui.ui import Ui
from covey.terminal.screen.rows import BLANK

MOST_ROWS = 14


@dataclass(frozen=True)
class Choice:
    """One row of a picker."""

    label: str
    run: Reaction
    detail: str = ""
    note: str = ""
    """What stands at the right, such as a key."""
    mark: Part = " "


def _rank(choice: Choice, words: list[str]) -> int | None:
    """Return how well a row matches, where less is better, or None if it does not."""
    label = choice.label.lower()
    if all(any(part.startswith(word) for part in label.split()) for word in words):
        return 0
    if all(word in label for word in words):
        return 1
    return 2 if all(word in f"{label} {choice.detail} {choice.note}".lower() for word in words) else None


class Picker(Panel):
    """A picker. Its rows are read once, so that none moves under the person's hands."""

    def __init__(self, ui: Ui, title: str, choices: Sequence[Choice], if_empty: str = "There is nothing yet.") -> None:
        super().__init__(ui)
        self._title = title
        self._choices = choices
        self._if_empty = if_empty
        self._matches = list(choices)
        self._query = TextEditor()
        self._selected = 0
        self._top = 0

    def draw(self, width: int, height: int) -> Sheet:
        room = max(1, min(MOST_ROWS, height - 1, len(self._choices)))
        self._top = scrolled_to(self._top, self._selected, room, len(self._matches))
        (query,), (column, _) = self._query.lines(width - 3, 1)
        hints = [("Enter", "chooses"), ("↑↓", "move"), ("Esc", "closes")]
        sheet = Sheet(self._title, [line([(" > ", ACCENT), query or ("Type to filter", DIM)], width)], hints)
        sheet.cursor = 3 + column, 0
        sheet.note = f"{len(self._matches)} of {len(self._choices)}"
        for index, choice in enumerate(self._matches[self._top : self._top + room], self._top):
            is_selected = index == self._selected
            faint = PLAIN if is_selected else DIM
            mark = choice.mark[0] if is_selected else choice.mark
            left: list[Part] = [" ", mark, " ", choice.label, "  ", (choice.detail, faint)]
            sheet.clicks.append((Rect(0, len(sheet.rows), width, 1), partial(self._choose, choice)))
            sheet.rows.append(spread(left, [(f" {choice.note} ", faint)], width, INVERSE if is_selected else PLAIN))
        if not self._matches:
            sheet.rows.append(line([("   " + ("Nothing matches." if self._choices else self._if_empty), DIM)], width))
        sheet.rows += [BLANK] * (room + 1 - len(sheet.rows))
        return sheet

    def press(self, key: str) -> Work:
        if key in CANCEL_KEYS:
            self.close()
        elif key == "Enter":
            return self._choose(self._matches[self._selected]) if self._matches else None
        elif (position := moved(self._selected, key, len(self._matches), MOST_ROWS)) is not None:
            self._selected = position
        else:
            self._edit(partial(self._query.press, key))
        return None

    def paste(self, text: str) -> None:
        self._edit(partial(self._query.insert, text))

    def _edit(self, change: Callable[[], object]) -> None:
        before = self._query.text
        change()
        if self._query.text != before:
            words = self._query.text.lower().split()
            ranked = [(rank, one) for one in self._choices if (rank := _rank(one, words)) is not None]
            self._matches = [one for _, one in sorted(ranked, key=lambda pair: pair[0])]
            self._selected = 0

    def _choose(self, choice: Choice) -> Work:
        self.close()
        return choice.run()
