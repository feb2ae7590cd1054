"""A panel that takes the whole terminal, and whose commands are on single keys, on buttons and in a menu."""

from abc import abstractmethod
from collections.abc import Awaitable, Callable, Collection
from typing import Any, TypeVar

from covey.api.topics import AnyTopic
from covey.base.ids import worded
from covey.base.readers import PAGE
from covey.features.machines.topics import MACHINES
from covey.features.terminal_ui.drawing.text import BAD, paragraphs
from covey.features.terminal_ui.panels.full_screen.commands import Command, add_buttons
from covey.features.terminal_ui.panels.full_screen.fetched import Fetched
from covey.features.terminal_ui.panels.full_screen.overlays import Menu
from covey.features.terminal_ui.panels.panel import CANCEL_KEYS, Panel, Sheet, Work
from covey.features.terminal_ui.panels.picker import Choice
from covey.features.terminal_ui.ui import Ui
from covey.terminal.screen.rows import BLANK, Row

T = TypeVar("T")
# What follows a letter would be typed into that pane, so the way to a pane is a chord.
PANE_KEY = "Ctrl+G"
MOST_PROBLEM_ROWS = 3


def said(sentence: str) -> str:
    """Return a sentence of a topic in the words that the page gets."""
    return str(worded(sentence, PAGE))


def problem_rows(problem: str | None, width: int) -> list[Row]:
    return paragraphs(problem[:2000], width, BAD)[:MOST_PROBLEM_ROWS] if problem else []


async def report(ui: Ui, tool: str, /, **arguments: object) -> None:
    """Call a tool, and show the sentence that it answers with."""
    answer = await ui.call(tool, **arguments)
    if text := answer.get("done") or answer.get("reason"):
        ui.tell(text)


class FullPanel(Panel):
    """A full-screen panel. A command on a letter only shows something or asks."""

    fills = True

    def __init__(self, ui: Ui) -> None:
        super().__init__(ui)
        self._fetches: list[Fetched[Any]] = []

    def fetch(self, read: Callable[[], Awaitable[T]]) -> Fetched[T]:
        """Return an answer that is kept for as long as the panel is open."""
        self._fetches.append(fetched := Fetched(self.ui, read))
        return fetched

    @abstractmethod
    def draw_body(self, width: int, height: int) -> Sheet:
        """Return what to show above the buttons."""

    @abstractmethod
    def commands(self) -> list[Command]:
        """Return what can be done now, the most useful first."""

    @abstractmethod
    def move(self, key: str) -> Work:
        """Take a key that is no command's."""

    def draw(self, width: int, height: int) -> Sheet:
        sheet = self.draw_body(width, height - 1)
        sheet.rows = [*sheet.rows, *[BLANK] * height][: height - 1]
        buttons = [one.button for one in self.commands() if one.key]
        last = [Command("?", "More", self._open_menu), Command("Esc", "Back", lambda: self.press("Esc"))]
        add_buttons(sheet, width, buttons, [one.button for one in last])
        return sheet

    def press(self, key: str) -> Work:
        if key in CANCEL_KEYS:
            self.close()
        elif key == "?":
            self._open_menu()
        elif key == "Ctrl+R":
            self._read_again()
        else:
            command = next((one for one in self.commands() if one.key == key), None)
            return command.run() if command else self.move(key)
        return None

    def _open_menu(self) -> None:
        commands = [*self.commands(), Command("Ctrl+R", "Read again", self._read_again)]
        self.ui.open(Menu(self.ui, "Commands", [Choice(one.label, one.run, note=one.key) for one in commands]))

    def _read_again(self) -> None:
        for fetched in self._fetches:
            fetched.stop()

    def topics_changed(self, topics: Collection[AnyTopic]) -> None:
        # A link may be up again.
        if MACHINES in topics:
            for fetched in self._fetches:
                if fetched.problem:
                    fetched.mark_stale()

    def closed(self) -> None:
        for fetched in self._fetches:
            fetched.close()
