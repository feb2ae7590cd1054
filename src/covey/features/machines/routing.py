"""Calls whose pane, tab, workspace, turn or card is on another machine. No tool knows that it can be routed."""

import asyncio
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic import PrivateAttr, model_serializer

from covey.access.policy.policy import Group
from covey.api.arguments import DEFAULT_WAIT, MACHINE, MAX_WAIT
from covey.api.command import ACTION
from covey.api.dispatch import CallRouter
from covey.api.redaction_kinds import Prose
from covey.api.results import Result
from covey.api.tool import AnyTool, Call
from covey.base.errors import WAIT_RAN_OUT, CoveyError, UsageError
from covey.base.ids import IdKind
from covey.base.signals import Signal
from covey.base.text import one_line, printable
from covey.features.machines import ssh
from covey.features.machines.channel import LinkDown
from covey.features.machines.machines import RESERVED, Machine, Machines, who_is
from covey.features.machines.numbering import there
from covey.features.machines.protocol import Invocation, Reply, Sequel
from covey.features.panes.tools.attach import Attach
from covey.features.panes.tools.launch import Executable
from covey.workspace.programs import Program

# For an answer to come after the far end's own wait has run out.
LATE_SECONDS = 60.0


class RemoteResult(Prose):
    """Another machine's answer. It is only ever words and fields, so no door does anything on the strength of it.

    That machine has applied the rules for output where they belong.
    """

    _reply: Reply = PrivateAttr()
    _machine: str = PrivateAttr()

    @classmethod
    def of(cls, machine: Machine, reply: Reply) -> "RemoteResult":
        answer = cls()
        answer._reply = reply.model_copy(update={"fields": machine.numbering.apply(reply.fields)})
        answer._machine = machine.name
        return answer

    @model_serializer
    def _fields(self) -> dict[str, Any]:
        return self._reply.fields | {MACHINE: self._machine}

    def plain(self) -> str:
        return printable(self._reply.plain)

    def source(self) -> str:
        return f"the machine {self._machine}"

    def exit_code(self) -> int:
        return self._reply.exit_code


@dataclass(frozen=True)
class RoutedCall:
    """A call that is for another machine."""

    router: "Router"
    call: Call
    tool: AnyTool
    machine: Machine
    arguments: dict[str, object]
    """The arguments, with every address as that machine knows it."""

    @property
    def machine_name(self) -> str:
        return self.machine.name

    async def forward(self) -> Result:
        return await self.router.forward(self.call, self.tool, self.machine, self.arguments)


class Router(CallRouter):
    def __init__(self, machines: Machines) -> None:
        self.collected: Signal[Machine, str, str] = Signal()
        """The caller with this key has been told how that turn or approval ended."""
        self.answered: Signal[Machine, Call, str, Reply] = Signal()
        """This call, which waited for that turn or approval, is about to return its outcome."""
        self.owed: Counter[tuple[Machine, str]] = Counter()
        """For each agent here, the calls whose outcomes may yet come as mail."""
        self.showing: Counter[Machine] = Counter()
        """The owner's calls that are bringing something there into view."""
        self._machines = machines

    def locate(self, address: object) -> tuple[Machine | None, object]:
        """`NAME:` alone gives None for the address."""
        if isinstance(address, str) and ":" in address:
            name, _, rest = address.partition(":")
            machine = self._machines.find(name)
            return (machine, rest or None) if machine else (None, address)
        numeric = type(address) is int or (isinstance(address, str) and address.isdecimal() and len(address) < 16)
        if numeric and (machine := self._machines.holding(number := int(str(address)))):
            return machine, there(number) if isinstance(address, int) else str(there(number))
        return None, address

    def locate_pane(self, address: object) -> tuple[Machine | None, object]:
        """The same, but a machine that is not known is an error: nothing else stands before a colon here."""
        machine, local = self.locate(address)
        if not machine and isinstance(address, str) and ":" in address:
            prefix = address.partition(":")[0]
            machine = None if prefix.lower() in RESERVED else self._machines.named(prefix)
        return machine, local

    def route(self, call: Call, tool: AnyTool, arguments: Mapping[str, object]) -> RoutedCall | None:
        """None for a call that is this machine's own."""
        named = arguments.get(MACHINE)
        chosen = None if named is None else self._machines.named(str(named))
        found: set[Machine | None] = {chosen} if chosen else set()
        routed = {name: value for name, value in arguments.items() if name != MACHINE}

        def localised(kind: IdKind, address: object) -> object:
            machine, local = self.locate_pane(address) if kind is IdKind.PANE else self.locate(address)
            # `move box:1 --beside 2` must not act on a pane 2 that was never meant. A turn, or a tab's name, only
            # narrows down what another address has placed.
            narrows = kind is IdKind.TURN or (kind is IdKind.TAB and not str(address).isdecimal())
            if machine or not (chosen or narrows):
                found.add(machine)
            return local

        for name, kind in tool.addresses(arguments).items():
            if isinstance(value := routed.get(name), list):
                routed[name] = [localised(kind, item) for item in value]
            elif value is not None and (local := localised(kind, value)) is not value:
                routed[name] = local
        if (machine := next(filter(None, found), None)) is None:
            return None
        if len(found) > 1:
            raise UsageError(f"`{tool.name}` works within one machine, and these addresses are on several.")
        self._check(call, tool, machine)
        routed[ACTION] = tool.action or routed.get(ACTION)
        return RoutedCall(
            self, call, tool, machine, {name: value for name, value in routed.items() if value is not None}
        )

    def _check(self, call: Call, tool: AnyTool, machine: Machine) -> None:
        if call.relayed:
            raise CoveyError("A call from another machine is not passed on to a third.")
        if machine.target is None:
            raise CoveyError(f"{machine.name} has linked itself to this machine, and takes only `message` from it.")
        if tool.local_only:
            raise UsageError(f"`{tool.name}` is for this machine only.")
        if not call.caller.acts_for_owner and (tool.group is Group.TALKING or isinstance(tool, Attach)):
            raise CoveyError(
                f"Only the owner can use `{tool.name}` on another machine; `message NAME:PANE` sends mail."
            )

    def forget(self, caller_key: str) -> None:
        for gone in [one for one in self.owed if one[1] == caller_key]:
            del self.owed[gone]

    async def forward(self, call: Call, tool: AnyTool, machine: Machine, arguments: dict[str, object]) -> Result:
        if isinstance(tool, Attach) and call.env:
            argv = ssh.attach(machine.target or "", machine.command, str(arguments.get("pane", "")))
            return Executable(program=Program(argv, call.env))
        shows = call.caller.acts_for_owner and tool.group is Group.SHOWING
        if not call.caller.acts_for_owner and tool.group is not Group.READING:
            self.owed[machine, call.caller.key] += 1
        self.showing[machine] += shows
        try:
            return RemoteResult.of(machine, await self._see_through(call, machine, tool.name, arguments))
        finally:
            self.showing[machine] -= shows

    async def _see_through(self, call: Call, machine: Machine, name: str, arguments: dict[str, object]) -> Reply:
        """Nothing that acts is sent twice. Once a call is only waiting, the wait goes on when the link is back."""
        deadline = call.began + _seconds(arguments)
        sequel = arguments if name == "wait" else None

        def hear(body: bytes) -> None:
            nonlocal sequel, deadline
            said = Sequel.model_validate_json(body)
            sequel, deadline = said.model_dump(exclude_none=True), min(deadline, time.monotonic() + said.timeout)
            call.on_loss(["wait", *_words(machine, sequel), f"--timeout={said.timeout:.3f}"])

        while True:
            try:
                if sequel is None:
                    await self._machines.channel(machine)
                invocation = Invocation(who=who_is(call.caller), tool=name, arguments=arguments)
                # The owner's command can be interrupted, and some, such as `open --wait`, have no end of their own.
                patient = call.caller.acts_for_owner and call.env
                async with asyncio.timeout(None if patient else _seconds(arguments) + LATE_SECONDS):
                    reply = await self._machines.ask(machine, "call", invocation.packed(), Reply, hear)
            except TimeoutError:
                raise CoveyError(f"{machine.name} has not answered; the call may or may not have run.") from None
            except LinkDown:
                if sequel is None or machine not in self._machines:
                    raise
                if not await self._machines.await_link(machine, deadline - time.monotonic()):
                    return _cut_off(machine, sequel)
                name, arguments = "wait", sequel | {"timeout": max(0.0, deadline - time.monotonic())}
                continue
            for about in ("turn", "approval") if name == "wait" and reply.exit_code != WAIT_RAN_OUT else ():
                if about in arguments:
                    self.collected.emit(machine, call.caller.key, f"{about} {arguments[about]}")
            for about in ("turn", "approval") if reply.exit_code != WAIT_RAN_OUT else ():
                if sequel and about in sequel and reply.fields.get("ended", True):
                    self.answered.emit(machine, call, f"{about} {sequel[about]}", reply)
            return reply


def _seconds(arguments: Mapping[str, object]) -> float:
    """A timeout that is not valid is the far end's to refuse."""
    with suppress(TypeError, ValueError, OverflowError):
        if 0 <= (seconds := float(str(arguments.get("timeout")))) <= MAX_WAIT:
            return seconds
    return DEFAULT_WAIT


def _words(machine: Machine, wait: Mapping[str, object]) -> list[str]:
    """A wait's arguments, as they are written here."""
    words = [f"{machine.name}:{wait['pane']}"] if "pane" in wait else []
    for name in ("turn", "approval", "command"):
        if (number := str(wait.get(name))).isdecimal():
            words += [f"--{name}", number if name == "command" else str(machine.numbering.id(int(number)))]
    return words


def _cut_off(machine: Machine, wait: Mapping[str, object]) -> Reply:
    ids = {name: int(number) for name in ("turn", "approval", "command") if (number := str(wait.get(name))).isdecimal()}
    again = f"`wait {one_line(' '.join(_words(machine, wait)))}`" if ids else "the same `wait`"
    reason = f"The link to {machine.name} is down, and the work there goes on. Go on waiting with {again}."
    fields = {"status": "link down", "timed_out": True, "reason": reason, **ids}
    return Reply(plain=reason, fields=fields, exit_code=WAIT_RAN_OUT)
