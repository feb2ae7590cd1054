"""A pseudo-terminal of Covey's own: its output is kept in a journal, and its queries are answered."""

import os
import termios
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise

from covey.errors import CoveyError
from covey.terminal import journal, status
from covey.terminal.pace import Pace, Tap
from covey.terminal.recent import Recent
from covey.terminal.screen import Screen
from covey.terminal.stream import (
    CATCH_UP_READS,
    DEFAULT_SIZE,
    QUIET_SECONDS,
    READ_SIZE,
    Terminal,
    fitted,
    line_limit_of,
)
from covey.terminal.tracker import Tracker
from covey.terminal.writer import Writer

# A checkpoint costs as much as a few MB of output, so a flood gets one rarely, and a quiet pane gets one soon.
JOURNAL_LIMIT, QUIET_JOURNAL_LIMIT = 32 << 20, 256 << 10


class PseudoTerminal(Terminal):
    def __init__(
        self, master: int, pace: Pace, keep: Callable[[int], None], old_journal: int | None, backlog: int | None
    ) -> None:
        """`keep` is given each new journal. The last two arguments are what an earlier host left."""
        super().__init__()
        self.opened = time.monotonic() if old_journal is None else None
        self._master, self._pace, self._keep = master, pace, keep
        self.tap = Tap(pace, master, self._read, self._watched)
        self._writer = Writer(master)
        self._reading = False
        self._journal = self._rebuild(old_journal, backlog) or self._new_journal()
        self.shell.record = lambda kind, payload: self._journal.add(kind, payload)
        self._end_when_busy = self.recent.end
        self.screen.on_reply = self._reply
        self._reading = True
        self.tap.listen()
        if old_journal is not None:
            self._quiet.ask(QUIET_SECONDS)

    def _rebuild(self, old_journal: int | None, backlog: int | None) -> journal.Journal | None:
        """Returns the old journal, if that still holds everything."""
        records, missed = [], b""
        if old_journal is not None:
            records = list(journal.records(journal.contents(old_journal)))
            self.active = os.fstat(old_journal).st_mtime
        opening = dict(records)
        if records:
            self.screen, offset, self.reports = journal.checkpoint(opening)
        else:
            self.screen, offset = Screen(*DEFAULT_SIZE), 0
        if backlog is not None:
            missed = journal.contents(backlog)
            if missed and old_journal is not None:
                self.active = os.fstat(backlog).st_mtime
            records += [(journal.OUTPUT, missed[at : at + READ_SIZE]) for at in range(0, len(missed), READ_SIZE)]
        self.recent = Recent(offset, opening.get(journal.RECENT, b""))
        self.shell = Tracker(self.screen, self.recent, opening.get(journal.LOG))
        self.screen.on_osc = self._osc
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
        if backlog is not None:
            os.close(backlog)
        if old_journal is not None:
            if opening and not missed:
                return journal.Journal.resume(old_journal, records)
            os.close(old_journal)
        return None

    def _read(self) -> int:
        # One read at a time: more would delay every other pane. A program that writes faster simply blocks.
        if not self._reading:
            return 0
        try:
            data = os.read(self._master, READ_SIZE)
        except BlockingIOError:
            return 0
        except OSError:
            data = b""
        if not data:
            self._stop_reading()
            return 0
        self._journal.add(journal.OUTPUT, data)
        self._take(data)
        if self._journal.size > JOURNAL_LIMIT:
            self._checkpoint(hurry=self._journal)
        return len(data)

    def catch_up(self) -> None:
        for _ in range(CATCH_UP_READS):
            if not self._read():
                break

    def _probed(self) -> None:
        self.promised_reports = self._reading
        self._reply(status.PROBE_ANSWER)

    def _reply(self, answer: bytes) -> None:
        if self._reading:
            with suppress(CoveyError):
                self._writer.write(answer)
            self.tap.hurry()

    def _tidy(self) -> None:
        if self._journal.size > QUIET_JOURNAL_LIMIT or self._journal.hurried:
            self._checkpoint()
        super()._tidy()
        self._journal.add_near(self.screen)
        self._journal.date(self.active)

    def _new_journal(self, hurry: journal.Journal | None = None) -> journal.Journal:
        fresh = journal.Journal.begin(self.screen, self.recent.end, self.reports, self.shell.checkpoint(), hurry)
        fresh.date(self.active)
        self._keep(fresh.fd)
        return fresh

    def _checkpoint(self, hurry: journal.Journal | None = None) -> None:
        old, self._journal = self._journal, self._new_journal(hurry)
        old.close()

    @property
    def foreground(self) -> int | None:
        try:
            return os.tcgetpgrp(self._master) or None
        except OSError:
            return None

    @property
    def line_limit(self) -> int | None:
        with suppress(termios.error):
            return line_limit_of(self._master)
        return None

    @property
    def unwritten(self) -> int:
        return self._writer.pending

    def _send(self, data: bytes) -> None:
        self._writer.write(data)
        self.tap.hurry()

    def write_keys(self, data: bytes) -> None:
        self._pace.typed_in(self.tap)
        self.write(data)

    def resize(self, cols: int, rows: int) -> None:
        cols, rows = fitted(cols, rows)
        if (cols, rows) != self.screen.size:
            self.catch_up()
            self._journal.add(journal.RESIZE, journal.SIZE.pack(cols, rows))
            self.screen.resize(cols, rows)
            # On macOS the master end is no terminal once the program has let go of the other.
            with suppress(termios.error):
                termios.tcsetwinsize(self._master, (rows, cols))
            self.resized.emit()

    def _stop_reading(self) -> None:
        if self._reading:
            self._reading = False
            self.tap.close()
            self._writer.close()

    def close(self) -> None:
        self._stop_reading()
        super().close()
        self.shell.record = lambda _kind, _payload: None
        self._journal.close()
        os.close(self._master)
        self._master = -1
