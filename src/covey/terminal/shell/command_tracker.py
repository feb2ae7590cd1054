"""Keep a pane's command log in step with its output, and in its journal, so that the next host has the same log."""

import json
import struct
import time
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from covey.base.redact import CONTEXT
from covey.base.signals import Signal
from covey.terminal.pty import journal
from covey.terminal.pty.recent_output import RecentOutput
from covey.terminal.screen.screen import Screen
from covey.terminal.shell import marks
from covey.terminal.shell.command_log import CommandLog, MarkContext, ShellCommand, captured
from covey.terminal.shell.command_output import RawOutput

NEVER = 1 << 62
_LENGTH = struct.Struct(">I")


class CommandTracker:
    """Feeds a shell's marks and the host's own events to a command log."""

    def __init__(self, screen: Screen, recent: RecentOutput, saved: bytes | None) -> None:
        self.log = _loaded(saved) if saved else CommandLog()
        self.changed: Signal[()] = Signal()
        self.on_mark: Callable[[marks.Mark], None] = lambda _mark: None
        """A listener that is given each mark as the screen meets it, ahead of the log."""
        self.record: Callable[[int, bytes], None] = lambda _kind, _payload: None
        """A function that adds to the journal, once the old one has been replayed."""
        self.due = self.log.head_due or NEVER
        """The offset of the output at which `settle` must be called. This is all that a flood pays for the log."""
        self._screen = screen
        self._recent = recent
        self._pending_marks: list[tuple[bytes, marks.Mark, str]] = []

    def hear(self, body: bytes) -> None:
        """Take an OSC, while the screen is as it was at that point."""
        if mark := marks.parse(body):
            line = ""
            if mark.kind == "ready":
                line = self._screen.around_cursor()[0]
            elif mark.kind == "start" and not mark.text:
                line = self._screen.line_above()
            self._pending_marks.append((body, mark, line))
            self.due = 0
            self.on_mark(mark)

    def settle(self, size: int, now: float | None = None) -> None:
        """Apply the marks that ended in the last `size` bytes. The engine does not say where, so each is looked for."""
        marks_heard = self._pending_marks
        self._pending_marks = []
        recent = self._recent
        now = now or time.time()
        if marks_heard:
            self.record(journal.CLOCK, journal.TIME.pack(now))
            start = max(recent.start, recent.end - size - len(marks_heard[0][0]) - 2)
            data = recent.since(start)
            at = 0
            for body, mark, line in marks_heard:
                sent = b"\x1b]" + body + b"\a"
                if (found := data.find(sent, at)) < 0:
                    # It held a control character, which the engine leaves out.
                    found = max(at, data.find(b"\a", at))
                    sent = b"\a"
                at = min(len(data), found + len(sent))
                self.log.take(mark, MarkContext(now, start + at, line, len(sent)), recent)
        self.log.keep_heads(recent)
        self._changed()

    def output(self, command: ShellCommand) -> RawOutput:
        return captured(command, self._recent, self._recent.end - self._screen.unfinished)

    # What the host knows and the output does not say

    def belongs_to(self, pid: int) -> None:
        if self.log.leader is None:
            self._record_event("leader", pid)

    def typed(self, line: str, folder: str, nonce: str | None) -> ShellCommand:
        self._record_event("typed", line, folder, nonce)
        return self.log.commands[-1]

    def withdraw(self, command: ShellCommand) -> None:
        self._record_event("withdrawn", command.id)

    def finish(self, command: ShellCommand, code: int | None, unsaid: int = 0) -> None:
        """End a command whose mark will never come. The last `unsaid` bytes are not its output."""
        self._record_event("finished", command.id, code, unsaid)

    def doubt_unstarted(self) -> None:
        """Doubt each command that has not started, since the last host may have died before it had typed all of it."""
        for command in self.log.unfinished:
            if not command.started:
                self._record_event("doubted", command.id)

    def doubt_uncounted(self) -> None:
        """Doubt the commands of a shell that does not count its marks, since some may have been dropped."""
        for command in self.log.unfinished:
            if command.nonce is None and command.count is None:
                self._record_event("doubted", command.id)

    def _record_event(self, *event: object) -> None:
        payload = json.dumps([time.time(), *event]).encode()
        self.record(journal.EVENT, payload)
        self.apply(payload)

    def apply(self, payload: bytes) -> None:
        now, *event = json.loads(payload)
        match event:
            case ["leader", pid]:
                self.log.leader = pid
            case ["typed", line, folder, nonce]:
                self.log.add(line, folder, nonce, MarkContext(now, self._recent.end))
            case ["withdrawn", number]:
                self.log.withdraw(number)
            case ["doubted", number] if command := self.log.get(number):
                command.in_doubt = True
            case ["finished", number, code, unsaid]:
                self.log.finish(number, code, MarkContext(now, self._recent.end - unsaid), self._recent)
        self._changed()

    def _changed(self) -> None:
        self.due = self.log.head_due or NEVER
        self.changed.emit()

    def checkpoint(self) -> dict[int, bytes]:
        """Return the log, and the recent output that unfinished commands or a reader at the last cursor need."""
        start = min([self._recent.end - 2 * CONTEXT, *(command.start for command in self.log.unfinished)])
        return {journal.LOG: _saved(self.log), journal.RECENT: self._recent.since(start)}


def _saved(log: CommandLog) -> bytes:
    commands = [vars(c) | {"output": (len(c.output.head), c.output.cut, len(c.output.tail))} for c in log.commands]
    facts = json.dumps(vars(log) | {"commands": commands}).encode()
    outputs = (part for command in log.commands for part in (command.output.head, command.output.tail))
    return b"".join((_LENGTH.pack(len(facts)), facts, *outputs))


def _loaded(saved: bytes) -> CommandLog:
    at = _LENGTH.size + _LENGTH.unpack_from(saved)[0]
    facts = json.loads(saved[_LENGTH.size : at])
    commands = []
    for command in facts["commands"]:
        head, cut, tail = command["output"]
        output = RawOutput(saved[at : at + head], cut, saved[at + head : at + head + tail])
        commands.append(ShellCommand(**_known(ShellCommand, command | {"output": output})))
        at += head + tail
    return CommandLog(**_known(CommandLog, facts | {"commands": commands}))


def _known(kind: type, facts: dict[str, Any]) -> dict[str, Any]:
    """Return the facts that a class has fields for. A host of another version may have saved others."""
    return {field.name: facts[field.name] for field in fields(kind) if field.name in facts}
