"""A turn or an approval that ends after its caller has stopped waiting comes back as mail, and wakes that caller."""

from covey.access.approvals import Approval, Approvals
from covey.access.callers import pane_key
from covey.access.visitors import outbox_for
from covey.agents.turns import Turn
from covey.errors import CoveyError
from covey.rooms.loops import Loops
from covey.rooms.mail import Mail
from covey.rooms.messages import COVEY, MAX_TEXT, History, Sender, clipped, said
from covey.rooms.rooms import Rooms
from covey.shortage import insist
from covey.signals import background
from covey.tools.agents.answers import Answers, TurnResult
from covey.tools.permission import await_owner
from covey.tools.tool import Call


class Latecomers:
    def __init__(
        self, rooms: Rooms, history: History, mail: Mail, loops: Loops, answers: Answers, approvals: Approvals
    ) -> None:
        self._rooms, self._history, self._mail, self._loops = rooms, history, mail, loops
        self._answers, self._approvals = answers, approvals
        answers.turns.ended.connect(self._turn_ended)
        answers.collected.connect(lambda key, turn: self.take_back(key, f"turn {turn.id}"))
        approvals.progressed.connect(self._approval_moved)
        approvals.collected.connect(lambda key, approval: self.take_back(key, f"approval {approval.id}"))

    def _turn_ended(self, turn: Turn) -> None:
        if not self._answers.is_awaited(turn):
            sender = Sender(turn.handle, pane_key(turn.pane), "pane") if turn.reply else COVEY
            heading = f"[The answer to your turn {turn.id}]\n" * bool(turn.reply)
            self._send(sender, turn.sender_key, heading + TurnResult.of(turn).plain(), f"turn {turn.id}")

    def _approval_moved(self, approval: Approval) -> None:
        # Whoever asked for a wake has nothing to do about its outcome, and mail is collected by its reader alone.
        reported = approval.card.tool not in ("wake", "inbox")
        if reported and approval.finished and approval.told_pending and not approval.waiters:
            background(self._report(approval))

    async def _report(self, approval: Approval) -> None:
        caller = approval.card.caller
        try:
            result = await await_owner(self._approvals, approval, Call(caller), 0)
        except CoveyError as error:
            outcome = str(error)
        else:
            if isinstance(result, TurnResult) and not result.ended:
                return
            outcome = result.plain()
        text = f"[Approval {approval.id}, of your `{approval.card.tool}`, was {approval.status}]\n{outcome}"
        self._send(COVEY, caller.key, text, f"approval {approval.id}")

    def _send(self, sender: Sender, reader: str, text: str, about: str) -> None:
        insist(lambda: self.post(sender, reader, text, about))

    def post(self, sender: Sender, reader: str, text: str, about: str, expected: bool = True) -> None:
        """One that another machine sends, and that its reader is not known to expect, is mail like any other."""
        member, outbox = self._rooms.members.get(reader), outbox_for(reader)
        reads = outbox or (member and member.talks and self._rooms.is_present(member))
        if not reads or self._history.sent_once(about):
            return
        message = said(sender, clipped(text, MAX_TEXT // 4), "outcome" if expected else "message")
        message.addressee, message.addressee_key, message.once = self._rooms.handle(reader), reader, about
        self._mail.send(message, [outbox or reader], [])
        if expected and not outbox and not self._loops.warning(sender.key):
            self._loops.woke(sender.key, reader)
            self._mail.mark(reader, [message.id], "wanted")

    def take_back(self, reader: str, about: str) -> None:
        reader = outbox_for(reader) or reader
        if self._mail.unread(reader) and (message := self._history.sent_once(about)):
            self._mail.discard(reader, [message.id])
