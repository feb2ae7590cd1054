"""Tell whether a call is for another machine, from the types of its arguments and the addresses in them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from covey.access.policy.policy import Group
from covey.api.arguments import MACHINE
from covey.api.command import ACTION
from covey.api.dispatch import CallRouter, Route
from covey.api.numbering import own_id
from covey.api.tool import AnyTool, Call
from covey.base.errors import NotAllowedError, UsageError
from covey.base.hints import advised, use
from covey.base.ids import IdKind
from covey.features.machines.forwarding import Forwarder
from covey.features.machines.machines import RESERVED, Machine, Machines
from covey.features.panes.tools.attach import Attach

_LONGEST_ID = 15


@dataclass
class Router(CallRouter):
    """Finds the machine that an address or a call belongs to."""

    machines: Machines
    forwarder: Forwarder

    def locate(self, address: object) -> tuple[Machine | None, object]:
        """Return the machine of an address, and the address there. `NAME:` alone gives None for the address."""
        if isinstance(address, str) and ":" in address:
            name, _, rest = address.partition(":")
            machine = self.machines.find(name)
            return (machine, rest or None) if machine else (None, address)
        is_number = isinstance(address, str) and address.isdecimal() and len(address) <= _LONGEST_ID
        if is_number or type(address) is int:
            number = int(str(address))
            if machine := self.machines.by_remote_id(number):
                return machine, own_id(number) if isinstance(address, int) else str(own_id(number))
        return None, address

    def locate_pane(self, address: object) -> tuple[Machine | None, object]:
        """Locate a pane's address. An unknown machine is an error, since nothing else stands before a colon there."""
        machine, local = self.locate(address)
        if not machine and isinstance(address, str) and ":" in address:
            prefix = address.partition(":")[0]
            if prefix.lower() not in RESERVED:
                machine = self.machines.named(prefix)
        return machine, local

    def route(self, call: Call, tool: AnyTool, arguments: Mapping[str, object]) -> Route | None:
        named = arguments.get(MACHINE)
        chosen = None if named is None else self.machines.named(str(named))
        # None stands for this machine.
        found: set[Machine | None] = {chosen} if chosen else set()
        routed = {name: value for name, value in arguments.items() if name != MACHINE}

        def as_known_there(kind: IdKind, address: object, is_alone: bool = True) -> object:
            machine, local = self.locate_pane(address) if kind is IdKind.PANE else self.locate(address)
            # `move box:1 --beside 2` must not act on a pane 2 that was never meant. A turn, or a tab's name, only
            # narrows down what another address has placed.
            narrows = (kind is IdKind.TURN and is_alone) or (kind is IdKind.TAB and not str(address).isdecimal())
            if machine or not (chosen or narrows):
                found.add(machine)
            return local

        for name, kind in tool.addresses(arguments).items():
            value = routed.get(name)
            if isinstance(value, list):
                routed[name] = [as_known_there(kind, item, len(value) == 1) for item in value]
            elif value is not None:
                routed[name] = as_known_there(kind, value)
        machine = next(filter(None, found), None)
        if machine is None:
            return None
        if len(found) > 1:
            raise UsageError(f"`{tool.name}` works within one machine, and these addresses are on several.")
        _check_may_leave(call, tool, machine)
        if tool.action:
            routed[ACTION] = tool.action
        given = {name: value for name, value in routed.items() if value is not None}
        return Route(machine.name, partial(self.forwarder.forward, call, tool, machine, given))


def _check_may_leave(call: Call, tool: AnyTool, machine: Machine) -> None:
    if call.relayed:
        raise NotAllowedError("A call from another machine is not passed on to a third.")
    if machine.target is None:
        raise NotAllowedError(f"{machine.name} has linked itself to this machine, and takes only `message` from it.")
    if tool.local_only:
        raise UsageError(f"`{tool.name}` is for this machine only.")
    if not call.caller.acts_for_owner and (tool.group is Group.TALKING or isinstance(tool, Attach)):
        fact = f"Only the owner can use `{tool.name}` on another machine"
        raise NotAllowedError(advised(fact, use("message", "NAME:PANE"), " sends mail"))
