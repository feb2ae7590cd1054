"""One pane: a program on a terminal, and who may use its keyboard when."""

import asyncio
import os
import re
import signal
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Protocol

from covey.base.errors import CoveyError, WrongStateError
from covey.base.redact import mask_part
from covey.base.signals import Signal
from covey.terminal.screen import reading
from covey.terminal.terminal import Terminal

PaneKind = Literal["terminal", "editor", "web"]

# After the person's last key, long enough that they have stopped rather than paused between words.
PERSON_PAUSE = 3.0
# After `send` or `key`, long enough for the program to show what it made of them.
TOOL_PAUSE = 0.3
# Focus changes, pointer movement and the wheel reach the program as input, but nobody is typing.
_NOT_TYPING = re.compile(rb"(?:\x1b\[[IO]|\x1b\[<(?:3[2-9]|[4-9]\d);\d+;\d+[Mm])+")


# The pid of a pane that is asleep. No system gives out one so high, so every question about it finds nothing.
NO_PROCESS = 2**22 + 1
WOKE_HERE = "── woke here ──"
"""The line in a pane's history under all that it showed before it slept."""


def is_typing(data: bytes) -> bool:
    """Whether some input is keys, and not only reports of the focus or the mouse."""
    return not _NOT_TYPING.fullmatch(data)


@dataclass(frozen=True)
class PaneRecord:
    """What is kept on disk of a pane."""

    workspace: int
    cwd: str
    kind: PaneKind = "terminal"
    name: str | None = None
    agent: str | None = None
    args: tuple[str, ...] = ()
    """The agent's extra arguments."""
    typed: str | None = None
    """The agent that was last typed at the pane's shell. The other fields about an agent then describe that one."""
    typed_runs: bool = False
    """Whether the agent that was typed at the shell is still running."""
    skips_approvals: bool = False
    conversation: str | None = None
    """The id of the conversation that its agent is in, if that is known."""
    answer_file: str | None = None
    """Where a headless agent's answer goes."""
    closes: bool = False
    """Whether the pane closes when its program ends."""
    chat: bool | None = None
    """Whether the pane is shown as a chat. None leaves that to the setting."""
    target: str | None = None
    """An editor's file, or a preview's URL."""
    line: int | None = None
    draft: str | None = None
    """An editor's unsaved text."""
    draft_version: str | None = None
    """The version of the file that the draft was edited from."""
    started_by: str | None = None
    starter_pane: int | None = None
    team: int | None = None
    """A number that is the same for the panes that the owner started together."""
    depth: int = 0
    """How many starters stand between the pane and the owner."""
    address: str | None = None
    """The address of a linked pane in the program that hosts it."""
    created: float = field(default_factory=time.time)


def running_agent(record: PaneRecord) -> str | None:
    """Return the id of the agent that a pane was opened with, or that runs at its shell."""
    return record.agent or (record.typed if record.typed_runs else None)


class Waking(Protocol):
    """What stands between a pane and those who type there, from when it falls asleep until it is fully awake."""

    def holds(self, keys: bytes) -> bool:
        """Take the person's keys, to type them once the agent is ready. False leaves them to the terminal."""

    async def until_started(self) -> None:
        """Have the agent resumed, and wait until it runs. Raises if it cannot be started."""

    async def until_ready(self) -> None:
        """Have the agent resumed, and wait until it takes keys. Raises if it fails, or comes up with a dialog."""


class AnyPane:
    """A pane of any kind. An editor or a preview is no more than this."""

    def __init__(self, number: int, record: PaneRecord) -> None:
        self.id = number
        self.record = record
        self.closed = False
        self.changed: Signal[()] = Signal()
        """The pane closed or ended, or someone typed in it."""

    @property
    def generated_handle(self) -> str:
        record = self.record
        stem = "shell" if record.kind == "terminal" else record.kind
        return record.address or f"{record.agent or stem}-{self.id}"

    @property
    def handle(self) -> str:
        return self.record.name or self.generated_handle

    @property
    def active(self) -> float:
        return self.record.created


class Pane(AnyPane):
    """A pane with a terminal and a program."""

    def __init__(self, number: int, record: PaneRecord, pid: int, terminal: Terminal) -> None:
        super().__init__(number, record)
        self.pid = pid
        self.terminal = terminal
        self.exit_code: int | None = None
        self.waking: Waking | None = None
        self._last_lines: dict[bool, tuple[int, str]] = {}
        self.noted: Signal[()] = Signal()
        self.person_typed: Signal[()] = Signal()
        self.composed = ""
        """The unsent text of its chat view."""
        self.program = ""
        """The name of what is in the foreground."""
        self.touches = 0
        """How often anyone but the typing queue has typed here."""
        self.person_until = 0.0
        """Until this time on the monotonic clock, the person counts as typing."""
        self.input_until = 0.0
        """Until this time, the person or a tool counts as typing."""
        self._keyboard = asyncio.Lock()
        self._deferred = bytearray()

    @property
    def ended(self) -> bool:
        return self.closed or self.exit_code is not None

    @property
    def asleep(self) -> bool:
        """Whether its agent's processes have been ended, to be resumed when they are next needed."""
        return self.pid == NO_PROCESS

    @property
    def active(self) -> float:
        return self.terminal.active

    def last_line(self, redacted: bool) -> str:
        # Listings ask for every pane's, and most have not changed.
        end, line = self._last_lines.get(redacted, (-1, ""))
        if end != self.terminal.recent.end:
            text = reading.last_few_lines(self.terminal, mask_part) if redacted else self.terminal.screen.tail(1)[0]
            line = text.rpartition("\n")[2].strip()[:2000]
            self._last_lines[redacted] = self.terminal.recent.end, line
        return line

    def note(self, **facts: Any) -> None:
        """Change fields of the record to what has been seen of the program, such as its folder."""
        if any(getattr(self.record, name) != value for name, value in facts.items()):
            self.record = replace(self.record, **facts)
            self.noted.emit()

    def check_running(self) -> None:
        if self.ended:
            how = "been closed" if self.closed else "exited"
            raise WrongStateError(f"{self.handle} has {how}, so nothing was typed.")

    def type_as_person(self, data: bytes) -> None:
        if self.waking and self.waking.holds(data):
            return
        if not is_typing(data):
            self.terminal.write(data)
        elif self._keyboard.locked():
            self._deferred += data
        else:
            self._wake_suspended_agent()
            self.terminal.write_keys(data)
            self.note_person_typing()

    def note_person_typing(self) -> None:
        self.person_until = time.monotonic() + PERSON_PAUSE
        self.touch(PERSON_PAUSE)
        self.person_typed.emit()

    def type_as_tool(self, data: bytes, command: int | None = None) -> None:
        """Write a tool's keys, to an agent that is awake, and count them as typing. The caller holds the keyboard.

        `command` is the id of the logged command that these keys enter.
        """
        self._wake_suspended_agent()
        self.terminal.write(data, command)
        self.touch()

    def _wake_suspended_agent(self) -> None:
        """Continue an agent that gave up the terminal on Ctrl-Z, since there is no shell here to type `fg` in.

        Call this before writing keys. After it, a Ctrl-Z among them would wake the agent that it has just suspended.
        """
        if self.record.agent and not self.ended and self.terminal.line_limit:
            with suppress(OSError):
                os.killpg(self.pid, signal.SIGCONT)

    def touch(self, pause: float = TOOL_PAUSE) -> None:
        """Count some keys as typing, which holds back the typing queue for a pause."""
        self.touches += 1
        self.input_until = max(self.input_until, time.monotonic() + pause)
        self.changed.emit()

    @asynccontextmanager
    async def keyboard(self) -> AsyncIterator[None]:
        """Type without anyone's keys landing in between. The person's keys are held back until the block ends."""
        try:
            async with self._keyboard:
                yield
        finally:
            if self._deferred:
                deferred = bytes(self._deferred)
                self._deferred = bytearray()
                with suppress(CoveyError):
                    self.type_as_person(deferred)
