"""The output that the keeper holds while there is no host."""

import os
from unittest.mock import patch

import psutil
from hypothesis import given
from hypothesis import strategies as st

from covey import home, system
from covey.base.processes import command_line
from covey.keeper import backlog
from covey.keeper.backlog import DROPPED_NOTICE, Backlog
from covey.keeper.protocol import VERSION
from tests.lab.clients import crash
from tests.lab.host import running
from tests.lab.panes import listed
from tests.lab.waiting import eventually
from tests.terminal.test_commands import mark


def test_a_backlog_gives_exactly_what_was_read_until_it_is_cleared():
    held = Backlog()
    source, sink = os.pipe()
    for data in b"one\0", b"\0two\0":
        os.write(sink, data)
        held.read_from(source)
    assert backlog.take(os.dup(held.fd), VERSION).output == b"one\0\0two\0"
    held.clear()
    assert backlog.take(os.dup(held.fd), VERSION).output == b""
    held.close()
    os.close(source)
    os.close(sink)


def test_the_released_keepers_backlog_is_read_whole_and_doubted_once_it_may_have_been_cut():
    for size, may_lack_marks in (0, False), (backlog.KEPT, False), (backlog.KEPT + 1, True):
        fd = system.anonymous_file()
        os.write(fd, b"x" * size)
        missed = backlog.take(fd, keeper_version=1)
        assert (missed.output == b"x" * size, missed.may_lack_marks) == (True, may_lack_marks)


@given(st.lists(st.sampled_from([b"text\r\n", b"\x1b[31m", mark("done;7;/"), mark("start;x")]), max_size=8), st.data())
def test_making_room_keeps_the_end_and_every_mark(pieces, data):
    output = b"".join(pieces) + b"." * 1000
    kept = data.draw(st.integers(1000, len(output)))
    with patch.object(backlog, "KEPT", kept):
        rest = backlog.shortened(output)
    assert rest.startswith(DROPPED_NOTICE)
    assert rest.endswith(output[-kept:])
    for whole in mark("done;7;/"), mark("start;x"):
        assert rest.count(whole) == output.count(whole)


def test_with_no_host_coming_a_flood_goes_on_and_an_exit_code_under_it_is_kept(covey):
    go, done = covey.root / "go", covey.root / "done"
    os.mkfifo(go)
    pane = covey.json("new")["pane"]
    flood = f"(sleep 0.3; head -c {backlog.LIMIT + 100_000} /dev/zero | tr '\\0' x; touch {done}) &"
    ran = covey.json("run", pane, f"cat {go}; ({flood}); (exit 7)", "--no-wait")
    host = covey.host()
    host.terminate()
    eventually(lambda: not running(host))
    go.write_text("said")
    eventually(done.exists)
    covey.json("key", pane, "C-c")
    ended = covey.json("wait", pane, "--command", ran["command"])
    assert (ended["exit_code"], "output was dropped here" in ended["output"]) == (7, True)


def crash_and_suspend_the_next_host(covey, keeper):
    """Holding the host's lock keeps the next one from reaching the keeper before it has been found."""
    keeper.suspend()
    try:
        crash(covey)
        lock = eventually(lambda: home.try_lock(str(covey.home / home.HOST_LOCK)))
    finally:
        keeper.resume()
    try:
        (host,) = eventually(lambda: [child for child in keeper.children() if "covey.server" in command_line(child)])
        host.suspend()
    finally:
        os.close(lock)
    return host


def test_with_a_host_on_its_way_a_flood_waits_rather_than_lose_output(covey):
    os.mkfifo(go := covey.root / "go")
    size = backlog.LIMIT + (4 << 20)
    pane = covey.json("new", "--", "sh", "-c", f"cat {go}; head -c {size} /dev/zero; printf end; cat")["pane"]
    keeper = psutil.Process(listed(covey, pane)["pid"]).parent()
    unloaded = keeper.memory_info().rss
    host = crash_and_suspend_the_next_host(covey, keeper)
    try:
        go.write_text("")
        eventually(lambda: keeper.memory_info().rss - unloaded > backlog.LIMIT - (1 << 20))
    finally:
        # Killed as it starts, it is replaced as well.
        host.kill()
    eventually(lambda: [c for c in keeper.children() if c != host and "covey.server" in command_line(c)])
    assert covey.json("wait", pane, "--text", "end")["cursor"] == size + len("end")
