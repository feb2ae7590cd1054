"""A program's terminal: its output goes to a screen, a command log and listeners."""

import asyncio
import termios
import time
from abc import ABC, abstractmethod

from covey import system
from covey.base.signals import Signal, Throttle
from covey.terminal.pty.recent_output import RecentOutput
from covey.terminal.screen import program_status
from covey.terminal.screen.screen import Screen
from covey.terminal.shell.command_tracker import CommandTracker
from covey.terminal.shell.typed_input import InputLog, LastKeys

DEFAULT_SIZE = (120, 40)
# Below the first an agent's interface falls apart; the second bounds a screen's memory.
MIN_SIZE = (20, 5)
MAX_SIZE = (1000, 500)
QUIET_SECONDS = 2.0
# More than the kernel holds for a terminal, so `catch_up` ends even beside a flood.
CATCH_UP_READS = 64
READ_SIZE = 65536
# Ample for the calls that were waiting on a pane to take their last look.
LINGER_SECONDS = 2.0
_FULL_RESET = b"\x1bc"


def fitted(cols: int, rows: int) -> tuple[int, int]:
    """Return the nearest size that a terminal may have."""
    return max(MIN_SIZE[0], min(cols, MAX_SIZE[0])), max(MIN_SIZE[1], min(rows, MAX_SIZE[1]))


def bracketed(text: str) -> bytes:
    """Return text as a bracketed paste. Terminals send a pasted line break as the Enter key's code."""
    return b"\x1b[200~" + text.replace("\n", "\r").encode() + b"\x1b[201~"


def line_limit_of(fd: int) -> int | None:
    return system.CANONICAL_LINE if termios.tcgetattr(fd)[3] & termios.ICANON else None


class Terminal(ABC):
    """A program's terminal. It answers no query: that is for a subclass that is the program's only terminal."""

    screen: Screen
    recent: RecentOutput
    shell: CommandTracker

    def __init__(self) -> None:
        self.output: Signal[bytes] = Signal()
        self.resized: Signal[()] = Signal()
        self.reported: Signal[program_status.StatusReport] = Signal()
        self.reports: dict[str, program_status.StatusReport] = {}
        self.active = time.time()
        """When the program last wrote anything."""
        self.promised_reports = False
        """Whether the program has asked if it may report its status, and been told yes."""
        self.inputs = InputLog()
        self.opened: float | None = None
        """When the program started, if this host started it."""
        self._quiet = Throttle(self._check_quiet)
        self._end_when_busy = 0

    def _watched(self) -> bool:
        return bool(self.output.awaited or self.shell.changed.awaited)

    def _take_output(self, data: bytes) -> None:
        self.recent.add(data)
        self._feed(data)
        if self.recent.end >= self.shell.due:
            self.shell.settle(len(data))
        self.output.emit(data)
        self._quiet.ask(QUIET_SECONDS)
        self.active = time.time()

    def _feed(self, data: bytes) -> None:
        """Give output to the screen. A full reset takes back the reports before it."""
        if self.reports and (end := data.rfind(_FULL_RESET)) >= 0:
            self.screen.feed(data[:end])
            self.reports = {}
            data = data[end:]
        self.screen.feed(data)

    def _on_osc(self, body: bytes) -> None:
        if program_status.is_probe(body):
            self._on_status_probe()
        elif report := program_status.parse(body):
            self.reports = program_status.apply(self.reports, report)
            self.reported.emit(report)
        else:
            self.shell.hear(body)

    def _on_status_probe(self) -> None:
        return

    def _check_quiet(self) -> None:
        if self._end_when_busy != self.recent.end:
            self._end_when_busy = self.recent.end
            self._quiet.ask(QUIET_SECONDS)
        else:
            self._compact()

    def _compact(self) -> None:
        self.screen.compress()

    @property
    def cursor(self) -> int:
        """A place in the output from which what comes next can be read alone."""
        return self.recent.end - self.screen.unfinished

    @abstractmethod
    def catch_up(self) -> None:
        """Take in what the program has already written, before acting on the screen or on news from elsewhere."""

    @property
    @abstractmethod
    def foreground(self) -> int | None:
        """The process group that has the keyboard."""

    @property
    @abstractmethod
    def line_limit(self) -> int | None:
        """The longest line that reaches the program whole, if the terminal driver is collecting lines for it."""

    @property
    @abstractmethod
    def unwritten(self) -> int:
        """How much input is still on its way."""

    @abstractmethod
    def resize(self, cols: int, rows: int) -> None:
        """Take a viewer's wish for a size."""

    @abstractmethod
    def _send(self, data: bytes) -> None:
        """Queue all of `data` for the program, or none of it."""

    @property
    def typed(self) -> LastKeys | None:
        """The last keys, or None until there are any, as for a pane that an earlier host ran."""
        return self.inputs.typed

    @property
    def untouched(self) -> bool:
        """Whether the program has had no key since it started."""
        return self.inputs.typed is None and self.opened is not None

    def write(self, data: bytes, command: int | None = None) -> None:
        """Send keys to the program, and count them as typing.

        `command` is the id of the logged command that these keys enter.
        """
        self._send(data)
        self.inputs.add(data, self.recent.end, command)

    def write_unnoted(self, data: bytes) -> None:
        """Send keys without counting them as typing, for a caller that finds out itself what they did."""
        self._send(data)

    def write_keys(self, data: bytes) -> None:
        """Send the keys of the person, who is waiting to see them."""
        self.write(data)

    def paste(self, text: str) -> None:
        self.write(bracketed(text))

    def close(self) -> None:
        """Close the terminal. It stays readable while anybody waits on it, and for a moment in any case."""
        self._quiet.cancel()
        asyncio.get_running_loop().call_later(LINGER_SECONDS, self._free_memory)

    def _free_memory(self) -> None:
        """Drop the screen and the output.

        An old card or a reference cycle can hold the terminal for days, and the collector counts none of this.
        """
        if self._watched():
            asyncio.get_running_loop().call_later(LINGER_SECONDS, self._free_memory)
            return
        self.screen.close()
        self.recent.forget()
        self.shell.log.commands = []
