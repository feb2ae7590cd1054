"""What a conversation is made of, in no agent's own dialect."""

from dataclasses import dataclass
from typing import Literal

from covey.agents.hooks.events import Started
from covey.agents.json_access import MAX_LINE
from covey.agents.limit_errors import is_account_limit


@dataclass(frozen=True)
class Said:
    """Words of the user or the agent, or a notice."""

    role: Literal["user", "agent", "notice"]
    text: str
    message: str = ""
    """The id that the pieces of one message share, where an agent writes it in several rows."""


@dataclass(frozen=True)
class ProposedPlan:
    """A plan that the agent keeps apart from its message. It is part of the turn's answer."""

    text: str


@dataclass(frozen=True)
class Reviewer:
    """Who decides on the agent's requests for approval from this point of the conversation on."""

    automatic: bool
    """Whether a model decides, before the person is asked."""


@dataclass(frozen=True)
class ToolUse:
    """A call of a tool."""

    id: str
    name: str
    input: object


@dataclass(frozen=True)
class ToolResult:
    """The result of the tool call with this id."""

    id: str
    text: str
    failed: bool = False


@dataclass(frozen=True)
class End:
    """The end of a turn."""

    how: Literal["answered", "interrupted", "failed"]
    text: str | None = None
    """The answer or the error. None stands for the words of the agent's last message."""
    key: str | None = None
    """The turn's key. None stands for the turn that began last."""
    left_running: Literal["helpers"] | None = None
    if_counted: bool = False
    """Whether the answer is whole only if its tokens were counted, as one that was cut off is recorded alike."""
    if_open: bool = False
    """Whether this end counts only if nothing else has ended the turn."""

    @property
    def limited(self) -> bool:
        return self.how == "failed" and is_account_limit(self.text or "")


@dataclass(frozen=True)
class Tokens:
    """A count of tokens."""

    context: int
    """The size of one request and its response."""
    window: int | None = None
    input: int | None = None
    output: int | None = None
    """The conversation's totals of input and output tokens."""


@dataclass(frozen=True)
class ModelUsed:
    """The model that answers from this point on."""

    name: str


@dataclass(frozen=True)
class Limit:
    """A sign that the account has run out."""

    resets: float | None = None


@dataclass(frozen=True)
class Title:
    """The conversation's title."""

    text: str
    chosen: bool = False
    """Whether the person chose the title, which then outranks one that the agent made up."""


Entry = Started | Said | ProposedPlan | Reviewer | ToolUse | ToolResult | End | Tokens | ModelUsed | Limit | Title
Fate = Literal["collected", "awaited", "left"]
"""What became of a call's result: the model has it, the model is waiting for it, or the model went on without it."""


@dataclass(frozen=True)
class Row:
    """The entries of one record."""

    at: int
    """The row's place in the conversation. Later rows have higher ones."""
    time: float | None
    entries: list[Entry]


TOO_LONG = Said("notice", f"A record of over {MAX_LINE >> 20} MiB is left out.")
COMPACTED = Said("notice", "The conversation was compacted.")
