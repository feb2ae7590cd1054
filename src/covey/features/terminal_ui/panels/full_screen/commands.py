"""A panel's commands, and the row of buttons that shows them."""

from collections.abc import Sequence
from dataclasses import dataclass

from covey.features.terminal_ui.drawing.canvas import Reaction
from covey.features.terminal_ui.drawing.geometry import Rect
from covey.features.terminal_ui.drawing.text import ACCENT, Part, line, width_of_parts
from covey.features.terminal_ui.panels.panel import Sheet

Button = tuple[Sequence[Part], Reaction]


@dataclass(frozen=True)
class Command:
    """Something that the person can do. One that has no key is only in the menu."""

    key: str
    label: str
    run: Reaction

    @property
    def button(self) -> Button:
        return [(f"[{self.key}]", ACCENT), f" {self.label}"], self.run


def add_buttons(sheet: Sheet, width: int, buttons: Sequence[Button], last: Sequence[Button] = ()) -> None:
    """Add a row with as many buttons as fit before the last ones, which are always shown."""
    room = width - sum(width_of_parts(label) + 2 for label, _ in last)
    shown = []
    for button in buttons:
        room -= width_of_parts(button[0]) + 2
        if room >= 0:
            shown.append(button)
    parts: list[Part] = []
    for label, reaction in [*shown, *last]:
        sheet.clicks.append((Rect(width_of_parts(parts) + 1, len(sheet.rows), width_of_parts(label), 1), reaction))
        parts += [" ", *label, " "]
    sheet.rows.append(line(parts, width))
