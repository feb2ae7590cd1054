"""The machines that this one is linked with: those it reaches, and those that reach it."""

import itertools
import re
import secrets
import time
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import asdict, dataclass, field
from typing import Literal, TypeVar

from covey.access.identity.callers import OWNER, SCRIPT, Caller, on_device, pane_of_key
from covey.access.identity.devices import Device
from covey.access.identity.remote_callers import from_machine, machine_key, machine_of
from covey.api.numbering import MAX_NUMBER, CallerNumberings, Numbering, machine_number
from covey.base.errors import (
    AlreadyExistsError,
    CoveyError,
    LimitError,
    NotAllowedError,
    NotFoundError,
    UnsupportedError,
    UsageError,
)
from covey.base.hints import advised, use
from covey.base.signals import Signal, until
from covey.features.machines.channel import Channel, Incoming, LinkLost, ProtocolViolation
from covey.features.machines.protocol import CallerDescription, LinkMessage
from covey.store.database import Database

RESERVED = ("tmux", "herdr", "guest")
"""The words that stand before a colon in other addresses."""
MAX_MACHINES = 50
_NAME = re.compile(r"[a-z][a-z0-9-]{0,31}")
_COLUMNS = ("id", "name", "target", "command", "alias", "identity", "received", "receipt")
# A link that is being made, as it is just after a restart, is worth this wait.
CONNECTING_SECONDS = 10.0
LinkState = Literal["connecting", "connected", "down"]
S = TypeVar("S", bound=LinkMessage)


def checked_machine_name(name: str) -> str:
    name = name.lower()
    if not _NAME.fullmatch(name):
        raise UsageError("A machine's name has 1 to 32 letters a-z, digits and dashes, and begins with a letter.")
    if name in RESERVED:
        raise UsageError(f"The name {name!r} is reserved; choose another.")
    return name


@dataclass(eq=False)
class Machine:
    """A linked machine. It is far if this one reaches it through SSH, and near if it reaches this one."""

    id: int
    name: str
    target: str | None = None
    """What `ssh` is given. None for a machine that reaches this one."""
    command: str | None = None
    """The path of `covey` there, if that is not on its PATH."""
    alias: str | None = None
    """The name that it is asked to call this machine."""
    identity: str | None = None
    received: int = 0
    """The id of its last letter."""
    receipt: str | None = None
    """The answer to that letter."""
    state: LinkState = "down"
    problem: str | None = None
    since: float = field(default_factory=time.time)
    channel: Channel | None = None
    numbered_as: Numbering | None = None
    """The way in which a near machine shows this one's ids."""
    asked_to_start: bool = False
    """Whether a near machine's latest link asked for what `covey start` does."""

    @property
    def key(self) -> str:
        return machine_key(self.id)

    @property
    def numbering(self) -> Numbering:
        return Numbering(self.id, self.name)

    def caller(self, who: CallerDescription | None) -> Caller:
        """Return what a caller of that machine is here. Only one that has logged in here speaks for the owner."""
        if self.target is None:
            if who is None:
                return OWNER
            if who.is_script:
                return SCRIPT
            if who.rights is not None:
                return on_device(Device(-self.id, f"{who.name} via {self.name}", who.rights, b"", None))
        who = who or CallerDescription(key=OWNER.key, name="owner")
        return from_machine(self.id, self.name, who.key, who.name)

    def tell(self, subject: str, body: bytes = b"", number: int = 0) -> None:
        if self.channel:
            self.channel.tell(subject, body, number)

    def down(self) -> LinkLost:
        return LinkLost(f"The link to {self.name} is down. {self.problem or ''}".strip())


def describe_caller(caller: Caller) -> CallerDescription | None:
    """Describe a caller to another machine. None stands for the owner."""
    if caller.is_owner:
        return None
    if caller is SCRIPT:
        return CallerDescription(key=caller.key, name=caller.name, is_script=True)
    if device := caller.device:
        return CallerDescription(key=caller.key, name=device.name, rights=device.rights)
    return describe_guest(caller.key, caller.name)


def describe_guest(key: str, name: str) -> CallerDescription:
    """Describe a pane or a guest, under a name at which mail reaches it."""
    pane = pane_of_key(key)
    if pane is not None and not re.fullmatch(r"[\w.:-]{1,64}", name, re.ASCII):
        name = str(pane)
    return CallerDescription(key=key[:300], name=name)


def _numbering_fact(machine: Machine) -> str:
    return f"numbering on {machine.key}"


@dataclass
class LinkHandlers:
    """The handlers, by subject, of all that one kind of machine may ask or tell this one."""

    questions: dict[str, Callable[[Machine, Incoming], Awaitable[bytes]]] = field(default_factory=dict)
    notes: dict[str, Callable[[Machine, Incoming], None]] = field(default_factory=dict)


class Machines(CallerNumberings):
    """The stored list of linked machines, with the state and the channel of each link."""

    def __init__(self, database: Database) -> None:
        self.changed: Signal[()] = Signal()
        self.linked: Signal[Machine] = Signal()
        self.unlinked: Signal[Machine] = Signal()
        self.removed: Signal[Machine] = Signal()
        self.from_far = LinkHandlers()
        self.from_near = LinkHandlers()
        self._database = database
        self._all = {row["id"]: Machine(**row) for row in database.load("machines")}
        for machine in self._all.values():
            if stored := database.fact(_numbering_fact(machine)):
                machine.numbered_as = Numbering(**stored)

    def __iter__(self) -> Iterator[Machine]:
        return iter(list(self._all.values()))

    def __contains__(self, machine: Machine) -> bool:
        return self._all.get(machine.id) is machine

    @property
    def identity(self) -> str:
        """The random text that tells this Covey from any other."""
        if self._database.fact("identity") is None:
            self._database.set_fact("identity", secrets.token_hex(16))
        return str(self._database.fact("identity"))

    def far(self) -> list[Machine]:
        return [machine for machine in self._all.values() if machine.target]

    def find(self, name: str) -> Machine | None:
        return next((machine for machine in self._all.values() if machine.name == name.lower()), None)

    def named(self, name: str) -> Machine:
        if machine := self.find(name):
            return machine
        raise NotFoundError(advised(f"There is no machine {name[:40]!r}", use("machine list"), " lists them"))

    def by_remote_id(self, number: int) -> Machine | None:
        """Return the far machine that the id of a pane, tab, turn or the like belongs to."""
        machine = self._all.get(machine_number(number))
        return machine if machine and machine.target else None

    def check_can_add(self, name: str) -> None:
        if self.find(name):
            raise AlreadyExistsError(f"There is already a machine named {name}; remove it, or choose another name.")
        if len(self._all) >= MAX_MACHINES:
            raise LimitError(f"There are {MAX_MACHINES} machines, which is the limit; remove one first.")

    def add(self, machine: Machine) -> Machine:
        self.check_can_add(machine.name)
        # A number rests for as long as can be, so that an id from a machine that was removed leads nowhere.
        last = self._database.fact("last machine") or 0
        numbers = ((last + step) % MAX_NUMBER + 1 for step in range(MAX_NUMBER))
        machine.id = next(number for number in numbers if number not in self._all)
        self._store(machine)
        self._all[machine.id] = machine
        self.changed.emit()
        return machine

    def keep_number(self, machine: Machine) -> None:
        """Use up a machine's number, once it has been linked. A failed try uses up none."""
        self._database.set_fact("last machine", machine.id)

    def admit(self, identity: str, wish: str) -> Machine:
        """Return the machine that has logged in here, added if it is new. It keeps the name that it first got."""
        if known := next((one for one in self if one.target is None and one.identity == identity), None):
            return known
        names = itertools.chain([checked_machine_name(wish)], (f"{wish[:28]}-{n}" for n in itertools.count(2)))
        machine = self.add(Machine(0, next(name for name in names if not self.find(name)), identity=identity))
        self.keep_number(machine)
        return machine

    def set_numbering(self, machine: Machine, numbering: Numbering) -> None:
        """Store how a machine that reaches this one shows its ids, for mail that is written while its link is down."""
        if numbering != machine.numbered_as:
            self._database.set_fact(_numbering_fact(machine), asdict(numbering))
            machine.numbered_as = numbering

    def numbering_for(self, caller_key: str) -> Numbering | None:
        key = machine_of(caller_key)
        return next((machine.numbered_as for machine in self._all.values() if machine.key == key), None)

    def save(self, machine: Machine) -> None:
        if machine in self:
            self._store(machine)

    def _store(self, machine: Machine) -> None:
        self._database.insert("machines", **{name: getattr(machine, name) for name in _COLUMNS})

    def remove(self, machine: Machine) -> None:
        if machine not in self:
            return
        self._database.execute("DELETE FROM machines WHERE id = ?", machine.id)
        if machine.numbered_as:
            self._database.set_fact(_numbering_fact(machine), None)
        del self._all[machine.id]
        self._unlink(machine)
        self.removed.emit(machine)
        self.changed.emit()

    def mark(self, machine: Machine, state: LinkState, problem: str | None = None) -> None:
        if (machine.state == "connected") != (state == "connected"):
            machine.since = time.time()
        machine.state = state
        machine.problem = problem
        if state == "connected":
            self.linked.emit(machine)
        self.changed.emit()

    async def serve(self, machine: Machine, channel: Channel) -> None:
        """Serve a link until it ends. It replaces any earlier one, which may not yet be known to be dead."""
        handlers = self.from_far if machine.target else self.from_near

        async def answer(incoming: Incoming) -> bytes:
            if (handler := handlers.questions.get(incoming.subject)) is None:
                raise NotAllowedError("A linked machine may leave mail here, and nothing else.")
            try:
                body = await handler(machine, incoming)
            except CoveyError as error:
                raise machine.numbered_as.error(error) if machine.numbered_as else error from None
            # A call has waited in the dispatch already.
            if incoming.subject != "call":
                await self._database.synced()
            return body

        def hear(incoming: Incoming) -> None:
            if (handler := handlers.notes.get(incoming.subject)) is None:
                raise ProtocolViolation("a message that it may not send")
            handler(machine, incoming)

        self._unlink(machine)
        machine.channel = channel
        try:
            await channel.serve(answer, hear)
        finally:
            if machine.channel is channel:
                self._unlink(machine)

    def _unlink(self, machine: Machine) -> None:
        if channel := machine.channel:
            machine.channel = None
            channel.close()
            # One that fails as it is being made is marked by the dialer, which knows why.
            if machine.state != "connecting":
                self.mark(machine, "down")
            self.unlinked.emit(machine)

    async def await_link(self, machine: Machine, seconds: float | None) -> bool:
        await until(lambda: machine.state == "connected" or machine not in self, self.changed, timeout=seconds)
        return machine.state == "connected"

    async def channel(self, machine: Machine) -> Channel:
        """Return a machine's channel, waiting a little for a link that is being made."""
        await until(lambda: machine.state != "connecting" or machine.problem, self.changed, timeout=CONNECTING_SECONDS)
        if machine.channel is None or machine.state != "connected":
            raise machine.down()
        return machine.channel

    async def ask(
        self,
        machine: Machine,
        subject: str,
        body: bytes,
        expected: type[S],
        progress: Callable[[bytes], None] | None = None,
    ) -> S:
        return self.read_answer(machine, expected, await self.ask_bytes(machine, subject, body, progress))

    async def ask_bytes(
        self, machine: Machine, subject: str, body: bytes, progress: Callable[[bytes], None] | None = None
    ) -> bytes:
        """Ask a machine a question. Every failure names the machine, since its words are that machine's."""
        channel = await self.channel(machine)
        try:
            return await channel.ask(subject, body, progress)
        except LinkLost:
            raise LinkLost(
                f"The link to {machine.name} dropped during this call, which may or may not have run; "
                "check before you repeat it."
            ) from None
        except CoveyError as error:
            raise type(error)(f"On {machine.name}: {error}") from None

    def read_answer(self, machine: Machine, expected: type[S], body: bytes) -> S:
        try:
            return expected.model_validate_json(body)
        except ValueError:
            raise UnsupportedError(f"The answer from {machine.name} cannot be read; upgrade Covey on both.") from None
