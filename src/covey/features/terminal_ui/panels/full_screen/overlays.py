"""The questions, forms and menus that lie over a full-screen panel.

A single letter opens them, so typing that was meant for a pane does too. They take in all such typing, and only a
chord or a click makes a question or a form act.
"""

import time
from collections.abc import Awaitable, Callable

from covey.base.text import counted
from covey.features.terminal_ui.drawing.canvas import Reaction
from covey.features.terminal_ui.drawing.text import ACCENT, BOLD, DIM, WARNING, Part, line, paragraphs, spread
from covey.features.terminal_ui.panels.cards import ARMING_SECONDS
from covey.features.terminal_ui.panels.form import Form
from covey.features.terminal_ui.panels.full_screen.commands import Command, add_buttons
from covey.features.terminal_ui.panels.panel import CANCEL_KEYS, YES_KEY, Panel, Sheet, Work
from covey.features.terminal_ui.panels.picker import Picker
from covey.features.terminal_ui.ui import Ui
from covey.terminal.screen.rows import BLANK

_STEPS = {"Up": -1, "Down": 1, "PgUp": -10, "PgDn": 10}


def _laid_over(panel: Panel, sheet: Sheet, width: int, height: int) -> Sheet:
    """Return the sheet of the panel beneath, with that of an overlay in place of its last rows."""
    panels = panel.ui.panels
    behind = panels[panels.index(panel) - 1].draw(width, height) if panels[0] is not panel else Sheet("", [], [])
    top = max(1, height - len(sheet.rows))
    rule = ("━", ACCENT)
    note: list[Part] = [" ", (sheet.note, DIM), " ", rule] if sheet.note else []
    title = spread([rule, " ", (sheet.title, BOLD), " "], note, width, fill=rule)
    return Sheet(
        behind.title,
        [*[*behind.rows, *[BLANK] * height][: top - 1], title, *sheet.rows],
        sheet.hints,
        behind.note,
        sheet.cursor and (sheet.cursor[0], sheet.cursor[1] + top),
        [(area._replace(y=area.y + top), reaction) for area, reaction in sheet.clicks],
    )


class _Guarded(Panel):
    """An overlay with a button that says yes, which notes when the terminal has drawn it."""

    fills = True
    _seen: float | None = None

    def show(self) -> None:
        self.ui.open(self)
        self.ui.when_seen(self._note_seen)

    def _note_seen(self) -> None:
        self._seen = time.monotonic()

    def _add_buttons(self, sheet: Sheet, width: int, verb: str) -> None:
        yes = Command(YES_KEY, verb, self._click_yes)
        add_buttons(sheet, width, [], [yes.button, Command("Esc", "Not now", self.close).button])

    def _click_yes(self) -> Work:
        # The second half of a double click was aimed at the button that opened this.
        is_meant = self._seen is not None and time.monotonic() - self._seen >= ARMING_SECONDS
        return self.press(YES_KEY) if is_meant else None


class Question(_Guarded):
    """A question before something that lands, deletes or spends."""

    must_be_seen = False

    def __init__(self, ui: Ui, question: str, text: str, verb: str, confirmed: Reaction) -> None:
        super().__init__(ui)
        self._question = question
        self._text = text
        self._verb = verb
        self._confirmed = confirmed
        self._has_strays = False
        self._top = 0

    def draw(self, width: int, height: int) -> Sheet:
        text = paragraphs(self._text, width)
        room = max(1, height - 6)
        self._top = max(0, min(self._top, len(text) - room))
        rows = text[self._top : self._top + room]
        if below := len(text) - self._top - len(rows):
            rows.append(line([(f" ↓ {counted(below, 'more row')}", WARNING)], width))
        if self._has_strays:
            rows += paragraphs(f"Your keys are on this question. Only {YES_KEY} says yes.", width, WARNING)
        sheet = Sheet(self._question, rows[: height - 2], [(YES_KEY, "says yes"), ("Esc", "says no")])
        self._add_buttons(sheet, width, self._verb)
        return _laid_over(self, sheet, width, height)

    def press(self, key: str) -> Work:
        if key in CANCEL_KEYS:
            self.close()
        elif key in _STEPS:
            self._top += _STEPS[key]
        elif key != YES_KEY:
            self._has_strays = True
        elif self._seen is not None or not self.must_be_seen:
            self.close()
            self.ui.clear_message()
            return self._confirmed()
        return None


class Consent(Question):
    """A question that names what is at stake, so that no yes counts before the terminal has drawn it."""

    must_be_seen = True


class GuardedForm(Form, _Guarded):
    """A form in which Enter only goes on to the next line or field."""

    def draw(self, width: int, height: int) -> Sheet:
        sheet = super().draw(width, height - 2)
        sheet.hints = [(YES_KEY, "sends"), *(hint for hint in sheet.hints if hint[0] not in ("Enter", "Ctrl+J"))]
        self._add_buttons(sheet, width, self._verb)
        return _laid_over(self, sheet, width, height)

    def press(self, key: str) -> Work:
        if key == "Enter":
            return super().press("Ctrl+J" if self.current.multiline else "Tab")
        if key == YES_KEY:
            self.ui.clear_message()
            return None if self._seen is None else super().press("Enter")
        return super().press(key)


class Menu(Picker):
    """A picker that leaves the panel beneath in view."""

    fills = True

    def draw(self, width: int, height: int) -> Sheet:
        sheet = super().draw(width, height - 2)
        add_buttons(sheet, width, [Command("Esc", "Close", self.close).button])
        return _laid_over(self, sheet, width, height)


def asking(ui: Ui, key: str, label: str, question: str, text: str, work: Callable[[], Awaitable[object]]) -> Command:
    """Return a command that asks before it does its work."""
    return Command(key, label, lambda: Question(ui, question, text, label, work).show())
