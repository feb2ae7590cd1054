"""The line in which a filter or a search is typed."""

from covey.features.terminal_ui.drawing.text import ACCENT, DIM, line
from covey.features.terminal_ui.panels.panel import CANCEL_KEYS, Sheet
from covey.features.terminal_ui.panels.text_editor import TextEditor


class QueryLine:
    """Some words, and whether they are being typed."""

    def __init__(self, placeholder: str) -> None:
        self.editor = TextEditor()
        self.is_open = False
        self._placeholder = placeholder

    @property
    def text(self) -> str:
        return self.editor.text.strip()

    def open(self) -> None:
        self.is_open = True

    def clear(self) -> None:
        self.editor = TextEditor()
        self.is_open = False

    def press(self, key: str) -> bool:
        """Take a key, and return whether it was for this line. Escape clears the words, also once they are typed."""
        if key in CANCEL_KEYS and (self.is_open or self.text):
            self.clear()
        elif not self.is_open:
            return False
        elif key in ("Enter", "Down", "Tab"):
            self.is_open = False
        else:
            self.editor.press(key)
        return True

    def paste(self, text: str) -> None:
        if self.is_open:
            self.editor.insert(text)

    def add_to(self, sheet: Sheet, width: int) -> None:
        if not (self.is_open or self.text):
            return
        (text,), (column, _) = self.editor.lines(width - 3, 1)
        if self.is_open:
            sheet.cursor = 3 + column, len(sheet.rows)
            sheet.hints = [("Enter", "keeps the words"), ("Esc", "clears them")]
        sheet.rows.append(line([(" / ", ACCENT), text or (self._placeholder, DIM)], width))
