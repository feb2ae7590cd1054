"""Mail from other machines. Each letter is stored once, under this machine's policy."""

import time
from dataclasses import dataclass

from covey.access.approvals.queue import MAX_PENDING, Approvals
from covey.access.identity.remote_callers import machine_of
from covey.access.policy.policy import Group, Policy
from covey.api.arguments import DEFAULT_WAIT
from covey.api.dispatch import Dispatch
from covey.api.tool import Call
from covey.base.errors import CoveyError, LimitError, NotAllowedError, StorageError
from covey.base.ids import Sentence
from covey.base.text import printable
from covey.features.machines.channel import Incoming
from covey.features.machines.forwarding import Forwarder
from covey.features.machines.machines import Machine, Machines
from covey.features.machines.protocol import Letter, LetterReceipt, RemoteReply
from covey.features.rooms.late_results import LateResultMailer
from covey.features.rooms.messages import Sender
from covey.features.rooms.tools.message import Sent


@dataclass
class RemoteMailReceiver:
    """Delivers the letters that other machines send, and the outcomes of calls that were made there."""

    machines: Machines
    forwarder: Forwarder
    dispatch: Dispatch
    late_results: LateResultMailer
    policy: Policy
    approvals: Approvals

    def __post_init__(self) -> None:
        self.machines.from_far.questions["letter"] = self._receive
        self.machines.from_near.questions["letter"] = self._receive
        self.forwarder.collected.connect(self._collected)
        self.forwarder.answered.connect(self._answered)

    def _collected(self, machine: Machine, reader: str, about: str) -> None:
        self.late_results.take_back(reader, _outcome_key(machine, about))

    def _answered(self, machine: Machine, call: Call, about: str, reply: RemoteReply) -> None:
        """Mail an outcome from another machine, if the call that waited for it is one that its agent has left."""
        reader = call.caller.key
        kind, _, number = about.partition(" ")
        text = printable(reply.plain)

        def post() -> None:
            heading = f"[The outcome of your {kind} {machine.numbering.id(int(number))}]"
            sender = Sender(machine.name, machine.key, "guest")
            self.late_results.send(sender, reader, f"{heading}\n{text}", _outcome_key(machine, about))

        asked = time.time() - (time.monotonic() - call.began)
        self.late_results.report_if_unread(reader, asked, text, post)

    async def _receive(self, machine: Machine, incoming: Incoming) -> bytes:
        letter = Letter.model_validate_json(incoming.body)
        if letter.id > machine.received:
            refusal = None
            try:
                note = self._outcome(machine, letter) if letter.about else await self._message(machine, letter)
            except StorageError:
                # Not a refusal: with no receipt, its sender keeps it and tries again.
                raise
            except CoveyError as error:
                refusal = error.code
                note = error.sentence
            if machine.numbered_as:
                note = machine.numbered_as.sentence(note)
            # A host that dies just before this knows the letter again by its key.
            machine.received = max(machine.received, letter.id)
            machine.receipt = LetterReceipt(refused=bool(refusal), code=refusal, note=note).model_dump_json()
            self.machines.save(machine)
        return (machine.receipt or "{}").encode()

    async def _message(self, machine: Machine, letter: Letter) -> str:
        """Deliver a message, and return the note for its receipt."""
        cards = (one for one in self.approvals.pending.values() if machine_of(one.card.caller.key) == machine.key)
        if machine.target and sum(1 for _ in cards) >= MAX_PENDING:
            raise LimitError(f"{MAX_PENDING} of your machine's messages wait for the owner, which is the limit.")
        wake = letter.wake and machine.target is None
        arguments = {"to": letter.to, "text": letter.text, "wake": wake, "key": f"{machine.identity} {letter.id}"}
        # Its time is already up, so a card does not hold back the letters behind it.
        call = Call(machine.caller(letter.who), relayed=True, began=time.monotonic() - DEFAULT_WAIT)
        result = (await self.dispatch.call(call, "message", arguments)).result
        if not isinstance(result, Sent):
            return "The message waits for the owner's approval."
        unwoken = " Not woken: a linked machine may only leave mail." if letter.wake and not wake else ""
        return Sentence(result.note or "", unwoken)

    def _outcome(self, machine: Machine, letter: Letter) -> str:
        """Deliver the outcome of a call. It wakes its reader only if that reader did set something going there."""
        caller = machine.caller(letter.who)
        owed = self.forwarder.owed
        if machine.target is None or machine_of(letter.to):
            raise NotAllowedError("Nobody here waits for that.")
        asked = owed[machine, letter.to] > 0
        if not asked and not self.policy.allows("message", Group.TALKING):
            raise NotAllowedError("The owner has turned `message` off.")
        sender = Sender(caller.name, caller.key, "guest")
        about = _outcome_key(machine, letter.about or "")
        self.late_results.post(sender, letter.to, letter.text, about, expected=asked)
        if asked:
            owed[machine, letter.to] -= 1
        return ""


def _outcome_key(machine: Machine, about: str) -> str:
    """Return the key by which an outcome is mailed only once."""
    return f"{machine.key} {machine.identity} {about}"
