"""Send one call to another machine and bring its answer back, going on with a wait after the link has dropped."""

import asyncio
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from pydantic import PrivateAttr, ValidationError, model_serializer

from covey.access.policy.policy import Group
from covey.api.answer import REDACTED
from covey.api.arguments import DEFAULT_WAIT, MACHINE, MAX_WAIT
from covey.api.numbering import own_id
from covey.api.redaction_kinds import Prose
from covey.api.results import Result
from covey.api.tool import AnyTool, Call
from covey.base import call_clock
from covey.base.errors import WAIT_RAN_OUT, TimedOutError
from covey.base.hints import advice, use
from covey.base.ids import Sentence
from covey.base.signals import Signal, until
from covey.base.text import one_line, printable
from covey.base.waits import Awaited, awaiting
from covey.features.events.tools.events import LaterPage
from covey.features.machines import ssh
from covey.features.machines.channel import LinkLost
from covey.features.machines.machines import Machine, Machines, describe_caller
from covey.features.machines.protocol import CallReport, CallStanding, RemoteCall, RemoteReply
from covey.features.panes.tools.attach import Attach
from covey.features.panes.tools.launch import Executable
from covey.features.waiting.several_turns import SeveralTurns
from covey.features.waiting.tools.wait import Wait
from covey.workspace.programs import Program

# For an answer to come after the far end's own wait has run out.
LATE_SECONDS = 60.0
# A wait that is made again and again, for as long as a card is shown, takes at least this.
_SHORTEST_SECONDS = 1.0
# A call can learn that its link is lost a moment before the machine is marked so.
LOST_SECONDS = 1.0
_OUTCOMES = ("turn", "approval")
"""The arguments of `wait` that name something whose outcome can also come as mail."""


class RemoteResult(Prose):
    """Another machine's answer. It is only ever words and fields, so no door does anything on the strength of it.

    That machine has applied the rules for output where they belong.
    """

    _reply: RemoteReply = PrivateAttr()
    _machine: str = PrivateAttr()

    @classmethod
    def of(cls, machine: Machine, reply: RemoteReply) -> "RemoteResult":
        answer = cls()
        answer._reply = reply
        answer._machine = machine.name
        return answer

    @model_serializer
    def _fields(self) -> dict[str, Any]:
        return self._reply.fields | {MACHINE: self._machine}

    def plain(self) -> str:
        return printable(f"{self._reply.plain}")

    def source(self) -> str:
        return f"the machine {self._machine}"

    def exit_code(self) -> int:
        return self._reply.exit_code


class Forwarder:
    """Sends calls to other machines, and keeps track of what those calls have set going there."""

    def __init__(self, machines: Machines) -> None:
        self.collected: Signal[Machine, str, str] = Signal()
        """Emitted when the caller with this key has been told how that turn or approval ended."""
        self.answered: Signal[Machine, Call, str, RemoteReply] = Signal()
        """Emitted when a call that waited for that turn or approval is about to return its outcome."""
        self.owed: Counter[tuple[Machine, str]] = Counter()
        """For each agent here, the number of calls whose outcomes may yet come as mail."""
        self.showing: Counter[Machine] = Counter()
        """For each machine, the number of the owner's calls that are bringing something there into view."""
        self._machines = machines

    def forget(self, caller_key: str) -> None:
        for gone in [one for one in self.owed if one[1] == caller_key]:
            del self.owed[gone]

    async def forward(self, call: Call, tool: AnyTool, machine: Machine, arguments: dict[str, object]) -> Result:
        """Make a call on another machine. The arguments have every address as that machine knows it."""
        if isinstance(tool, Attach) and call.env:
            argv = ssh.attach(machine.target or "", machine.command, str(arguments.get("pane", "")))
            return Executable(program=Program(argv, call.env))
        if not call.caller.acts_for_owner and tool.group is not Group.READING:
            self.owed[machine, call.caller.key] += 1
        shows = 1 if call.caller.acts_for_owner and tool.group is Group.SHOWING else 0
        self.showing[machine] += shows
        try:
            if isinstance(call, LaterPage):
                return RemoteResult.of(
                    machine, await self._ask_for_as_long_as_linked(call, machine, tool.name, arguments)
                )
            return RemoteResult.of(machine, await self._ask_until_answered(call, machine, tool.name, arguments))
        finally:
            self.showing[machine] -= shows

    async def _ask_for_as_long_as_linked(
        self, call: Call, machine: Machine, name: str, arguments: dict[str, object]
    ) -> RemoteReply:
        """Make a call that only reads, and make it again whenever the link is back."""
        while True:
            try:
                return await self._ask_until_answered(call, machine, name, arguments)
            except LinkLost:
                await until(lambda: machine.state != "connected", self._machines.changed, timeout=LOST_SECONDS)
                if not await self._machines.await_link(machine, None):
                    raise

    async def _ask_until_answered(
        self, call: Call, machine: Machine, name: str, arguments: dict[str, object]
    ) -> RemoteReply:
        """Make a call, and never again if it acts. Once it is only waiting, the wait goes on when the link is back."""
        deadline = call.began + _timeout_of(arguments)
        wait = arguments if name == Wait.name else None
        clock = call_clock.current()
        awaited = Awaited(f"Waiting for {machine.name}")
        reported: Signal[()] = Signal()

        def hear(body: bytes) -> None:
            nonlocal wait, deadline, awaited
            report = CallReport.model_validate_json(body).root
            if isinstance(report, CallStanding):
                cards = list(map(machine.numbering.id, report.cards))
                awaited = Awaited(f"On {machine.name}: {report.words}", cards=cards)
                reported.emit()
                return
            wait = report.model_dump(exclude_none=True)
            deadline = min(deadline, (clock.now() if clock else time.monotonic()) + report.timeout)
            call.on_loss(Wait.name, _as_written_here(machine, wait) | {"timeout": report.timeout})

        while True:
            lost = clock.lost() if clock else 0.0
            try:
                if wait is None:
                    await self._machines.channel(machine)
                invocation = RemoteCall(
                    who=describe_caller(call.caller),
                    tool=name,
                    arguments=arguments,
                    door=call.door,
                    columns=call.columns,
                    is_attended=clock is not None,
                )
                # The owner's command can be interrupted, and some, such as `open --wait`, have no end of their own.
                is_owners_command = call.caller.is_owner and call.env
                async with asyncio.timeout(None if is_owners_command else _timeout_of(arguments) + LATE_SECONDS):
                    with awaiting(lambda: awaited, reported):
                        reply = await self._machines.ask(machine, "call", invocation.packed(), RemoteReply, hear)
            except TimeoutError:
                raise TimedOutError(f"{machine.name} has not answered; the call may or may not have run.") from None
            except LinkLost:
                if wait is None or machine not in self._machines:
                    raise
                with awaiting(f"Waiting for the link to {machine.name} to come back"):
                    is_back = await self._machines.await_link(machine, deadline - call_clock.now())
                if not is_back:
                    return _link_still_down(machine, wait)
                name = Wait.name
                arguments = wait | {"timeout": max(0.0, deadline - call_clock.now())}
                continue
            if wait and clock and reply.exit_code == WAIT_RAN_OUT and clock.lost() > lost + _SHORTEST_SECONDS / 2:
                # The far end's time has run on while the person here was deciding a card.
                name = Wait.name
                arguments = wait | {"timeout": max(_SHORTEST_SECONDS, deadline - clock.now())}
                continue
            reply = _renumbered(machine, reply)
            if wait and "turns" in reply.fields:
                self._announce_turns(call, machine, wait, reply)
            elif wait and reply.exit_code != WAIT_RAN_OUT:
                self._announce_outcome(call, machine, wait, reply, collected=name == Wait.name)
            return reply

    def _announce_turns(self, call: Call, machine: Machine, wait: Mapping[str, object], reply: RemoteReply) -> None:
        """Announce the outcome of each of several turns that has ended."""
        with suppress(ValidationError):
            for turn in SeveralTurns.model_validate(reply.fields).turns:
                if turn.ended and own_id(turn.turn) in _ids(wait, "turn"):
                    own = RemoteReply(plain=turn.plain(), fields={}, exit_code=turn.exit_code())
                    self._announce_outcome(call, machine, {"turn": own_id(turn.turn)}, own, collected=True)

    def _announce_outcome(
        self, call: Call, machine: Machine, wait: Mapping[str, object], reply: RemoteReply, collected: bool
    ) -> None:
        for about in [f"{kind} {number}" for kind in _OUTCOMES for number in _ids(wait, kind)]:
            if collected:
                self.collected.emit(machine, call.caller.key, about)
            if reply.fields.get("ended", True):
                self.answered.emit(machine, call, about, reply)


@cache
def _classes_by_name(kind: type[Result]) -> dict[str, type[Result]]:
    """Return a class of result and all that descend from it."""
    below = (_classes_by_name(child) for child in kind.__subclasses__())
    return {kind.__name__: kind} | {name: one for classes in below for name, one in classes.items()}


def _renumbered(machine: Machine, reply: RemoteReply) -> RemoteReply:
    """Renumber a reply's fields by the class of its result. The far end has done that already, unless it lies."""
    fields = machine.numbering.json(reply.fields, _classes_by_name(Result).get(reply.result, Result))
    if REDACTED in reply.fields:
        fields[REDACTED] = reply.fields[REDACTED]
    return reply.model_copy(update={"fields": fields})


def _timeout_of(arguments: Mapping[str, object]) -> float:
    """Return a call's timeout. One that is not valid is the far end's to refuse."""
    with suppress(TypeError, ValueError, OverflowError):
        seconds = float(str(arguments.get("timeout")))
        if 0 <= seconds <= MAX_WAIT:
            return seconds
    return DEFAULT_WAIT


def _ids(wait: Mapping[str, object], name: str) -> list[int]:
    """Return the valid ids in an argument of `wait`, which has one or a list."""
    given = wait.get(name)
    words = map(str, given) if isinstance(given, list) else str(given).split(",")
    return [int(word) for word in words if word.isdecimal() and len(word) < 16]


def _as_written_here(machine: Machine, wait: Mapping[str, object]) -> dict[str, object]:
    """Return what a `wait` on another machine is for, with the addresses that it has on this one."""
    written: dict[str, object] = {"pane": f"{machine.name}:{wait['pane']}"} if "pane" in wait else {}
    for name in (*_OUTCOMES, "command"):
        numbers = [machine.numbering.id(number) if name in _OUTCOMES else number for number in _ids(wait, name)]
        if numbers:
            written[name] = ",".join(map(str, numbers)) if numbers[1:] else numbers[0]
    return written


def _link_still_down(machine: Machine, wait: Mapping[str, object]) -> RemoteReply:
    """Return the answer to a wait whose time ran out while the link was down."""
    written = _as_written_here(machine, wait)
    ids = {name: value for name, value in written.items() if name != "pane"}
    pane = [one_line(str(written["pane"]))] if "pane" in written else []
    again = use("wait", *pane, **{name: str(value) for name, value in ids.items()}) if ids else "the same `wait`"
    reason = Sentence(
        f"The link to {machine.name} is down, and the work there goes on.", advice(" Go on waiting with ", again, ".")
    )
    fields = {"status": "link down", "timed_out": True, "reason": str(reason), **ids}
    return RemoteReply.model_construct(plain=reason, fields=fields, exit_code=WAIT_RAN_OUT)
