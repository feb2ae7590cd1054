"""A turn or an approval that ends after its caller has stopped waiting comes back as mail, and wakes that caller."""

from collections.abc import Callable

from covey.access.approvals.queue import Approval, Approvals
from covey.access.identity.callers import OWNER, pane_key
from covey.access.identity.remote_callers import machine_of
from covey.agents.delivery.call_receipts import CallReceipt, CallReceipts
from covey.agents.delivery.queue import TypingQueue
from covey.agents.delivery.turns import Turn
from covey.api.answer import Answer
from covey.api.feature import Features
from covey.api.numbering import CallerNumberings
from covey.api.owner_approval import await_owner
from covey.api.tool import Call
from covey.base.errors import CoveyError
from covey.base.redact import redact
from covey.base.signals import background
from covey.features.prompts.answers import TurnResult, TurnWaiter
from covey.features.rooms.mail import Mail
from covey.features.rooms.messages import COVEY, MAX_TEXT, MessageHistory, Sender, clipped, new_message
from covey.features.rooms.rooms import Rooms
from covey.features.rooms.wake_limits import WakeLimits
from covey.store.database import Database
from covey.workspace.panes import Panes


class LateResultMailer:
    """Mails the outcomes that their callers did not wait for."""

    def __init__(
        self,
        rooms: Rooms,
        history: MessageHistory,
        mail: Mail,
        wake_limits: WakeLimits,
        turn_waiter: TurnWaiter,
        queue: TypingQueue,
        approvals: Approvals,
        receipts: CallReceipts,
        panes: Panes,
        numberings: CallerNumberings,
        database: Database,
        features: Features,
    ) -> None:
        self._late_outcomes = {tool.name: tool.late_outcome for tool in features.tools}
        self._numberings = numberings
        self._database = database
        self._rooms = rooms
        self._history = history
        self._mail = mail
        self._wake_limits = wake_limits
        self._turn_waiter = turn_waiter
        self._approvals = approvals
        self._receipts = receipts
        self._panes = panes
        self._reporting: set[str] = set()
        """The callers in whose name an outcome is being collected, to be mailed to them."""
        turn_waiter.turns.ended.connect(self._turn_ended)
        queue.parked.connect(self._turn_parked)
        turn_waiter.collected.connect(self._turn_collected)
        approvals.progressed.connect(self._approval_progressed)
        approvals.collected.connect(self._approval_collected)

    def _turn_ended(self, turn: Turn) -> None:
        self.take_back(turn.sender_key, f"turn {turn.id} parked")
        if not self._turn_waiter.is_awaited(turn):
            self._report_turn(turn)

    def _turn_parked(self, turn: Turn) -> None:
        """Tell a sender that no answer will come soon. That is not worth waking it for."""
        if turn.sender_key != OWNER.key and not self._turn_waiter.is_awaited(turn):
            text = self._result_for_sender(turn).plain()
            about = f"turn {turn.id} parked"
            self._database.write_behind.add(lambda: self.post(COVEY, turn.sender_key, text, about, expected=False))

    def _result_for_sender(self, turn: Turn) -> TurnResult:
        numbering = self._numberings.numbering_for(turn.sender_key)
        return numbering.model(TurnResult.of(turn)) if numbering else TurnResult.of(turn)

    def _report_turn(self, turn: Turn) -> None:
        sender = Sender(turn.handle, pane_key(turn.pane), "pane") if turn.reply else COVEY
        result = self._result_for_sender(turn)
        heading = f"[The answer to your turn {result.turn}]\n" if turn.reply else ""
        self.send(sender, turn.sender_key, heading + result.plain(), f"turn {turn.id}")

    def _turn_collected(self, reader: str, turn: Turn) -> None:
        self.take_back(reader, f"turn {turn.id}")
        if reader == turn.sender_key:
            self.report_if_unread(
                reader, turn.created, turn.reply or turn.reason or "", lambda: self._report_turn(turn)
            )

    def _approval_collected(self, reader: str, approval: Approval) -> None:
        self.take_back(reader, f"approval {approval.id}")
        late_outcome = self._late_outcomes.get(approval.card.tool)
        began_turn = late_outcome == "turn" and approval.granted and not approval.error
        if reader == approval.card.caller.key and late_outcome != "dropped" and not began_turn:
            answer = approval.answers[0][0] if approval.answers and approval.answers[0] else ""
            self.report_if_unread(reader, approval.created, answer, lambda: background(self._report(approval)))

    def report_if_unread(self, reader: str, asked: float, text: str, report: Callable[[], object]) -> None:
        """Report an outcome after all, if the call that is given it turns out to be one that its agent has left."""

        def settle(was_read: bool) -> None:
            if not was_read:
                report()

        member = self._rooms.members.get(reader)
        pane = self._panes.get(member.pane) if member else None
        if pane and reader not in self._reporting:
            self._receipts.expect(CallReceipt(pane, asked, text, settle))

    def _approval_progressed(self, approval: Approval) -> None:
        reported = self._late_outcomes.get(approval.card.tool) != "dropped"
        if reported and approval.finished and approval.told_pending and not approval.waiters:
            background(self._report(approval))

    async def _report(self, approval: Approval) -> None:
        caller = approval.card.caller
        numbering = self._numberings.numbering_for(caller.key)
        self._reporting.add(caller.key)
        try:
            result = await await_owner(self._approvals, approval, Call(caller), 0)
        except CoveyError as error:
            outcome = redact(str(numbering.error(error) if numbering else error))
        else:
            if isinstance(result, TurnResult) and not result.ended:
                return
            # Mail is prose, so what a program printed is redacted as output before it becomes mail.
            outcome = Answer(numbering.model(result) if numbering else result, caller).forwarded()
        finally:
            self._reporting.discard(caller.key)
        number = numbering.id(approval.id) if numbering else approval.id
        text = f"[Approval {number}, of your `{approval.card.tool}`, was {approval.status}]\n{outcome}"
        self.send(COVEY, caller.key, text, f"approval {approval.id}")

    def send(self, sender: Sender, reader: str, text: str, about: str) -> None:
        """Post an outcome now, or once the disk has room."""
        self._database.write_behind.add(lambda: self.post(sender, reader, text, about))

    def post(self, sender: Sender, reader: str, text: str, about: str, expected: bool = True) -> None:
        """Put an outcome in its reader's inbox, once. One that is not `expected` is ordinary mail, and wakes nobody."""
        member = self._rooms.members.get(reader)
        outbox = machine_of(reader)
        reads = outbox or (member and member.talks and self._rooms.is_present(member))
        if not reads or self._history.sent_once(about):
            return
        message = new_message(sender, clipped(text, MAX_TEXT // 4), "outcome" if expected else "message")
        message.address_to(self._rooms.handle(reader), reader)
        message.once = about
        self._mail.send(message, [outbox or reader], [])
        if expected and not outbox and not self._wake_limits.warning(sender.key):
            self._wake_limits.woke(sender.key, reader)
            self._mail.mark(reader, [message.id], "wanted")

    def take_back(self, reader: str, about: str) -> None:
        """Remove a mailed outcome from the inbox of a reader that has collected it by a call."""
        reader = machine_of(reader) or reader
        if self._mail.unread(reader) and (message := self._history.sent_once(about)):
            self._mail.discard(reader, [message.id])
