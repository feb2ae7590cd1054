"""What an entry of the queue says, and the ways in which it can be decided. The page only draws this."""

import unicodedata
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from covey.access.identity.callers import Caller
from covey.base.errors import UsageError
from covey.base.redact import redact
from covey.base.text import counted, shortened, valid
from covey.workspace.pane import AnyPane

CardKind = Literal["request", "question", "permission", "settings", "notice"]
"""A call of Covey's tools, an agent's question or own permission prompt, an edit to config.toml, or Covey's notice."""
Decision = Literal["allowed", "denied", "answered", "dismissed", "handed back"]
Answers = list[list[str]]
"""The labels of the options that were picked, and any free text, for each question."""
# Letters and marks by category, yet they show nothing.
_BLANKS = {0x034F, 0x115F, 0x1160, 0x2800, 0x3164, 0xFFA0, *range(0xFE00, 0xFE0F), *range(0xE0100, 0xE01F0)}


def spelled_out(text: str) -> str:
    """Return text in which nothing can hide: control and invisible characters are shown by their numbers."""
    hidden = [ord(c) for c in set(text).difference("\n\t ") if unicodedata.category(c)[0] in "CZ" or ord(c) in _BLANKS]
    return text.translate({code: f"⟨U+{code:04X}⟩" for code in hidden}) if hidden else text


def masked_line(text: str, length: int) -> str:
    """Return text as one short line, for notifications and the activity record."""
    # A secret is recognised only whole, so it is masked before the text is cut.
    return shortened(spelled_out(" ".join(redact(valid(text)).split())), length)


@dataclass(frozen=True)
class Choice:
    """One way to decide a card."""

    id: str
    label: str
    decision: Decision
    """How the card ends. `answered` needs every answer, and `handed back` takes the page to the card's pane."""
    covers: str | None = None
    """A name for all that a lasting choice allows. Waiting cards that offer the same are decided too."""
    then: Callable[[], object] | None = field(default=None, compare=False)
    """What else the choice does. If that fails, the card stays."""
    saves: Callable[[], Awaitable[None]] | None = field(default=None, compare=False)
    """A change to `config.toml` that `Approvals.choose` makes first. If that fails, the card stays."""
    covers_another: Callable[[], bool] = field(default=lambda: True, compare=False)
    """Counts one more waiting card against a choice that has a bound, and says whether it was within that."""

    def takes_in(self, card: "Card") -> bool:
        """Whether this choice, once made, decides another waiting card too. That counts against any bound."""
        return bool(self.covers) and any(one.covers == self.covers for one in card.choices) and self.covers_another()


DENY = Choice("deny", "Deny", "denied")
ALLOW = Choice("allow", "Allow", "allowed")
DISMISS = Choice("dismiss", "Dismiss", "dismissed")
ANSWER = Choice("answer", "Answer", "answered")
IN_PANE = Choice("pane", "Answer in the pane", "handed back")


@dataclass(frozen=True)
class Option:
    """One answer that a question offers."""

    label: str
    description: str = ""


@dataclass(frozen=True)
class Question:
    """One question on a card."""

    text: str
    options: tuple[Option, ...] = ()
    multiple: bool = False
    free: bool = True
    """Whether an answer may be other than the options."""

    def checked(self, given: str | Sequence[str]) -> list[str]:
        """Return a valid answer, or raise. An option is named as it was shown, and several with commas between."""
        labels = {spelled_out(option.label): option.label for option in self.options}
        if isinstance(given, str):
            parts = [part.strip() for part in given.split(",")]
            given = parts if self.multiple and given not in labels and set(parts) <= labels.keys() else [given]
        words = list(dict.fromkeys(word for word in given if word.strip()))
        if not words or (len(words) > 1 and not self.multiple):
            raise UsageError(f"“{spelled_out(self.text[:80])}” needs {'an' if self.multiple else 'one'} answer.")
        other = next((word for word in words if word not in labels), None)
        if other and not self.free:
            raise UsageError(f"{other[:40]!r} is not an option; choose from {', '.join(labels)}.")
        return [labels.get(word, word) for word in words]


@dataclass(frozen=True)
class Card:
    """One thing for the owner to decide. Its texts are as they were given, and are spelled out when shown."""

    caller: Caller
    tool: str
    sentence: str
    detail: str = ""
    warning: str | None = None
    """Why the card must be read. Such a card is never allowed along with others."""
    target: AnyPane | None = None
    kind: CardKind = "request"
    choices: tuple[Choice, ...] = (DENY, ALLOW)
    """The ways to decide it. With none, the card only leads to its pane until it is withdrawn or expires."""
    questions: tuple[Question, ...] = ()
    diff: bool = False
    """Whether the detail is a unified diff."""
    heavy: bool = False
    """Whether the request types, starts, ends or rearranges something."""
    program: str | None = None
    """What ran in the target when the card was raised."""
    holds: bool = False
    """Whether the agent keeps its own dialog back while this card is up."""
    single: object = None
    """A value that tells cards apart. Equal cards are joined into one, unless this differs between them."""

    @cached_property
    def shown_detail(self) -> str:
        """The detail spelled out. This is cached, since it can be long and each change to the cards sends it."""
        return spelled_out(self.detail)

    def choice(self, name: str) -> Choice:
        if found := next((choice for choice in self.choices if choice.id == name), None):
            return found
        offered = ", ".join(choice.id for choice in self.choices if self.choices != (IN_PANE,))
        advice = f"it offers {offered}" if offered else "answer it in its pane"
        raise UsageError(f"That card has no choice {name[:40]!r}; {advice}.")

    def checked(self, choice: Choice, given: Sequence[str | Sequence[str]]) -> Answers:
        """Return valid answers for a choice, or raise."""
        wanted = self.questions if choice.decision == "answered" else ()
        if len(given) != len(wanted):
            raise UsageError(f"`{choice.id}` takes {counted(len(wanted), 'answer')} for that card.")
        return [question.checked(answer) for question, answer in zip(wanted, given, strict=True)]
