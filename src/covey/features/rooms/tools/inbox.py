"""`inbox`: collect mail, or wait for some."""

import time
from typing import Annotated

from pydantic import Field, PrivateAttr

from covey.access.policy.policy import Group
from covey.agents.delivery.call_receipts import CallReceipt, CallReceipts
from covey.api.arguments import MAX_WAIT, Args, briefly
from covey.api.redaction_kinds import Prose
from covey.api.results import Waited
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.waits import awaiting
from covey.features.rooms import mail_format
from covey.features.rooms.mail import HandOver, Mail
from covey.features.rooms.membership import Membership
from covey.features.rooms.views import MessageView
from covey.workspace.pane import Pane

LEFT_IN_INBOX = "You have mail. It was not put in this answer, as you had stopped waiting; `inbox` collects it."


class InboxArgs(Args):
    timeout: Annotated[float, Field(ge=0, le=MAX_WAIT), briefly("seconds to wait, default 0", "seconds")] = 0


class Collected(Waited, Prose):
    whole = True

    messages: list[MessageView] = Field(default_factory=list)
    more: int = 0
    _hand_over: HandOver | None = PrivateAttr(default=None)

    @classmethod
    def of(cls, hand_over: HandOver) -> "Collected":
        collected = cls(messages=[MessageView.of(*letter) for letter in hand_over.letters], more=hand_over.more)
        collected._hand_over = hand_over
        return collected

    @property
    def hand_over(self) -> HandOver | None:
        return self._hand_over

    def plain(self) -> str:
        if self._hand_over is None and self.more:
            return LEFT_IN_INBOX
        if self._hand_over is None:
            return "No mail came in that time; call `inbox` again to go on waiting." if self.timed_out else "No mail."
        return mail_format.letters(self._hand_over.letters, self.more)

    def source(self) -> str | None:
        others = dict.fromkeys(message.sender for message in self.messages if message.role != "owner")
        return ", ".join(list(others)[:5]) or None


class Inbox(Tool[InboxArgs, Collected]):
    name = "inbox"
    description = "Collect your mail and helpers' late answers, or wait for one."
    group = Group.TALKING
    changes_nothing = True
    # Mail is collected by its reader alone.
    late_outcome = "dropped"
    examples = ("inbox --timeout 300",)
    known_as = ("mail",)

    mail: Mail
    membership: Membership
    receipts: CallReceipts

    async def plan(self, call: Call, args: InboxArgs) -> Plan[Collected]:
        def act() -> Collected:
            self.membership.enrol(call)
            return Collected()

        return Plan("read its mail", giving(act))

    async def follow(self, call: Call, args: InboxArgs, result: Collected, seconds: float) -> Collected:
        call.on_loss(self.name, {"timeout": seconds})
        reader = call.caller.key
        pane = call.caller.pane
        await self.receipts.conclude(pane)
        if pane and args.timeout and self.receipts.watcher_of(pane):
            return await self._wait_as_agent(pane, reader, seconds)
        with awaiting("Waiting for mail"):
            await self.mail.await_mail(reader, seconds)
        hand_over = self.mail.take(reader)
        return Collected.of(hand_over) if hand_over else Collected(timed_out=args.timeout > 0)

    async def _wait_as_agent(self, pane: Pane, reader: str, seconds: float) -> Collected:
        """Wait for an agent's mail, and take it only if the agent still waits too."""
        asked = time.time()
        with self.receipts.following(pane) as wait:
            if wait.abandoned:
                # A script that outlives its turn may ask again and again, so only new mail ends its wait.
                await self.mail.await_arrival(reader, seconds)
            else:
                await self.mail.await_mail(reader, seconds)
        if wait.abandoned:
            left = len(self.mail.unread(reader))
            return Collected(more=left, timed_out=not left)
        if (hand_over := self.mail.take(reader)) is None:
            return Collected(timed_out=True)
        first, _ = hand_over.letters[0]
        self.receipts.expect(CallReceipt(pane, asked, first.text, hand_over.require_confirmation()))
        return Collected.of(hand_over)
