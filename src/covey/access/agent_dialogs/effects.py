"""What the dialog state machine asks its driver to do."""

from typing import Literal, NamedTuple

from covey.access.agent_dialogs.events import Timer
from covey.access.approvals.cards import Answers
from covey.agents.hooks.requests import DialogMode
from covey.agents.hooks.tool_call import AgentToolCall


class SetTimer(NamedTuple):
    """Start a timer afresh, or with no seconds stop it."""

    timer: Timer
    seconds: float | None


class ReadScreen(NamedTuple):
    """Catch up with the pane's output, and send `ScreenRead`."""


class ReadDetail(NamedTuple):
    """Work out what a card shows of a call, which may read files, and send `DetailRead` or `CardFailed`."""

    card: int
    use: AgentToolCall


class ShowCard(NamedTuple):
    """Put a card in the queue, and send `CardShown` and later `CardEnded`, or else `CardFailed`."""

    card: int
    answered_by: DialogMode | Literal["key", "pane"]
    """How a decision reaches the agent: through a hook that waits in this mode, by a key, or only in the pane."""
    use: AgentToolCall | None = None
    detail: str = ""
    offers_always: bool = False


class LeaveToPane(NamedTuple):
    """Keep a card up, but only to lead to the pane."""

    card: int


class WithdrawCard(NamedTuple):
    """Take a card down, unless it has ended already."""

    card: int
    reason: str | None
    """Why, as it would follow "because". None means that it was answered in the pane."""


class Reply(NamedTuple):
    """Give a waiting hook its reply. `none` leaves the decision to the agent's own dialog."""

    hook: int
    decision: Literal["allow", "deny", "expired", "none"]
    answers: Answers | None = None


class PressKey(NamedTuple):
    """Press a key in the pane."""

    key: str


class RefuseChoice(NamedTuple):
    """Tell the owner that no key was pressed for their choice. This is always the last effect of its step."""


class RecordGrant(NamedTuple):
    """Note in the activity record that an "always allow" let a call run."""

    use: AgentToolCall
    grant: str


class RecordAnswer(NamedTuple):
    """Note in the activity record that a dialog with no card was answered in the pane."""

    reason: str | None
    """Why the pane was blocked."""


Effect = (
    SetTimer
    | ReadScreen
    | ReadDetail
    | ShowCard
    | LeaveToPane
    | WithdrawCard
    | Reply
    | PressKey
    | RefuseChoice
    | RecordGrant
    | RecordAnswer
)
