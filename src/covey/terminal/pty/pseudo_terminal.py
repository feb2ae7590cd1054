"""A pseudo-terminal of Covey's own: its output is kept in a journal, and its queries are answered."""

import asyncio
import os
import termios
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise

from covey.base.errors import CoveyError
from covey.keeper.backlog import MissedOutput
from covey.terminal.pty import journal
from covey.terminal.pty.read_pacing import PacedReader, ReadPacer
from covey.terminal.pty.recent_output import RecentOutput
from covey.terminal.pty.writer import QueuedWriter
from covey.terminal.screen import handover, program_status
from covey.terminal.screen.query_replies import QueryReplies
from covey.terminal.screen.screen import Screen
from covey.terminal.shell.command_tracker import CommandTracker
from covey.terminal.terminal import (
    CATCH_UP_READS,
    DEFAULT_SIZE,
    QUIET_SECONDS,
    READ_SIZE,
    Terminal,
    fitted,
    line_limit_of,
)

# A quiet pane gets a new checkpoint once its journal has grown by this much.
QUIET_JOURNAL_LIMIT = 256 << 10
# How long a program waits before the next try, when its journal is full and no other can be made.
JOURNAL_RETRY_SECONDS = 0.5
NO_MASTER = -1


class PseudoTerminal(Terminal):
    """The terminal of one of Covey's own panes, which the keeper has lent to this host."""

    def __init__(
        self,
        master: int,
        pacer: ReadPacer,
        keep: Callable[[int], None],
        old_journal: int | None,
        missed: MissedOutput,
        saved: bytes = b"",
    ) -> None:
        """Rebuild the terminal from `old_journal` and `missed`, if any. `keep` is given each new journal.

        With `NO_MASTER` it has no program until `attach`, and shows what `save` returned as `saved`.
        """
        super().__init__()
        self.opened = time.monotonic() if old_journal is None else None
        self._master = master
        self._pacer = pacer
        self._keep_journal = keep
        self.reader = PacedReader(pacer, master, self._read, self._watched)
        self._writer = QueuedWriter(master)
        self._reading = False
        self._is_closed = False
        self._journal = self._rebuild(old_journal, missed, saved) or self._new_journal()
        self.shell.record = lambda kind, payload: self._journal.add(kind, payload)
        self._end_when_busy = self.recent.end
        if master == NO_MASTER:
            self._writer.close()
            self._keep_for_reading()
            return
        self._reading = True
        self.reader.listen()
        self._send_answers()
        if old_journal is not None:
            self.shell.doubt_unstarted()
            self._quiet.ask(QUIET_SECONDS)

    def _rebuild(self, old_journal: int | None, missed: MissedOutput, saved: bytes) -> journal.Journal | None:
        """Bring the screen and the log up to date. Returns the old journal, if that still holds everything."""
        found = journal.unpack(saved) if old_journal is None else journal.read(old_journal)
        self._restore_checkpoint(dict(found.records))
        self._replay(found.records)
        if found.records and found.records[-1][0] == journal.RESIZE:
            # The last host may have died between recording the size and setting it.
            self._set_program_size()
        if missed.may_lack_marks:
            self.shell.doubt_uncounted()
        output = missed.output
        self._replay([(journal.OUTPUT, output[at : at + READ_SIZE]) for at in range(0, len(output), READ_SIZE)])
        self.active = missed.written if output else found.active
        if old_journal is None:
            return None
        resumed = None if output else journal.Journal.resume(old_journal, found)
        os.close(old_journal)
        return resumed

    def _restore_checkpoint(self, opening: dict[int, bytes]) -> None:
        offset = 0
        if journal.FACTS in opening:
            self.screen, offset, self.reports = journal.checkpoint(opening)
        else:
            self.screen = Screen(*DEFAULT_SIZE)
        self.recent = RecentOutput(offset, opening.get(journal.RECENT, b""))
        self.shell = CommandTracker(self.screen, self.recent, opening.get(journal.LOG))
        command_runs = any(command.started for command in self.shell.log.unfinished)
        self._answers = QueryReplies(opening.get(journal.OWED, b""), command_runs)
        self.shell.on_mark = self._answers.notice
        self.screen.on_reply = self._answers.add
        self.screen.on_osc = self._on_osc

    def _replay(self, records: list[journal.JournalRecord]) -> None:
        for (kind, payload), (next_kind, next_payload) in pairwise([*records, (journal.OUTPUT, b"")]):
            if kind == journal.OUTPUT:
                self._feed(payload)
                self.recent.add(payload)
                if self.recent.end >= self.shell.due:
                    when = journal.TIME.unpack(next_payload)[0] if next_kind == journal.CLOCK else None
                    self.shell.settle(len(payload), when)
            elif kind == journal.EVENT:
                self.shell.apply(payload)
            elif kind == journal.RESIZE:
                self.screen.resize(*journal.SIZE.unpack(payload))
            elif kind == journal.ANSWERED:
                self._answers.take()

    def _read(self) -> int:
        # One read at a time: more would delay every other pane. A program that writes faster simply blocks.
        if not self._reading:
            return 0
        if self._journal.full and not self._checkpoint(hurry=self._journal):
            self.reader.pause(JOURNAL_RETRY_SECONDS)
            return 0
        try:
            data = self._journal.read_from(self._master)
        except BlockingIOError:
            return 0
        except OSError:
            data = b""
        if not data:
            self._stop_reading()
            return 0
        self._take_output(data)
        self._send_answers()
        return len(data)

    def catch_up(self) -> None:
        for _ in range(CATCH_UP_READS):
            if not self._read():
                break

    def _on_status_probe(self) -> None:
        self.promised_reports = self._reading
        self._answers.add(program_status.PROBE_ANSWER)

    def _send_answers(self) -> None:
        if self._answers.owed and self._reading:
            answers = self._answers.take()
            # Recorded first: the program takes a second answer for keys, and a kill usually lands in a system call.
            self._journal.add(journal.ANSWERED)
            self.inputs.stray += 1
            with suppress(CoveyError):
                self._writer.write(answers)
            self.reader.hurry()

    def _compact(self) -> None:
        if self._journal.size > QUIET_JOURNAL_LIMIT or self._journal.hurried:
            self._checkpoint()
        super()._compact()
        self._journal.add_near_snapshot(self.screen)

    def _new_journal(self, hurry: journal.Journal | None = None) -> journal.Journal:
        more = self.shell.checkpoint() | {journal.OWED: bytes(self._answers.owed)}
        fresh, fd = journal.Journal.begin(self.screen, self.recent.end, self.reports, more, self.active, hurry)
        # Until the keeper has this one it holds the last, and nothing is read in between.
        if self._master != NO_MASTER:
            self._keep_journal(fd)
        os.close(fd)
        return fresh

    def _checkpoint(self, hurry: journal.Journal | None = None) -> bool:
        """Replace the journal by a new one. False means that the system lacks the descriptors or memory for now."""
        try:
            fresh = self._new_journal(hurry)
        except OSError:
            return False
        self._journal.close()
        self._journal = fresh
        return True

    @property
    def foreground(self) -> int | None:
        try:
            return os.tcgetpgrp(self._master) or None
        except OSError:
            return None

    @property
    def line_limit(self) -> int | None:
        with suppress(termios.error, ValueError):
            return line_limit_of(self._master)
        return None

    @property
    def unwritten(self) -> int:
        return self._writer.pending

    def _send(self, data: bytes) -> None:
        self._writer.write(data)
        self.reader.hurry()

    def write_keys(self, data: bytes) -> None:
        self._pacer.typed_in(self.reader)
        self.write(data)

    def resize(self, cols: int, rows: int) -> None:
        cols, rows = fitted(cols, rows)
        if (cols, rows) != self.screen.size and not self._is_closed:
            self.catch_up()
            self._journal.add(journal.RESIZE, journal.SIZE.pack(cols, rows))
            self.screen.resize(cols, rows)
            self._set_program_size()
            self._send_answers()
            self.resized.emit()

    def _set_program_size(self) -> None:
        cols, rows = self.screen.size
        # On macOS the master end is no terminal once the program has let go of the other.
        with suppress(termios.error, ValueError):
            termios.tcsetwinsize(self._master, (rows, cols))

    def _stop_reading(self) -> None:
        if self._reading:
            self._reading = False
            self.reader.close()
            self._writer.close()

    def save(self) -> bytes:
        """Return the screen and its history in a form that outlasts the keeper."""
        opening = journal.opening_records(self.screen, self.recent.end, {}, self.active)
        return journal.pack(opening | self.shell.checkpoint())

    def detach(self) -> Callable[[], None]:
        """Keep the screen as it is, and drop what the program writes from now on. The result lets go of the program."""
        self._stop_reading()
        master = self._master
        self._master = NO_MASTER
        self.reports = {}
        self.promised_reports = False
        loop = asyncio.get_running_loop()

        def drop_output() -> None:
            # A program whose last words are not read cannot end.
            with suppress(OSError):
                if os.read(master, READ_SIZE):
                    return
            loop.remove_reader(master)

        def let_go() -> None:
            loop.remove_reader(master)
            os.close(master)

        loop.add_reader(master, drop_output)
        self._keep_for_reading()
        return let_go

    def _keep_for_reading(self) -> None:
        active = self.active
        self._take_output(handover.keep_for_reading(self.screen))
        self.active = active

    def attach(self, master: int, divider: str) -> None:
        """Give a new program a blank screen. What was shown goes into the history, with `divider` under it."""
        self._take_output(handover.clear_for_next(self.screen, divider))
        self._answers.take()
        self._master = master
        try:
            fresh = self._new_journal()
        except OSError:
            self._master = NO_MASTER
            raise
        self._journal.close()
        self._journal = fresh
        self.opened = time.monotonic()
        self.reader = PacedReader(self._pacer, master, self._read, self._watched)
        self._writer = QueuedWriter(master)
        self._set_program_size()
        self._reading = True
        self.reader.listen()

    def close(self) -> None:
        self._is_closed = True
        self._stop_reading()
        super().close()
        self.shell.record = lambda _kind, _payload: None
        self._journal.close()
        if self._master != NO_MASTER:
            os.close(self._master)
        self._master = NO_MASTER
