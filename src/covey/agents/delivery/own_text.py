"""Tell Covey's own prompt in an agent's input box from a draft of the person's."""

from dataclasses import dataclass, field, replace
from typing import Literal

from covey.agents.catalog.definition import InputBox
from covey.agents.delivery.progress import squeezed
from covey.agents.detect.state import Judgement
from covey.agents.status import TurnStatus
from covey.workspace.pane import Pane

Likeness = Literal["exact", "likely"]
"""A box shows all of a prompt and nothing else, or it shows what it would for that prompt: a label, or its end."""

# Fewer rows than this are a short draft, and not the end of a prompt whose start has scrolled out of the box.
_SCROLLED_ROWS = 3
# What a box may draw at the end of its first row when there is more above.
_SCROLL_MARKS = "↑▲"
# Any terminal takes this many bytes in one write, so a shorter paste cannot be cut off.
_ONE_WRITE = 1000
# What agents may put in place of a pasted tab.
_TABS = ("\t", " " * 4)


def likeness(draft: str, prompt: str, shape: InputBox) -> Likeness | None:
    """Return how far a draft's visible rows show it to be this prompt. Boxes wrap text, so white space is ignored."""
    shown = squeezed(draft)
    if not shown:
        return None
    whole = squeezed(prompt)
    if shown == whole:
        return "exact"
    label = _label_counts(draft, shape)
    if label is not None:
        return "likely" if _label_fits(label, prompt) else None
    first, *others = draft.split("\n")
    visible = squeezed(first.rstrip(_SCROLL_MARKS) + "".join(others))
    return "likely" if len(others) + 1 >= _SCROLLED_ROWS and whole.endswith(visible) else None


def _label_fits(label: dict[str, int], prompt: str) -> bool:
    if not label:
        return "\n" not in prompt
    possible = _possible_counts(prompt)
    return all(count in possible.get(name, ()) for name, count in label.items())


def may_be_cut_off(draft: str, prompt: str, shape: InputBox) -> bool:
    """Return whether a draft is the label for a start of this prompt, as when its paste was cut off."""
    label = _label_counts(draft, shape)
    if label is None or not can_be_cut_off(prompt):
        return False
    start = prompt.encode()[:_ONE_WRITE].decode(errors="ignore")
    if not label:
        return "\n" not in start
    least = _possible_counts(start)
    most = _possible_counts(prompt)
    return all(name in most and min(least[name]) <= count <= max(most[name]) for name, count in label.items())


def can_be_cut_off(prompt: str) -> bool:
    return len(prompt.encode()) > _ONE_WRITE


def _label_counts(draft: str, shape: InputBox) -> dict[str, int] | None:
    """Return what a long paste's label counts, or None if the draft is no label. With no count it is one line."""
    label = shape.folded.fullmatch(" ".join(draft.split())) if shape.folded else None
    if not label:
        return None
    return {name: int(count) for name, count in label.groupdict().items() if count and count.isdecimal()}


def _possible_counts(pasted: str) -> dict[str, set[int]]:
    """Return, for each kind of count, the values that agents arrive at for this text."""
    forms = [text.replace("\t", tab) for text in (pasted, pasted.strip()) for tab in _TABS]
    size = len(pasted.encode())
    return {
        "breaks": {text.count("\n") for text in forms},
        "lines": {text.count("\n") + 1 for text in forms},
        # JavaScript counts in units of UTF-16.
        "chars": {length for text in forms for length in (len(text), len(text.encode("utf-16-le")) // 2)},
        "kilobytes": {size // 1000, round(size / 1000)},
    }


@dataclass(frozen=True)
class OwnPrompt:
    """A prompt of Covey's that may be in an agent's input box."""

    text: str = field(repr=False)
    exact_only: bool = False
    """Covey has not watched the box all along, so a label there may be for somebody else's paste."""
    turn_is_over: bool = False

    def likeness(self, draft: str, shape: InputBox) -> Likeness | None:
        """Return how far a draft is known to be this prompt."""
        found = likeness(draft, self.text, shape)
        return None if self.exact_only and found != "exact" else found


class Leftover:
    """The last prompt that Covey gave a pane's agent, for as long as nobody else can have written in its box.

    An agent that is interrupted may put that prompt back in its box, and one that never took it still has it there.
    """

    def __init__(self, pane: Pane) -> None:
        self.prompt: OwnPrompt | None = None
        self._pane = pane
        self._touches = 0
        self._had_keys = False

    def expect(self, text: str, exact_only: bool = False) -> None:
        """Begin to follow a prompt."""
        # In a linked pane the person's keys do not pass through Covey.
        self.prompt = OwnPrompt(text, exact_only or self._pane.record.address is not None)
        self._touches = self._pane.touches
        self._had_keys = False

    def notice_keys(self, before: Judgement) -> None:
        """Take note of input by anyone but the queue. Only keys during the prompt's turn can be what stops it."""
        if self.prompt is None or self._pane.touches == self._touches:
            return
        if self.prompt.turn_is_over or before.state != "working" or (self._had_keys and before.box != "empty"):
            self.forget()
        self._touches = self._pane.touches
        self._had_keys = True

    def turn_ended(self, status: TurnStatus) -> None:
        if status == "answered" or (self._had_keys and status != "interrupted"):
            self.forget()
        elif self.prompt:
            self.prompt = replace(self.prompt, turn_is_over=True)

    def forget(self) -> None:
        self.prompt = None
