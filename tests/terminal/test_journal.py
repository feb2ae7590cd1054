"""A pane's journal, and what the next host makes of it wherever the last one died."""

import asyncio
import json
import mmap
import os
import select
import struct
import termios
import tty
import zlib
from contextlib import ExitStack
from unittest.mock import patch

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from covey import system
from covey.base.signals import until
from covey.keeper import backlog, protocol
from covey.keeper.backlog import MissedOutput
from covey.terminal.pty import journal, pseudo_terminal
from covey.terminal.pty.pseudo_terminal import PseudoTerminal
from covey.terminal.pty.read_pacing import ReadPacer
from covey.terminal.pty.writer import QueuedWriter
from covey.terminal.screen.program_status import StatusReport
from covey.terminal.screen.screen import Screen
from tests.terminal.test_commands import mark

QUERY, ANSWER = b"\x1b[5n", b"\x1b[0n"


class Killed(BaseException):
    """Stands for SIGKILL: nothing after the point where it is raised takes place."""


class Rig:
    """A real pseudo-terminal. The test is its program and its keeper, and starts one host's terminal after another."""

    def __init__(self):
        self.master, self.program = os.openpty()
        tty.setraw(self.program)
        os.set_blocking(self.master, False)
        self.journal = None
        self.terminal = None

    def keep(self, fd):
        if self.journal is not None:
            os.close(self.journal)
        self.journal = os.dup(fd)

    def next_host(self, missed=None):
        if self.terminal:
            self.terminal.close()
            self.terminal = None
        lent = None if self.journal is None else os.dup(self.journal)
        self.terminal = PseudoTerminal(os.dup(self.master), ReadPacer(), self.keep, lent, missed or MissedOutput())
        return self.terminal

    def print(self, output):
        os.write(self.program, output)
        self.terminal.catch_up()

    def print_and_die_in(self, owner, method, output):
        with patch.object(owner, method, side_effect=Killed), pytest.raises(Killed):
            self.print(output)

    def received(self):
        """All the input that has reached the program."""
        os.write(self.master, b"$")
        found = b""
        while not found.endswith(b"$"):
            assert select.select([self.program], [], [], 10)[0]
            found += os.read(self.program, 4096)
        return found[:-1]

    def output(self):
        return self.terminal.recent.since(0)

    def close(self):
        self.terminal.close()
        for fd in self.master, self.program, self.journal:
            os.close(fd)


def play(scene):
    async def main():
        with ExitStack() as stack:
            rig = Rig()
            stack.callback(rig.close)
            rig.next_host()
            if waiting := scene(rig):
                await waiting

    asyncio.run(main())


def write_plain_journal(rig, *records):
    """Give the keeper a journal in the form that Covey 0.1 wrote."""
    with open(system.anonymous_file(), "wb") as file:
        file.write(b"".join(struct.pack(">BI", kind, len(payload)) + payload for kind, payload in records))
        file.write(struct.pack(">BI", journal.OUTPUT, 100) + b"half a record")
        file.flush()
        os.utime(file.fileno(), (1234, 1234))
        rig.keep(file.fileno())


def plain_checkpoint(screen, offset=0):
    facts = {"size": screen.size, "offset": offset, "reports": [], "hurried": False}
    return [
        (journal.FACTS, json.dumps(facts).encode()),
        (journal.SNAPSHOT, zlib.compress(screen.snapshot())),
        (journal.REPLAY, zlib.compress(screen.replay())),
    ]


output = st.lists(st.sampled_from([b"a", b"\0", b"\xff", b"\r\n", b"x" * 700]), min_size=1, max_size=5).map(b"".join)


@given(st.lists(st.tuples(output, st.sampled_from(["lives", "dies later", "dies at once"])), max_size=8))
@example([(b"a\0\0b\0", "dies at once"), (b"\0", "dies at once"), (b"c\0", "dies later")])
def test_a_read_survives_a_host_that_dies_as_it_returns(reads):
    def scene(rig):
        expected = b""
        for data, fate in reads:
            if fate == "dies at once":
                rig.print_and_die_in(journal.Journal, "_finish_record", data)
                expected += data.rstrip(b"\0")
            else:
                rig.print(data)
                expected += data
            if fate != "lives":
                rig.next_host()
        rig.next_host()
        assert rig.terminal.recent.end == len(expected)
        assert rig.output() == expected[rig.terminal.recent.start :]

    play(scene)


def test_half_a_record_is_not_taken_for_output():
    def scene(rig):
        rig.print(b"one ")
        with patch.object(journal.Journal, "_finish_record", side_effect=Killed), pytest.raises(Killed):
            rig.terminal.shell.typed("a long command", "/", None)
        rig.next_host()
        rig.print(b"two")
        assert rig.next_host().shell.log.commands == []
        assert rig.output() == b"one two"

    play(scene)


@pytest.mark.parametrize("keeper_has_the_new_one", [False, True])
def test_a_host_that_dies_in_a_roll_over_neither_loses_nor_repeats_output(monkeypatch, keeper_has_the_new_one):
    monkeypatch.setattr(journal, "LIMIT", 1000)

    def scene(rig):
        first = os.fstat(rig.journal).st_ino
        dying = (journal.Journal, "close") if keeper_has_the_new_one else (rig.terminal, "_keep_journal")
        rig.print_and_die_in(*dying, b"x" * 2000)
        assert (os.fstat(rig.journal).st_ino != first) == keeper_has_the_new_one
        rig.next_host()
        rig.print(b"end")
        rig.next_host()
        assert rig.output() == b"x" * 2000 + b"end"

    play(scene)


def test_a_program_waits_while_a_full_journal_cannot_be_replaced(monkeypatch):
    monkeypatch.setattr(journal, "LIMIT", 1000)
    monkeypatch.setattr(pseudo_terminal, "JOURNAL_RETRY_SECONDS", 0.01)

    async def scene(rig):
        with patch.object(system, "shared_memory", side_effect=OSError("Too many open files")):
            rig.print(b"x" * 2000)
            rig.print(b"end")
            assert rig.output() == b"x" * 2000
        assert await until(lambda: rig.output().endswith(b"end"), rig.terminal.output, timeout=10)

    play(scene)


def test_a_query_that_was_answered_is_not_answered_again():
    def scene(rig):
        rig.print(QUERY)
        rig.next_host()
        rig.next_host(MissedOutput(b"more"))
        assert rig.received() == ANSWER

    play(scene)


@pytest.mark.parametrize("dying", [(journal.Journal, "_finish_record"), (PseudoTerminal, "_send_answers")])
def test_a_query_that_a_dying_host_read_is_answered_once(dying):
    def scene(rig):
        rig.print_and_die_in(*dying, QUERY)
        rig.next_host()
        rig.next_host()
        assert rig.received() == ANSWER

    play(scene)


def test_a_query_made_while_there_was_no_host_is_answered_once_though_the_next_host_dies_too():
    def scene(rig):
        with patch.object(PseudoTerminal, "_send_answers"):
            rig.next_host(MissedOutput(QUERY))
        rig.next_host()
        rig.next_host()
        assert rig.received() == ANSWER

    play(scene)


def test_a_command_that_ended_while_there_was_no_host_gets_no_answer():
    def scene(rig):
        rig.next_host(MissedOutput(mark("start;x") + b"\x1b[c" + mark("done;0;/") + QUERY))
        assert rig.received() == ANSWER

    play(scene)


def test_a_size_that_was_recorded_reaches_the_program():
    def scene(rig):
        with patch.object(termios, "tcsetwinsize", side_effect=Killed), pytest.raises(Killed):
            rig.terminal.resize(50, 10)
        assert rig.next_host().screen.size == (50, 10)
        assert termios.tcgetwinsize(rig.program) == (10, 50)

    play(scene)


def test_the_time_of_the_last_output_outlives_hosts_and_checkpoints():
    def scene(rig):
        rig.next_host(MissedOutput(b"long ago", 1234.0))
        assert rig.next_host().active == 1234.0
        rig.print(b"now")
        assert rig.terminal.active == pytest.approx(rig.next_host().active, abs=5)

    play(scene)


def test_a_command_that_a_dying_host_never_typed_gets_no_exit_code():
    def scene(rig):
        rig.terminal.shell.belongs_to(7)
        rig.print(mark("hello;7;bash") + mark("done;0;/") + mark("ready"))
        rig.terminal.shell.typed("make", "/", None)
        with patch.object(QueuedWriter, "write", side_effect=Killed), pytest.raises(Killed):
            rig.terminal.write(b"make\r")
        rig.next_host()
        # The person presses Enter at the empty prompt.
        rig.print(mark("done;0;/"))
        (command,) = rig.next_host().shell.log.commands
        assert (command.ended is not None, command.exit_code) == (True, None)

    play(scene)


@pytest.mark.parametrize(("may_lack_marks", "code"), [(False, 130), (True, None)])
def test_an_old_shell_gives_no_exit_code_after_an_old_keeper_may_have_dropped_its_mark(may_lack_marks, code):
    def scene(rig):
        rig.terminal.shell.belongs_to(7)
        rig.print(mark("hello;7;bash") + mark("done;0;/") + mark("ready") + mark("start;make"))
        rig.next_host(MissedOutput(b"output", may_lack_marks=may_lack_marks))
        rig.next_host()
        rig.print(mark("done;130;/"))
        assert rig.terminal.shell.log.commands[0].exit_code == code

    play(scene)


def test_the_released_form_of_journal_is_read_whole_and_replaced():
    screen = Screen(30, 6)
    screen.feed(b"history\r\n" * 10)

    def scene(rig):
        write_plain_journal(
            rig,
            *plain_checkpoint(screen, offset=90),
            (journal.EVENT, b'[1.0, "leader", 7]'),
            (journal.OUTPUT, mark("hello;7;zsh") + mark("done;0;/") + mark("start;make")),
            (journal.CLOCK, journal.TIME.pack(1000.0)),
            (journal.RESIZE, journal.SIZE.pack(40, 8)),
            (journal.OUTPUT, b"built" + QUERY),
        )
        assert rig.next_host().active == 1234
        rig.print(b" it" + mark("done;3;/"))
        terminal = rig.next_host()
        (command,) = terminal.shell.log.commands
        assert (terminal.screen.size, terminal.screen.tail(20)[0]) == ((40, 8), "history\n" * 10 + "built it")
        assert (command.line, command.began, command.exit_code) == ("make", 1000.0, 3)
        assert rig.received() == b""

    play(scene)


def test_a_journal_works_in_the_kind_of_shared_memory_that_macos_has(monkeypatch):
    """There it can only be mapped, so nothing may read, write or resize its descriptor, or leave out its length."""
    real_mmap = mmap.mmap

    def mmap_of_given_length(fd, length):
        assert length > 0
        return real_mmap(fd, length)

    monkeypatch.setattr(mmap, "mmap", mmap_of_given_length)
    monkeypatch.setattr(system, "LINUX", False)
    for name in "pread", "pwrite", "lseek", "utime":
        monkeypatch.delattr(os, name)

    def scene(rig):
        assert os.fstat(rig.journal).st_nlink == 0
        rig.print(b"one ")
        rig.next_host()
        rig.print_and_die_in(journal.Journal, "_finish_record", b"two")
        rig.next_host()
        assert rig.output() == b"one two"

    play(scene)
    kept = backlog.Backlog()
    reader, writer = os.pipe()
    os.write(writer, b"missed")
    kept.read_from(reader)
    assert backlog.take(os.dup(kept.fd), protocol.VERSION).output == b"missed"
    kept.close()
    os.close(reader)
    os.close(writer)


def test_a_snapshot_in_an_unknown_format_falls_back_to_plain_text():
    screen = Screen(30, 6)
    screen.feed(b"history\r\n" * 10 + b"\x1b[?2004h\x1b[31mnow")
    written, fd = journal.Journal.begin(screen, 99, {"": StatusReport("done")}, {}, active=0.0)
    found = dict(journal.read(fd).records) | {journal.SNAPSHOT: zlib.compress(b"from the future")}
    written.close()
    os.close(fd)
    restored, offset, reports = journal.checkpoint(found)
    assert (restored.tail(20), restored.cursor, restored.bracketed_paste) == (screen.tail(20), screen.cursor, True)
    assert (offset, reports) == (99, {"": StatusReport("done")})
