"""A form. What is typed into it is kept until it has been sent."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from covey.base.errors import ChangedError, CoveyError
from covey.features.terminal_ui.drawing.geometry import Rect
from covey.features.terminal_ui.drawing.text import BAD, DIM, PLAIN, STRONG_ACCENT, Part, line, paragraphs, width_of
from covey.features.terminal_ui.panels.panel import CANCEL_KEYS, Panel, Sheet, Work
from covey.features.terminal_ui.panels.text_editor import TextEditor
from covey.features.terminal_ui.ui import Ui

MOST_TEXT_ROWS = 8
MOST_LINE_ROWS = 3
MOST_ERROR_ROWS = 4
_GONE = "no longer there"
NO_OR_YES = {"": "no", "yes": "yes"}


@dataclass(frozen=True)
class Field:
    """One field of a form. With `options`, it is a choice among them, and otherwise it is text."""

    name: str
    label: str
    initial: str = ""
    placeholder: str = ""
    multiline: bool = False
    options: dict[str, str] = field(default_factory=dict)
    """Each value with its label."""


class Form(Panel):
    """A form. `submit` gets the values by name. If that raises CoveyError, the form stays open with the reason."""

    def __init__(
        self,
        ui: Ui,
        title: str,
        fields: Sequence[Field],
        submit: Callable[[dict[str, str]], Awaitable[object]],
        *,
        verb: str,
        draft: str,
        action: str = "",
        introduction: str = "",
    ) -> None:
        """`verb` says what Enter does, and `draft` is the key under which unsent values are kept."""
        super().__init__(ui)
        self.action = action
        self.keeps_its_state = bool(action)
        self._title = title
        self._submit = submit
        self._verb = verb
        self._draft = draft
        self._introduction = introduction
        kept = ui.memory.drafts.get(draft, {})
        self._fields = [_with_option(one, kept.get(one.name)) for one in fields]
        self._editors = [TextEditor(kept.get(one.name, _first_value(one)), one.multiline) for one in fields]
        self._focus = next((index for index, one in enumerate(fields) if one.name == kept.get("")), 0)
        self._error = ""
        self._busy = False

    @property
    def values(self) -> dict[str, str]:
        return {one.name: editor.text for one, editor in zip(self._fields, self._editors, strict=True)}

    @property
    def current(self) -> Field:
        """The field that has the cursor."""
        return self._fields[self._focus]

    def draw(self, width: int, height: int) -> Sheet:
        current = self.current
        hints = [("Enter", self._verb)]
        if len(self._fields) > 1:
            hints.append(("Tab", "next field"))
        if current.options:
            hints.append(("←→", "choose"))
        if current.multiline:
            hints.append(("Ctrl+J", "new line"))
        sheet = Sheet(self._title, [], [*hints, ("Esc", "closes")], "Working…" if self._busy else "")
        error = paragraphs(self._error, width, BAD)[:MOST_ERROR_ROWS] if self._error else []
        if self._introduction:
            sheet.rows += paragraphs(self._introduction, width, DIM)
        spare = height - len(error) - len(sheet.rows) - len(self._fields)
        text_rows = max(1, min(MOST_TEXT_ROWS, 1 + spare // max(1, sum(one.multiline for one in self._fields))))
        for index in range(len(self._fields)):
            self._draw_field(sheet, index, width, text_rows)
        _keep_cursor_in_view(sheet, height - len(error))
        sheet.rows += error
        return sheet

    def _draw_field(self, sheet: Sheet, index: int, width: int, text_rows: int) -> None:
        one = self._fields[index]
        editor = self._editors[index]
        has_focus = index == self._focus
        indent = min(max(width_of(other.label) for other in self._fields) + 3, width // 2)
        if one.options:
            values: list[Part] = [f"‹ {one.options[editor.text]} ›"]
            column = row = 0
        elif editor.text and not (has_focus or one.multiline):
            values = [editor.text]
            column = row = 0
        else:
            lines, (column, row) = editor.lines(width - indent, text_rows if one.multiline else MOST_LINE_ROWS)
            values = [*lines] if editor.text else [(one.placeholder, DIM)]
        top = len(sheet.rows)
        if has_focus:
            sheet.cursor = indent + column, top + row
        labels = [f" {one.label}"[: indent - 1], *[""] * (len(values) - 1)]
        for label, value in zip(labels, values, strict=True):
            sheet.rows.append(line([(label.ljust(indent), STRONG_ACCENT if has_focus else PLAIN), value], width))
        sheet.clicks.append((Rect(0, top, width, len(values)), partial(self._click, index)))

    def _click(self, index: int) -> Work:
        self._focus = index
        return self.press("Right") if self._fields[index].options else None

    def press(self, key: str) -> Work:
        if key in CANCEL_KEYS:
            self.close()
            return None
        if self._busy:
            return None
        if key == "Enter":
            self._busy = True
            return self._send()
        options = list(self._fields[self._focus].options)
        editor = self._editors[self._focus]
        if options and key in ("Left", "Right", "Space"):
            editor.text = options[(options.index(editor.text) + (-1 if key == "Left" else 1)) % len(options)]
        elif (options or not editor.press(key)) and key in ("Tab", "Down", "Shift+Tab", "Up"):
            self._focus = (self._focus + (1 if key in ("Tab", "Down") else -1)) % len(self._fields)
        self._keep()
        return None

    def paste(self, text: str) -> None:
        if not (self._busy or self._fields[self._focus].options):
            self._editors[self._focus].insert(text)
            self._keep()

    def _keep(self) -> None:
        values = self.values
        # A choice is kept even if it has not been changed, since the form may open with another one next time.
        changed = {one.name: values[one.name] for one in self._fields if one.options or values[one.name] != one.initial}
        # The field that has the cursor is kept under a name that no field has.
        self.ui.memory.keep_draft(self._draft, changed | {"": self._fields[self._focus].name})

    def closed(self) -> None:
        kept = self.ui.memory.drafts.get(self._draft, {})
        if not any(one.name in kept for one in self._fields if not one.options):
            self.ui.memory.keep_draft(self._draft, {})

    async def _send(self) -> None:
        try:
            for one in self._fields:
                if one.options.get(self.values[one.name]) == _GONE:
                    raise ChangedError(f"What you chose under {one.label} is no longer there; choose another.")
            await self._submit(self.values)
        except CoveyError as error:
            if self not in self.ui.panels:
                raise
            self._error = str(error)
        else:
            self.ui.memory.keep_draft(self._draft, {})
            self.close()
        finally:
            self._busy = False


def _first_value(one: Field) -> str:
    return one.initial if not one.options or one.initial in one.options else next(iter(one.options))


def _with_option(one: Field, kept: str | None) -> Field:
    """Return a field that has a draft's choice among its options, so that no other is taken for it."""
    is_gone = one.options and kept is not None and kept not in one.options
    return replace(one, options=one.options | {kept or "": _GONE}) if is_gone else one


def _keep_cursor_in_view(sheet: Sheet, height: int) -> None:
    """Scroll a form that is taller than the terminal."""
    column, row = sheet.cursor or (0, 0)
    skipped = max(0, row - height + 1)
    sheet.rows = sheet.rows[skipped : skipped + height]
    sheet.cursor = column, row - skipped
    sheet.clicks = [(area._replace(y=area.y - skipped), reaction) for area, reaction in sheet.clicks]
