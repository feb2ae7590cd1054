"""A tmux pane, as a pane of Covey's."""

import os
import re
from typing import Protocol

from covey.base.errors import CoveyError
from covey.base.signals import Throttle
from covey.features.tmux.listing import UNKNOWN_CODE, ListedPane
from covey.features.tmux.mirror import MirrorTerminal
from covey.features.tmux.protocol import TmuxCommand, literal
from covey.workspace.linked_panes import LinkedPane
from covey.workspace.pane import PaneRecord

_BUFFER = f"covey-{os.getpid()}"
# tmux can list a pane as dead before it has the status, and tells of that up to a second after it comes.
STATUS_SECONDS = 3.0


class PaneLink(Protocol):
    """What a pane needs of the link to its server."""

    paste_flags: tuple[str, ...]

    async def ask(self, *commands: TmuxCommand) -> list[list[bytes]]: ...

    async def change(self, *commands: TmuxCommand) -> None: ...


class TmuxPane(LinkedPane):
    terminal: MirrorTerminal

    def __init__(self, number: int, record: PaneRecord, link: PaneLink, tmux_id: str, pid: int, lives: int = 0) -> None:
        super().__init__(number, record, pid, MirrorTerminal(pid, lives, self._deliver))
        self.link = link
        self.tmux_id = tmux_id
        self.listed: list[ListedPane] = []
        self._status_due = Throttle(lambda: self.note_exit(final=True))
        self.terminal.foreground_changed.connect(self.changed.emit)

    def update(self, listed: list[ListedPane]) -> None:
        self.listed = listed
        first = listed[0]
        self.terminal.tty = first.tty
        if not self.terminal.drawn:
            self.terminal.active = first.activity
        self.terminal.fit(first.size)
        self.note(address=first.address)

    def note_exit(self, final: bool = False) -> None:
        if self.ended or (code := self.listed[0].exit_code) is None:
            return
        if code == UNKNOWN_CODE and not final:
            self._status_due.ask(STATUS_SECONDS)
        else:
            self.exit_code = code
            self.changed.emit()

    async def _deliver(self, keys: bytes) -> None:
        """Type keys through a buffer. `send-keys` would go to copy mode, and to each pane of a synchronized window."""
        commands: list[TmuxCommand] = []
        for part in filter(None, re.split(rb"(\0)", keys)):
            if part == b"\0":
                # No buffer can be given one.
                commands.append(("send-keys", "-t", self.tmux_id, "-H", "00"))
            else:
                commands.append(("set-buffer", "-b", _BUFFER, "--", part))
                commands.append(("paste-buffer", "-d", "-r", *self.link.paste_flags, "-b", _BUFFER, "-t", self.tmux_id))
        try:
            await self.link.ask(*commands)
        except CoveyError:
            await self.link.ask(("set-buffer", "-b", _BUFFER, "-"), ("delete-buffer", "-b", _BUFFER))
            raise

    async def end(self) -> None:
        try:
            await self.link.change(("kill-pane", "-t", self.tmux_id))
        except CoveyError:
            # The last pane takes its session along, and with that the connection.
            if not self.closed:
                raise

    async def show_name(self) -> None:
        name = self.record.name
        target = ("-t", self.tmux_id)
        if not (self.listed and self.listed[0].alone):
            await self.link.change(("select-pane", *target, "-T", literal(name) if name else "#{host}"))
        elif name:
            await self.link.change(("rename-window", *target, "--", literal(name)))
        else:
            await self.link.change(("set-option", "-w", "-u", *target, "automatic-rename"))
