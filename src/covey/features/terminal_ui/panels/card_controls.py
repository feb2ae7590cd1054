"""The controls of a card: its questions' options, fields for the person's own words, and its choices."""

import json
from dataclasses import dataclass, field

from covey.access.approvals.views import ApprovalView, ChoiceView, OptionView
from covey.features.terminal_ui.drawing.text import BOLD, DIM, INVERSE, PLAIN, line, paragraphs, wrapped_lines
from covey.features.terminal_ui.memory import CARD_DRAFT, Memory
from covey.features.terminal_ui.panels.text_editor import TextEditor
from covey.terminal.screen.rows import Row

MOST_TEXT_ROWS = 4
# The same on every card, so that the same keys always allow.
_ORDER = {"allowed": 1, "denied": 2, "dismissed": 2, "handed back": 3}
# A card with no choices can be dealt with only in its pane.
_GO_TO_PANE = ChoiceView(id="", label="Go to the pane", verdict="handed back", lasting=False)


@dataclass(frozen=True, eq=False)
class Control:
    """A choice, or an option of a question, or with neither, the field for one's own answer to that question."""

    choice: ChoiceView | None = None
    question: int = -1
    option: OptionView | None = None

    @property
    def is_text(self) -> bool:
        return self.choice is None and self.option is None


@dataclass
class DrawnControls:
    """The rows of the controls, and what is where among them."""

    rows: list[Row] = field(default_factory=list)
    controls: dict[int, Control] = field(default_factory=dict)
    focus_row: int = 0
    cursor: tuple[int, int] | None = None


class CardControls:
    """One card's controls, with the answers given so far. Those outlast a look at something else."""

    def __init__(self, card: ApprovalView, memory: Memory) -> None:
        self._card = card
        self._memory = memory
        self._draft = f"{CARD_DRAFT}{card.id}"
        self._answering = next((one for one in card.choices if one.verdict == "answered"), None)
        self._answers_at_once = len(card.questions) == 1 and not card.questions[0].multiple
        kept = memory.drafts.get(self._draft, {})
        places = range(len(card.questions))
        self._picked: list[list[str]] = [json.loads(kept.get(f"picked {index}", "[]")) for index in places]
        self._editors = [TextEditor(kept.get(f"text {index}", "")) for index in places]
        self.focused: Control | None = None
        self.all: list[Control] = []
        for index, question in enumerate(card.questions):
            self.all += [Control(question=index, option=option) for option in question.options]
            if question.free and self._answering:
                self.all.append(Control(question=index))
        choices = sorted(card.choices, key=lambda one: (one.lasting, _ORDER.get(one.verdict, 0))) or [_GO_TO_PANE]
        self.all += [Control(one) for one in choices if not (one is self._answering and self._answers_at_once)]

    @property
    def editor(self) -> TextEditor | None:
        """The field that has the cursor, if any."""
        return self._editors[self.focused.question] if self.focused and self.focused.is_text else None

    @property
    def has_ticks(self) -> bool:
        """Whether options are ticked first, and sent together afterwards."""
        return bool(self._card.questions) and not self._answers_at_once

    @property
    def answers(self) -> list[list[str]]:
        both = zip(self._picked, self._editors, strict=True)
        return [[*picked, editor.text] if editor.text.strip() else picked for picked, editor in both]

    @property
    def is_answered(self) -> bool:
        return all(self.answers)

    def step(self, by: int) -> None:
        usable = [one for one in self.all if one.choice or self._answering]
        index = (usable.index(self.focused) if self.focused in usable else -1) + by
        if 0 <= index < len(usable):
            self.focused = usable[index]

    def edit(self, key: str) -> bool:
        """Give a key to the field that has the cursor, and return whether it took it."""
        took = self.editor is not None and self.editor.press(key)
        if took:
            self._note_text()
        return took

    def paste(self, text: str) -> bool:
        if self.editor:
            self.editor.insert(text)
            self._note_text()
        return self.editor is not None

    def _note_text(self) -> None:
        if (
            self.focused
            and self.editor
            and self.editor.text
            and not self._card.questions[self.focused.question].multiple
        ):
            self._picked[self.focused.question] = []
        self._keep()

    def press(self, control: Control) -> ChoiceView | None:
        """Press a control, and return the choice that this makes, if any."""
        if control.option is None:
            return control.choice or self._answering
        if self._answering is None:
            return None
        label = control.option.label
        picked = self._picked[control.question]
        if not self._card.questions[control.question].multiple:
            picked[:] = [label]
            self._editors[control.question] = TextEditor()
        elif label in picked:
            picked.remove(label)
        else:
            picked.append(label)
        self._keep()
        return self._answering if self._answers_at_once else None

    def _keep(self) -> None:
        values = {f"picked {index}": json.dumps(picked) for index, picked in enumerate(self._picked) if picked}
        values |= {f"text {index}": editor.text for index, editor in enumerate(self._editors) if editor.text}
        self._memory.keep_draft(self._draft, values)

    def discard_draft(self) -> None:
        self._memory.keep_draft(self._draft, {})

    def draw(self, width: int, is_armed: bool) -> DrawnControls:
        drawn = DrawnControls()
        unasked = dict(enumerate(self._card.questions))
        for control in self.all:
            for index in [index for index in unasked if control.choice or index <= control.question]:
                if (text := unasked.pop(index).text) not in self._card.sentence:
                    drawn.rows += paragraphs(text, width, BOLD)
            top = len(drawn.rows)
            drawn.rows += self._rows_of(control, width, is_armed, drawn)
            drawn.controls |= dict.fromkeys(range(top, len(drawn.rows)), control)
            if control is self.focused:
                drawn.focus_row = len(drawn.rows) - 1
        return drawn

    def _rows_of(self, control: Control, width: int, is_armed: bool, drawn: DrawnControls) -> list[Row]:
        has_focus = control is self.focused
        style = PLAIN if is_armed else DIM
        pointer = " ▸ " if has_focus else "   "
        if control.is_text:
            editor = self._editors[control.question]
            lines, (column, row) = editor.lines(width - 7, MOST_TEXT_ROWS)
            if has_focus:
                drawn.cursor = 7 + column, len(drawn.rows) + row
            shown = [(text, style) for text in lines] if editor.text else [("Your own answer", DIM)]
            return [line([" " * 7 if index else f"{pointer}  > ", text], width) for index, text in enumerate(shown)]
        if control.option:
            is_picked = control.option.label in self._picked[control.question]
            box = "[{}]" if self._card.questions[control.question].multiple else "({})"
            text = ": ".join(filter(None, [control.option.label, control.option.description]))
            text = f"{box.format('x' if is_picked else ' ')} {text}"
        else:
            text = f"[ {control.choice.label} ]" if control.choice else ""
        return [
            line(["   " if index else pointer, (part, INVERSE if has_focus else style)], width)
            for index, part in enumerate(wrapped_lines(text, width - 3))
        ]
