"""What the dialog state machine is told: changes in the pane, hooks, the owner's decisions and timers."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from covey.access.approvals.cards import Answers
from covey.access.approvals.queue import ApprovalStatus
from covey.agents.catalog.definition import Agent
from covey.agents.detect.state import Judgement
from covey.agents.hooks.requests import DialogMode, ToolCallNotice
from covey.agents.hooks.tool_call import AgentToolCall

Timer = Literal["card", "gone"]
"""The wait before a dialog gets a card, or the wait before a dialog that is out of sight counts as gone."""


class StatusChanged(NamedTuple):
    """The pane's state or its agent has changed."""

    judgement: Judgement = Judgement("unknown")
    agent: Agent | None = None
    """The agent that runs in the pane, if one does."""
    turn_started: bool = False
    """Whether a hook has said that a turn began, and none that it ended."""


class KeyTyped(NamedTuple):
    """A key that no card pressed has gone to the pane."""


class CallNoticed(NamedTuple):
    """A hook that does not wait has announced a tool call, or its end."""

    call: ToolCallNotice


class HookAsked(NamedTuple):
    """A hook has begun to wait for the owner's decision on a tool call."""

    hook: int
    use: AgentToolCall
    mode: DialogMode
    grant: str | None = None
    """The words of the "always allow" that covers the call, if one does."""
    cards_on: bool = True
    watched: bool = True
    """Whether the owner would see a card now."""


class HookGone(NamedTuple):
    """A hook has stopped waiting, whether or not it has had its reply."""

    hook: int


class TimerFired(NamedTuple):
    """A timer has run out."""

    timer: Timer


class ScreenRead(NamedTuple):
    """The answer to `ReadScreen`."""

    screen: str
    grants: Mapping[ToolCallNotice, str | None]
    """The words of the "always allow" that covers each open call, where one does."""
    cards_on: bool = True


class DetailRead(NamedTuple):
    """The answer to `ReadDetail`, with the screen as it is afterwards."""

    card: int
    detail: str
    screen: str
    watched: bool = True


class CardShown(NamedTuple):
    """A card is in the queue."""

    card: int


class CardFailed(NamedTuple):
    """A card could not be made, or the queue refused it."""

    card: int


class CardEnded(NamedTuple):
    """A card was decided, expired or was withdrawn."""

    card: int
    status: ApprovalStatus
    answers: Answers | None = None


class KeyChosen(NamedTuple):
    """The owner has chosen Allow or Deny on a card that answers by pressing a key."""

    card: int
    allow: bool
    screen: str


Event = (
    StatusChanged
    | KeyTyped
    | CallNoticed
    | HookAsked
    | HookGone
    | TimerFired
    | ScreenRead
    | DetailRead
    | CardShown
    | CardFailed
    | CardEnded
    | KeyChosen
)
