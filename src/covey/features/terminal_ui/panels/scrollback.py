"""The panel that shows a pane's history in that pane's place."""

from covey.base.errors import LimitError
from covey.base.text import counted
from covey.features.terminal_ui.panels.panel import Panel, Sheet, Work
from covey.features.terminal_ui.scrollback_view import HINTS, ScrollbackView
from covey.features.terminal_ui.tools.scrollback import ReadScrollback, ScrollbackResult
from covey.features.terminal_ui.ui import Ui
from covey.terminal.ghostty.engine import MAX_CLIPBOARD_BYTES
from covey.terminal.screen.input_events import Mouse
from covey.terminal.screen.picture import History


class ScrollbackPanel(Panel):
    """A pane's history. One that the mouse opened is passing: typing closes it, as does coming back to the end."""

    def __init__(self, ui: Ui, pane: int, history: History, is_passing: bool) -> None:
        super().__init__(ui)
        self.pane = pane
        self.view = ScrollbackView(history, self._copy, self.close)
        self.gives_way = is_passing
        self._pressed_at: int | None = None

    def _copy(self, text: str) -> None:
        if len(text.encode(errors="replace")) > MAX_CLIPBOARD_BYTES:
            raise LimitError("Nothing was copied, since terminals take at most 1 MiB; `covey read` gives more.")
        self.ui.copy(text)
        self.ui.tell(f"Copied {counted(len(text), 'character')}.")

    def draw(self, width: int, height: int) -> Sheet:
        rows, cursor = self.view.draw(width, height)
        pane = self.ui.topics.pane(self.pane)
        return Sheet(f"History of {pane.handle}" if pane else "History", rows, HINTS, self.view.note, cursor)

    def press(self, key: str) -> Work:
        self.gives_way = False
        self.view.press(key)
        return None

    def paste(self, text: str) -> None:
        self.view.paste(text)

    def scroll(self, rows: int) -> None:
        self.view.scroll(rows)
        self._close_if_passed()

    def _close_if_passed(self) -> None:
        if self.gives_way and not self.view.rows_below and self._pressed_at is None:
            self.close()

    def mouse(self, mouse: Mouse, is_double: bool = False) -> None:
        """Select with the mouse, whose position counts from the panel's first row. Its release copies."""
        view = self.view
        position = view.position_at(mouse.x, mouse.y)
        self.ui.changed.emit()
        if mouse.action == "press" and mouse.button == "left":
            self._pressed_at = position
            view.move_to(position)
            if is_double:
                view.select_word(position)
        elif mouse.action == "motion" and self._pressed_at is not None:
            view.select_from(self._pressed_at)
            view.move_to(position)
        elif mouse.action == "release" and self._pressed_at is not None:
            self._pressed_at = None
            if view.is_selecting:
                view.copy_selection()
            self._close_if_passed()


async def open_scrollback(ui: Ui, pane: int, is_passing: bool = False) -> ScrollbackPanel:
    found = ScrollbackResult.model_validate(await ui.call(ReadScrollback.name, pane=str(pane)))
    panel = ScrollbackPanel(ui, pane, History(found.rows, found.wrapped), is_passing)
    view = ui.topics.pane(pane)
    panel.view.fit(view.rows if view else 1)
    ui.open(panel)
    return panel
