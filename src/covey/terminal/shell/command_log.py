"""A pane's command log, and where its shell stands: a state machine over marks, with no I/O."""

import re
from dataclasses import dataclass, field
from typing import Literal

from covey.terminal.pty.recent_output import RecentOutput
from covey.terminal.shell.command_output import HEAD, TAIL, RawOutput
from covey.terminal.shell.marks import Mark

MAX_COMMANDS = 200
# For the output of all a pane's commands. The oldest give theirs up first.
MAX_BYTES = 1 << 20
MAX_LINE = 4000
INTERRUPTED = 130

ShellPhase = Literal["unmarked", "starting", "prompting", "ready", "more", "running"]
_EXIT_CODE = re.compile(r"[0-9]{1,3}")
_HISTORY_ENTRY = re.compile(r" *(\d+)[ *] (.*)", re.DOTALL)
# A line editor turns bracketed paste off when it hands a line over. One without that mode just ends the line.
_ECHO = re.compile(rb".*\x1b\[\?2004l\r*\n?|[^\n]*\n", re.DOTALL)


@dataclass
class ShellCommand:
    """One command in a pane's log. Its fields are saved in the journal by name."""

    id: int
    line: str
    folder: str
    began: float
    start: int
    """The offset of the command's output in the pane's. Until it has started, that of its echo."""
    started: bool = False
    nonce: str | None = None
    """The nonce of the marks that were typed around the command, if its shell makes none."""
    stop: int | None = None
    ended: float | None = None
    exit_code: int | None = None
    full_screen: bool = False
    output: RawOutput = field(default_factory=RawOutput)
    count: int | None = None
    """How many `done` marks its shell had sent when it started, if that shell counts them."""
    in_doubt: bool = False
    """Whether the next `done` mark may be another command's, and so gives this one no exit code."""


@dataclass(frozen=True)
class MarkContext:
    """When a mark came, and what the screen showed."""

    time: float
    offset: int
    line: str = ""
    """At a prompt, what precedes the cursor. At a start, the line that was just entered."""
    size: int = 0
    """The length of the mark, which ends at `offset`."""


@dataclass
class CommandLog:
    """A shell's commands and its present phase. Its fields are saved in the journal by name."""

    leader: int | None = None
    """The pane's own process. No other may say hello."""
    nonce: str | None = None
    dialect: str | None = None
    phase: ShellPhase = "unmarked"
    folder: str = ""
    prompt: str = ""
    note: str = ""
    """What came with the last prompt's mark."""
    prompted: int = 0
    """Where the output stood when the shell last began a new prompt."""
    read_off: int = 0
    """The id of a command whose line was read off the screen, until the shell has sent its history entry."""
    count: int | None = None
    """The number in a `count` mark, until the mark that it goes with has come."""
    count_at: int = 0
    """Where that `count` mark begins in the output."""
    last_id: int = 0
    commands: list[ShellCommand] = field(default_factory=list)

    def get(self, number: int) -> ShellCommand | None:
        return next((command for command in reversed(self.commands) if command.id == number), None)

    @property
    def unfinished(self) -> list[ShellCommand]:
        """The commands that have not ended: the shell's own, and one typed into a shell that this has opened."""
        return [command for command in self.commands if command.ended is None]

    @property
    def head_due(self) -> int | None:
        """The offset at which `keep_heads` has something to do."""
        return min((c.start + HEAD for c in self.unfinished if not c.output), default=None)

    def keep_heads(self, recent: RecentOutput) -> None:
        """Copy the start of each running command's output, before the pane's recent output loses it."""
        for command in self.unfinished:
            if not command.output and recent.end >= command.start + HEAD:
                command.output = RawOutput(recent.between(command.start, command.start + HEAD))

    def add(self, line: str, folder: str, nonce: str | None, now: MarkContext) -> ShellCommand:
        self.last_id += 1
        command = ShellCommand(self.last_id, line, folder, now.time, now.offset, nonce=nonce)
        self.commands.append(command)
        if len(self.commands) > MAX_COMMANDS:
            self.commands.remove(next(old for old in self.commands if old.ended is not None))
        return command

    def withdraw(self, number: int) -> None:
        """Forget a command that was typed and never started. Its id is not used again."""
        self.commands = [command for command in self.commands if command.id != number]

    def finish(self, first: int, code: int | None, now: MarkContext, recent: RecentOutput) -> None:
        """End the unfinished commands from this id on."""
        for command in self.unfinished:
            if command.id >= first:
                command.output = captured(command, recent, now.offset - now.size)
                command.ended = now.time
                command.exit_code = None if command.in_doubt else code
                command.full_screen = command.output.full_screen
        room = MAX_BYTES
        for command in reversed(self.commands):
            room -= len(command.output)
            if room < 0 and command.output and command.ended is not None:
                command.output = RawOutput(cut=command.output.cut + len(command.output))

    def take(self, mark: Mark, now: MarkContext, recent: RecentOutput) -> None:
        """Apply one mark."""
        if mark.nonce == self.nonce:
            self._from_shell(mark, now, recent)
        elif mark.kind == "hello" and self.nonce is None and mark.number == self.leader:
            self.nonce = mark.nonce
            self.dialect = mark.text
            self.phase = "starting"
        elif command := next((command for command in self.unfinished if command.nonce == mark.nonce), None):
            if mark.kind == "start":
                _start(command, now)
                command.folder = mark.text or command.folder
            elif mark.kind == "done":
                self.finish(command.id, mark.number, now, recent)

    def _from_shell(self, mark: Mark, now: MarkContext, recent: RecentOutput) -> None:
        own = next((command for command in self.unfinished if command.nonce is None), None)
        count = self.count
        self.count = None
        match mark.kind:
            case "count":
                self.count = mark.number
                self.count_at = now.offset - now.size
                if own and own.count is not None and mark.number > own.count:
                    # Its `done` mark was lost, as when Ctrl-C makes the terminal driver discard unread output.
                    known = mark.number == own.count + 1 and _EXIT_CODE.fullmatch(mark.text)
                    self.finish(0, int(mark.text) if known else None, now, recent)
            case "ready" if self.phase in ("prompting", "ready"):
                self.phase = "ready"
                self.prompt = now.line
                self.note = mark.text
            case "more" if self.phase == "ready":
                self.phase = "more"
            case "start":
                # bash starts each command of a pasted block and prompts once, after the last: that counts as one.
                _start(own or self._add_typed_by_hand(mark.text, now, recent), now, count)
                self.phase = "running"
            case "end" if own and own.stop is None:
                own.stop = now.offset - now.size
            case "done":
                if own and own.stop is None and count is not None:
                    own.stop = self.count_at
                self.finish(0, mark.number, now, recent)
                self.phase = "prompting"
                self.folder = mark.text
                self.prompted = now.offset
            case "entry":
                # The history has the exact line, unless it left this one out.
                entry = _HISTORY_ENTRY.fullmatch(mark.text)
                last = self.get(self.read_off)
                if last and entry and self.note.isdecimal() and int(entry[1]) == int(self.note):
                    last.line = entry[2]
                self.read_off = 0

    def _add_typed_by_hand(self, reported: str, now: MarkContext, recent: RecentOutput) -> ShellCommand:
        # Whatever was typed with marks of its own did not get to run.
        self.finish(0, None, now, recent)
        shown = now.line[max(0, now.line.find(self.prompt)) :].removeprefix(self.prompt).strip()
        command = self.add(reported or shown[:MAX_LINE], self.folder, None, now)
        self.read_off = 0 if reported else command.id
        return command


def _start(command: ShellCommand, now: MarkContext, count: int | None = None) -> None:
    if not command.started:
        command.started = True
        command.began = now.time
        command.start = now.offset
        command.output = RawOutput()
        command.count = count
        command.in_doubt = False


def captured(command: ShellCommand, recent: RecentOutput, offset: int) -> RawOutput:
    """Return a command's output, up to `offset` if it has not ended."""
    if command.ended is not None:
        return command.output
    stop = max(command.start, offset if command.stop is None else command.stop)
    head = command.output.head[: stop - command.start]
    rest = command.start + len(head)
    resume = min(stop, max(rest, recent.start, stop - TAIL))
    if resume > rest:
        return RawOutput(head, resume - rest, recent.between(resume, stop))
    data = head + recent.between(rest, stop)
    if not command.started:
        # The shell refused the line, so all there is to keep is what it said after the echo.
        data = data[echo.end() :] if (echo := _ECHO.match(data)) else b""
    return RawOutput(data)
