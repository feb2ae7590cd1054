"""What each open page watches and types on other machines, and what they draw in it."""

import itertools
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from pydantic import BaseModel, TypeAdapter

from covey.access.approvals.cards import spelled_out
from covey.api import page_messages as messages
from covey.api.numbering import own_id
from covey.api.open_page import OpenPage, PageTunnel, PageTunnels
from covey.api.page_commands import PageCommands, ShowNotice, ShowPane
from covey.base.text import one_line
from covey.features.machines.channel import Incoming, ProtocolViolation
from covey.features.machines.forwarding import Forwarder
from covey.features.machines.machines import Machine, Machines, describe_caller
from covey.features.notifications.alerts import Alerts
from covey.terminal.terminal import MAX_SIZE

# Several times what a host that waits for the page to draw can have outstanding.
MAX_UNDRAWN = 48 << 20


class Tunnel(PageTunnel):
    """One page's tunnel. It remembers what the page asked for, and asks again on each new link."""

    def __init__(self, number: int, page: OpenPage, machines: Machines) -> None:
        self.number = number
        self.page = page
        self._who = describe_caller(page.caller)
        self._machines = machines
        self._looking: messages.Looking | None = None
        self._watches: dict[int, messages.Watch] = {}
        self._fits: dict[int, messages.Fit] = {}
        self._undrawn: Counter[Machine] = Counter()

    def _send(self, machine: Machine, message: BaseModel, **changes: object) -> None:
        if machine.state == "connected":
            machine.tell("page", message.model_copy(update=changes).model_dump_json().encode(), self.number)

    def obey(self, message: messages.PaneMessage) -> None:
        if machine := self._machines.by_remote_id(message.pane):
            if isinstance(message, messages.Watch):
                self._watches[message.pane] = message
            elif isinstance(message, messages.Fit):
                self._fits[message.pane] = message
            self._send(machine, message, pane=own_id(message.pane))

    def type(self, pane: int, data: bytes) -> None:
        """Send keys, or drop them if the link is down: delivered later, they could answer a different question."""
        if (machine := self._machines.by_remote_id(pane)) and machine.state == "connected":
            machine.tell("keys", messages.INPUT.pack(own_id(pane)) + data, self.number)

    def look(self, looking: messages.Looking) -> None:
        self._looking = looking
        for machine in self._machines.far():
            self._send_looking(machine)

    def looks_at(self, machine: Machine) -> bool:
        return bool(self._looking and self._machines.by_remote_id(self._looking.tab or 0) is machine)

    def _send_looking(self, machine: Machine) -> None:
        if looking := self._looking:
            panes = [own_id(pane) for pane in looking.panes if self._machines.by_remote_id(pane) is machine]
            tab = own_id(looking.tab or 0) if self.looks_at(machine) else None
            self._send(machine, looking, tab=tab, panes=panes)

    def resume(self, machine: Machine) -> None:
        self._undrawn.pop(machine, None)
        machine.tell("page-opened", self._who.packed() if self._who else b"", self.number)
        self._send_looking(machine)
        for pane, watch in self._watches.items():
            if watch.on and self._machines.by_remote_id(pane) is machine:
                if fit := self._fits.get(pane):
                    self._send(machine, fit, pane=own_id(pane))
                self._send(machine, watch, pane=own_id(pane), resume=False)

    def draw(self, machine: Machine, frame: bytes) -> None:
        kind, pane = messages.OUTPUT.unpack_from(frame)
        cols, rows = messages.SCREEN.unpack_from(frame)[2:] if kind == 1 else (1, 1)
        watch = self._watches.get(machine.numbering.id(pane))
        last_kind = messages.PICTURE_KIND if watch and watch.pictures else 1
        if kind > last_kind or not (0 < cols <= MAX_SIZE[0] and 0 < rows <= MAX_SIZE[1]):
            raise ProtocolViolation("a screen that cannot be drawn")
        self._undrawn[machine] += len(frame)
        if self._undrawn[machine] > MAX_UNDRAWN:
            raise ProtocolViolation("output faster than it was asked for")
        self.page.pass_on(messages.OUTPUT.pack(kind, machine.numbering.id(pane)) + frame[messages.OUTPUT.size :])

    def drawn(self, size: int) -> None:
        """Share out the page's one count. Which machine gets it first does not matter, as the sums come out."""
        for machine, undrawn in self._undrawn.items():
            if (share := min(size, undrawn)) > 0:
                self._undrawn[machine] = undrawn - share
                size -= share
                self._send(machine, messages.Drawn(type="drawn", bytes=share))


class Tunnels(PageTunnels):
    """The tunnels of all open pages, and the frames and commands that come back through them."""

    def __init__(self, machines: Machines, forwarder: Forwarder, page_commands: PageCommands, alerts: Alerts) -> None:
        self._machines = machines
        self._forwarder = forwarder
        self._page_commands = page_commands
        self._alerts = alerts
        self._open: dict[int, Tunnel] = {}
        self._numbers = itertools.count(1)
        machines.from_far.notes |= {"frame": self._frame, "notice": self._notice, "command": self._command}
        machines.linked.connect(self._resume)

    @contextmanager
    def tunnel(self, page: OpenPage) -> Iterator[Tunnel]:
        tunnel = Tunnel(next(self._numbers), page, self._machines)
        self._open[tunnel.number] = tunnel
        try:
            for machine in self._machines.far():
                if machine.state == "connected":
                    tunnel.resume(machine)
            yield tunnel
        finally:
            del self._open[tunnel.number]
            for machine in self._machines.far():
                machine.tell("page-closed", number=tunnel.number)

    def _resume(self, machine: Machine) -> None:
        if machine.target:
            for tunnel in self._open.values():
                tunnel.resume(machine)

    def _frame(self, machine: Machine, incoming: Incoming) -> None:
        if tunnel := self._open.get(incoming.number):
            tunnel.draw(machine, incoming.body)

    def _notice(self, machine: Machine, incoming: Incoming) -> None:
        if tunnel := self._open.get(incoming.number):
            tunnel.page.complain(_with_sender(machine, ShowNotice.model_validate_json(incoming.body)))

    def _command(self, machine: Machine, incoming: Incoming) -> None:
        command = _commands().validate_json(incoming.body)
        if isinstance(command, ShowPane):
            # Unasked, a machine may rearrange only a page that already shows it, and never moves the keyboard.
            asked = self._forwarder.showing[machine] > 0
            shown = machine.numbering.model(command, tame=True)
            shown.keyboard = command.keyboard and asked
            for tunnel in self._open.values():
                if asked or tunnel.looks_at(machine):
                    tunnel.page.command(shown)
        else:
            notice = _with_sender(machine, command)
            for tunnel in self._open.values():
                tunnel.page.command(notice)
            self._alerts.tell_outside_pages(notice)


@cache
def _commands() -> TypeAdapter[ShowPane | ShowNotice]:
    return TypeAdapter(ShowPane | ShowNotice)


def _with_sender(machine: Machine, notice: ShowNotice) -> ShowNotice:
    sender = f"{one_line(notice.sender, 80)} on {machine.name}" if notice.sender else machine.name
    pane = machine.numbering.id(notice.pane) if notice.pane else None
    return ShowNotice(type="notice", text=spelled_out(one_line(notice.text)), sender=spelled_out(sender), pane=pane)
