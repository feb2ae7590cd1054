"""The events of turns."""

from dataclasses import dataclass

from covey.agents.delivery.turns import Turn, Turns
from covey.agents.status import TurnStatus
from covey.features.events.event import Event
from covey.features.events.log import EventLog
from covey.features.events.readers import within_reach_of
from covey.workspace.panes import Panes


class TurnEvent(Event):
    tool = "read"

    handle: str
    turn: int
    sender: str


class TurnAdded(TurnEvent):
    """A prompt has been queued, or an agent has begun a turn that Covey did not send."""

    kind = "turn.added"

    text: str


class TurnEnded(TurnEvent):
    """A turn has its outcome."""

    kind = "turn.ended"

    status: TurnStatus
    expired: bool
    reason: str | None
    reply: str | None


@dataclass
class TurnEvents:
    """Records each turn's beginning and end, for its sender and for those who reach its pane."""

    log: EventLog
    turns: Turns
    panes: Panes

    def __post_init__(self) -> None:
        self.turns.storing.connect(lambda turn: self._on_added(turn) if turn.ended is None else self._on_ended(turn))

    def _on_added(self, turn: Turn) -> None:
        event = TurnAdded(pane=turn.pane, handle=turn.handle, turn=turn.id, sender=turn.sender, text=turn.text)
        self.log.record(event, self._readers(turn))

    def _on_ended(self, turn: Turn) -> None:
        event = TurnEnded(
            pane=turn.pane,
            handle=turn.handle,
            turn=turn.id,
            sender=turn.sender,
            status=turn.status,
            expired=turn.has_expired,
            reason=turn.reason,
            reply=turn.reply,
        )
        self.log.record(event, self._readers(turn))

    def _readers(self, turn: Turn) -> list[str]:
        pane = self.panes.get(turn.pane)
        return [turn.sender_key, *(within_reach_of(pane) if pane else [])]
