"""Decide cards and answer questions. A key that was meant for a pane never does either.

The panel opens only when the person asks. A card then takes no input until the terminal has drawn it, and the keyboard
has been still for a moment. Nothing is selected at first, no letter chooses, and only a chord or a click decides.
"""

import time
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

from covey.access.approvals.views import ApprovalView, ChoiceView
from covey.api.topics import AnyTopic
from covey.base.signals import Throttle
from covey.features.approvals.topics import APPROVALS
from covey.features.terminal_ui.drawing.geometry import Rect
from covey.features.terminal_ui.drawing.text import DIM, WARNING, line, paragraphs
from covey.features.terminal_ui.panels.card_controls import CardControls, Control
from covey.features.terminal_ui.panels.card_text import card_rows, card_title
from covey.features.terminal_ui.panels.panel import CANCEL_KEYS, YES_KEY, Panel, Sheet, Work, scrolled_to
from covey.features.terminal_ui.ui import Ui
from covey.terminal.screen.rows import BLANK, Row

# Input this soon was aimed at whatever was there before. The page waits as long.
ARMING_SECONDS = 0.4
_STEPS = {"Tab": 1, "Down": 1, "Shift+Tab": -1, "Up": -1}
_STRAY = f"Your keys are on this card, and not in a pane. Tab chooses, {YES_KEY} decides, and Esc leaves."


def open_cards(ui: Ui, first: int | None = None) -> None:
    """Show a card: the given one, or that of the current pane, or the oldest."""
    cards = ui.topics[APPROVALS]
    of_this_pane = (card for card in cards if ui.place.pane in (card.pane, card.caller_pane) and ui.place.pane)
    card = next((card for card in cards if card.id == first), None) or next(of_this_pane, cards[0] if cards else None)
    ui.close_all()
    if card:
        ui.open(CardPanel(ui, card))
    else:
        ui.tell("No card waits for you.")


@dataclass
class _Text:
    """A card's text as it was last laid out."""

    width: int
    rows: list[Row]


class CardPanel(Panel):
    """One card at a time."""

    action = "cards"
    is_steady = True

    def __init__(self, ui: Ui, card: ApprovalView) -> None:
        super().__init__(ui)
        self._arming = Throttle(self._arm)
        self._decided: set[int] = set()
        self._show(card)

    def _show(self, card: ApprovalView) -> None:
        self._card = card
        self._controls = CardControls(card, self.ui.memory)
        self._text = _Text(0, [])
        self._top = 0
        self._first_control = 0
        self._page = 1
        self._warning = ""
        self._is_seen = False
        self._disarm()
        self.ui.when_seen(partial(self._note_seen, self._controls))

    def _note_seen(self, controls: CardControls) -> None:
        if controls is self._controls:
            self._is_seen = True
            self._disarm()

    def _disarm(self) -> None:
        self._is_armed = False
        self._arming.cancel()
        if self._is_seen:
            self._arming.ask(ARMING_SECONDS)

    def _arm(self) -> None:
        self._is_armed = True
        self.ui.changed.emit()

    def _waiting(self) -> list[ApprovalView]:
        return [card for card in self.ui.topics[APPROVALS] if card.id not in self._decided]

    def topics_changed(self, topics: Collection[AnyTopic]) -> None:
        if APPROVALS in topics:
            self.ui.changed.emit()

    def _follow_card(self) -> bool:
        """Return whether the card still waits. One that has changed is shown afresh."""
        now = next((card for card in self._waiting() if card.id == self._card.id), None)
        if now and now.model_copy(update={"expires": self._card.expires}) != self._card:
            self._show(now)
        return now is not None

    def draw(self, width: int, height: int) -> Sheet:
        waiting = [card.id for card in self._waiting()]
        if not self._follow_card():
            return self._draw_gone(width, bool(waiting))
        card = self._card
        if self._text.width != width:
            self._text = _Text(width, card_rows(card, self.ui.topics, width))
        warning = paragraphs(self._warning, width, WARNING) if self._warning else []
        drawn = self._controls.draw(width, self._is_armed)
        # The text keeps at least a third of the room, and the controls scroll in the rest.
        room = max(1, height - len(warning) - 1 - min(len(self._text.rows), max(2, height // 3)))
        self._first_control = scrolled_to(self._first_control, drawn.focus_row, room, len(drawn.rows))
        controls = drawn.rows[self._first_control : self._first_control + room]
        self._page = max(1, height - len(warning) - len(controls) - 1)
        self._top = max(0, min(self._top, len(self._text.rows) - self._page))
        text = self._text.rows[self._top : self._top + self._page]
        below = len(self._text.rows) - self._top - len(text)
        gap = line([(f" ↓ {below:,} more rows; PgDn shows them", WARNING)], width) if below else BLANK
        offset = len(text) + 1 - self._first_control
        notes = [f"{waiting.index(card.id) + 1} of {len(waiting)}"] if len(waiting) > 1 else []
        if card.expires:
            notes.append(time.strftime("until %H:%M", time.localtime(card.expires)))
        return Sheet(
            card_title(card),
            [*text, gap, *controls, *warning],
            self._hints(len(waiting) > 1),
            " · ".join(notes),
            drawn.cursor and (drawn.cursor[0], drawn.cursor[1] + offset),
            [
                (Rect(0, row + offset, width, 1), partial(self._click, control))
                for row, control in drawn.controls.items()
                if 0 <= row - self._first_control < room
            ],
        )

    def _hints(self, has_others: bool) -> list[tuple[str, str]]:
        hints = [("Tab", "chooses"), (YES_KEY, "decides"), ("Space" if self._controls.has_ticks else "", "ticks")]
        return [*hints, ("←→" if has_others and not self._controls.editor else "", "other cards"), ("Esc", "leaves it")]

    def _draw_gone(self, width: int, has_others: bool) -> Sheet:
        rows = [*paragraphs("This no longer waits for you.", width), *paragraphs(self._card.sentence, width, DIM)]
        return Sheet(card_title(self._card), rows, [("→" if has_others else "", "next card"), ("Esc", "closes")])

    def press(self, key: str) -> Work:
        if key in CANCEL_KEYS:
            self.close()
            return None
        controls = self._controls
        still_waits = self._follow_card()
        if key in ("Left", "Right") and not (still_waits and controls.editor):
            self._turn(-1 if key == "Left" else 1)
            return None
        if key in ("PgUp", "PgDn"):
            self.scroll(-self._page if key == "PgUp" else self._page)
            return None
        if not still_waits:
            return None
        if not self._is_armed:
            self._disarm()
            return None
        self._warning = ""
        if controls.edit(key):
            return None
        if key in _STEPS:
            controls.step(_STEPS[key])
            return None
        if controls.focused and (key == YES_KEY or (key == "Space" and controls.focused.option and controls.has_ticks)):
            return self._press(controls.focused)
        self._refuse(is_typing=key not in ("Enter", "Space"))
        return None

    def _refuse(self, is_typing: bool) -> None:
        self._warning = _STRAY
        if is_typing:
            self._controls.focused = None
            self._disarm()

    def paste(self, text: str) -> None:
        if not (self._is_armed and self._controls.paste(text)):
            self._refuse(is_typing=True)

    def scroll(self, rows: int) -> None:
        self._top = max(0, self._top + rows)

    def _turn(self, step: int) -> None:
        waiting = self._waiting()
        index = next((index for index, card in enumerate(waiting) if card.id == self._card.id), -1)
        if waiting and (index < 0 or len(waiting) > 1):
            self._show(waiting[(index + step) % len(waiting)])

    def _click(self, control: Control) -> Work:
        if not (self._follow_card() and self._is_armed and control in self._controls.all):
            return None
        self._controls.focused = control
        return None if control.is_text else self._press(control)

    def _press(self, control: Control) -> Work:
        choice = self._controls.press(control)
        if choice is None:
            return None
        if choice.verdict == "answered" and not self._controls.is_answered:
            self._warning = "Answer each question first."
            return None
        return self._decide(choice)

    def _decide(self, choice: ChoiceView) -> Work:
        ui = self.ui
        card = self._card
        controls = self._controls
        pane = card.pane or card.caller_pane
        self._decided.add(card.id)
        if choice.verdict == "handed back" and pane:
            ui.go_to_pane(pane)
        elif others := self._waiting():
            self._show(others[0])
        else:
            self.close()

        async def send() -> None:
            try:
                if choice.id:
                    answers = controls.answers if choice.verdict == "answered" else []
                    ui.tell((await ui.call("decide", id=card.id, choice=choice.id, answers=answers))["done"])
                    controls.discard_draft()
            finally:
                self._decided.discard(card.id)

        # What is allowed may take long, and the keys that follow are not for that.
        ui.start(send())
        return None

    def closed(self) -> None:
        self._is_seen = False
        self._disarm()
