"""Mail for other machines. It waits in an inbox of the machine's own, on disk, until that machine has stored it."""

import asyncio
import logging
from dataclasses import dataclass

from covey.access.identity import device_rights
from covey.access.policy.policy import Group, Policy
from covey.api.tool import Call
from covey.base.backoff import Backoff
from covey.base.errors import CoveyError, NotAllowedError, StorageError, UsageError
from covey.base.signals import Signal, background, until
from covey.base.text import one_line
from covey.features.machines.channel import remote_failure
from covey.features.machines.machines import Machine, Machines, describe_guest
from covey.features.machines.protocol import Letter, LetterReceipt
from covey.features.machines.routing import Router
from covey.features.rooms.mail import Mail
from covey.features.rooms.membership import Membership
from covey.features.rooms.messages import Message, MessageHistory, Sender
from covey.features.rooms.remote_mail import RemoteMail, RemoteReader
from covey.features.rooms.tools.wake import Wake
from covey.store.database import Database

RECEIPT_SECONDS = 10.0
# After a failure that is not the letter's fault, such as a full disk at either end.
FIRST_RETRY = 0.01
SLOWEST_RETRY = 5.0
log = logging.getLogger(__name__)


@dataclass
class Outbox(RemoteMail):
    """Carries mail to other machines, and keeps it while their links are down."""

    machines: Machines
    router: Router
    mail: Mail
    history: MessageHistory
    membership: Membership
    policy: Policy
    database: Database

    def __post_init__(self) -> None:
        self._senders: dict[Machine, asyncio.Task[None]] = {}
        self._awaited: dict[int, LetterReceipt | None] = {}
        self._answered: Signal[()] = Signal()
        self.machines.linked.connect(self._start_sending)
        self.machines.removed.connect(self.database.write_behind.listener(self._return_to_senders))
        self.mail.arrived.connect(self._arrived)

    def locate(self, call: Call, to: str) -> RemoteReader | None:
        machine, address = self.router.locate_pane(to)
        if machine is None:
            return None
        if call.relayed:
            raise NotAllowedError("Mail from another machine is not passed on to a third.")
        if address is None:
            raise UsageError(f"Name the reader too, as in {machine.name}:claude-1.")
        return RemoteReader(machine.name, machine.key, str(address))

    def ask_to_wake(self, call: Call, reader: RemoteReader, number: int) -> str | None:
        refusal = self.policy.refusal(call.caller, "wake", Group.ACTING)
        if device := call.caller.device:
            refusal = device_rights.refusal(device.rights, Wake.for_devices[0].needs, "use `wake`")
        if refusal is None:
            self.mail.mark(reader.inbox, [number], "wanted")
        return refusal

    async def receipt(self, reader: RemoteReader, number: int, seconds: float) -> str:
        machine = self.machines.named(reader.machine)

        def settled() -> bool:
            return number not in self.mail.unread(machine.key)

        self._awaited[number] = None
        try:
            signals = self._answered, self.machines.changed
            await until(lambda: settled() or machine.state == "down", *signals, timeout=min(seconds, RECEIPT_SECONDS))
        finally:
            receipt = self._awaited.pop(number, None)
        if receipt is None:
            why = "is down" if machine.state == "down" else "is slow"
            return "" if settled() else f" The link to {machine.name} {why}; the message is kept until it arrives."
        if receipt.refused:
            raise remote_failure(receipt.code, f"On {machine.name}: {one_line(receipt.note)}")
        return f" On {machine.name}: {one_line(receipt.note)}" if receipt.note else ""

    def _arrived(self, reader: str, message: Message) -> None:
        for machine in self.machines:
            if machine.key == reader:
                self._start_sending(machine)

    def _start_sending(self, machine: Machine) -> None:
        if machine not in self._senders:
            self._senders[machine] = background(self._send_all(machine))

    async def _send_all(self, machine: Machine) -> None:
        """Send a machine's letters one at a time, which keeps their order."""
        backoff = Backoff(FIRST_RETRY, SLOWEST_RETRY)
        try:
            while machine.state == "connected" and (box := self.mail.unread(machine.key)):
                number, unread = next(iter(box.items()))
                message = self.history.get(number)
                letter = _letter(machine, message, unread.wake == "wanted")
                try:
                    # A power cut must not give this letter's id to another, which that machine would take for a repeat.
                    await self.database.synced()
                    receipt = await self.machines.ask(machine, "letter", letter.packed(), LetterReceipt)
                    self._settle(machine, message, receipt)
                    backoff.reset()
                except CoveyError as error:
                    if not backoff.pauses:
                        log.info("Mail for %s has to wait. %s", machine.name, error)
                    await backoff.wait()
        finally:
            del self._senders[machine]

    def _settle(self, machine: Machine, message: Message, receipt: LetterReceipt) -> None:
        if message.id in self._awaited:
            self._awaited[message.id] = receipt
        elif receipt.refused and message.kind == "message":
            # Not in Covey's own name, since the reason is in that machine's words.
            news = f"Your message #{message.id} to {message.addressee} was not delivered: {one_line(receipt.note)}"
            self.database.write_behind.add(lambda: self._tell_sender(message, news, machine))
        self.mail.discard(machine.key, [message.id])
        self._answered.emit()

    def _tell_sender(self, message: Message, news: str, machine: Machine) -> None:
        try:
            self.membership.tell(message.sender_key, news, Sender(f"{machine.name}:", machine.key, "guest"))
        except StorageError:
            raise
        except CoveyError as error:
            log.warning("The sender of message %d cannot be told that it was refused. %s", message.id, error)

    def _return_to_senders(self, machine: Machine) -> None:
        refusal = LetterReceipt(refused=True, note="The machine was removed.")
        for number in list(self.mail.unread(machine.key)):
            self._settle(machine, self.history.get(number), refusal)


def _letter(machine: Machine, message: Message, wake: bool) -> Letter:
    return Letter(
        id=message.id,
        who=None if message.role == "owner" else describe_guest(message.sender_key, message.sender),
        to=(message.addressee_key or "").removeprefix(f"{machine.key} "),
        text=message.text,
        wake=wake,
        about=message.once if message.kind == "outcome" else None,
    )
