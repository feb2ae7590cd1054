"""The events of cards."""

from covey.access.approvals.cards import CardKind
from covey.access.approvals.queue import Approval, Approvals, ApprovalStatus
from covey.features.events.event import Event
from covey.features.events.log import EventLog


class CardEvent(Event):
    tool = "wait"

    approval: int


class CardRaised(CardEvent):
    """A card waits for the owner. Its pane is its caller's."""

    kind = "card.raised"

    card: CardKind
    caller: str
    text: str


class CardEnded(CardEvent):
    """A card has been decided, has expired or has been withdrawn."""

    kind = "card.ended"

    status: ApprovalStatus
    reason: str | None


class CardEvents:
    """Records each card, for the owner and for its caller."""

    def __init__(self, log: EventLog, approvals: Approvals) -> None:
        self._log = log
        self._raised: set[int] = set()
        for raised, readers in log.standing(CardRaised):
            number = raised["approval"]
            self._end(
                CardEnded(pane=raised["pane"], approval=number, status="withdrawn", reason="the host ended"), readers
            )
        for approval in approvals.pending.values():
            self._on_progress(approval)
        approvals.progressed.connect(self._on_progress)

    def _on_progress(self, approval: Approval) -> None:
        card = approval.card
        caller = card.caller
        pane = caller.pane.id if caller.pane else None
        if approval.status == "pending":
            self._raised.add(approval.id)
            raised = CardRaised(pane=pane, approval=approval.id, card=card.kind, caller=caller.name, text=card.sentence)
            self._log.record(raised, [caller.key], f"card {approval.id}")
        elif approval.id in self._raised:
            self._raised.remove(approval.id)
            ended = CardEnded(pane=pane, approval=approval.id, status=approval.status, reason=approval.reason)
            self._end(ended, [caller.key])

    def _end(self, event: CardEnded, readers: list[str]) -> None:
        self._log.record(event, readers, f"card {event.approval}", is_last=True)
