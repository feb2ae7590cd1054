"""What comes through a crash, a restart and an upgrade: screens, programs and MCP clients."""

import asyncio
import json
import os
import shutil
import subprocess
import sysconfig
import venv
from pathlib import Path

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

import covey as package
from covey.client.mcp_relay import LineSplitter, SessionState
from tests.keeper.test_backlog import crash_and_suspend_the_next_host
from tests.lab.clients import Web, attached, call, crash, mcp_over_http, mcp_over_stdio, rpc
from tests.lab.panes import Shell, listed, only_card, python_pane
from tests.lab.waiting import eventually

STATUS = rpc("tools/call", {"name": "status"})


def editing(covey):
    """A shell pane in which vim is half-way through an edit."""
    shell = Shell(covey)
    (covey.folder / "notes.py").write_text("".join(f"def f{n}(): return '日本語'  # {n}\n" for n in range(200)))
    vim = "vim -u NONE -N -c 'syntax on | set number mouse=a | vsplit' +120 notes.py"
    covey.json("send", shell.id, f"echo under $((6 * 7)); {vim}", "--enter")
    covey.json("wait", shell.id, "--text", "f119")
    covey.json("send", shell.id, "Ohalf a")
    covey.json("wait", shell.id, "--text", "half a")
    return shell.id


def picture(covey, pane, size=(120, 40)):
    """Every cell, colour and mode of a pane, as a terminal that attaches gets them."""
    covey.json("wait", pane, "--quiet", 0.2)
    with attached(covey, pane, size=size) as outer:
        outer.until(lambda: outer.received.endswith(b"\x1b[?2026l"))
        return outer.screen.replay()


def finish_editing(covey, pane, rest=" line"):
    covey.json("send", pane, rest)
    covey.json("key", pane, "Escape", *":wqa", "Enter")
    eventually(lambda: "under 42\n$" in covey.json("read", pane)["text"])
    assert (covey.folder / "notes.py").read_text().splitlines()[119] == "half a line"


def test_vim_comes_back_exactly_and_at_the_size_it_was_given(covey):
    pane = editing(covey)
    with attached(covey, pane, size=(83, 21)) as outer:
        outer.expect("half a")
    # That may have been the old screen, cut to size before vim has drawn for it. It does so before it shows a key.
    covey.json("send", pane, " l")
    covey.json("wait", pane, "--text", "half a l")
    before, text = picture(covey, pane, (83, 21)), covey.json("read", pane)
    assert len(text["text"].splitlines()) == 21
    # The first new host has only output to go by, and the second a snapshot.
    for _ in range(2):
        crash(covey)
        assert covey.json("read", pane) == text
        assert picture(covey, pane, (83, 21)) == before
    finish_editing(covey, pane, "ine")


FLOOD = r"""
import os, select, tty
tty.setcbreak(0)
print("ready", flush=True)
input()
count = 0
while not select.select([0], [], [], 0)[0]:
    os.write(1, b"".join(b"\x1b[3%dm%d\n" % (n % 8, n) for n in range(count, count + 100)))
    count += 100
print("sent", count, flush=True)
input(); input()
"""


def test_a_kill_during_a_flood(covey):
    pane = python_pane(covey, FLOOD)
    covey.json("key", pane, "Enter")
    covey.json("wait", pane, "--regex", r"^\d{5}")
    crash(covey)
    covey.json("key", pane, "Enter")
    covey.json("wait", pane, "--text", "sent")
    *numbers, _, sent = covey.json("read", pane, "--lines", 1000)["text"].split()
    assert numbers[-900:] == list(map(str, range(int(sent) - 900, int(sent))))


def test_programs_are_not_blocked_while_the_next_host_starts(covey):
    go, done = covey.root / "go", covey.root / "done"
    os.mkfifo(go)
    pane = covey.json("new", "--", "sh", "-c", f"cat {go}; seq 1500000; touch {done}; cat")["pane"]
    keeper = psutil.Process(listed(covey, pane)["pid"]).parent()
    host = crash_and_suspend_the_next_host(covey, keeper)
    try:
        go.write_text("")
        eventually(done.exists)
    finally:
        host.resume()
    assert covey.json("read", pane, "--lines", 2)["text"] == "1499999\n1500000"


def newer_python(root):
    """Another interpreter, with a Covey of another version whose engine refuses the snapshots of this one."""
    venv.create(root / "newer", symlinks=True)
    (site,) = (root / "newer").glob("lib/python*/site-packages")
    copy = shutil.copytree(Path(package.__file__).parent, site / "covey")
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    with (copy / "__init__.py").open("a") as file:
        file.write('__version__ = "99.0"\n')
    with (copy / "terminal/screen/screen.py").open("a") as file:
        file.write("_restore = Screen.restore\nScreen.restore = lambda data: _restore(bytes(16) + data[16:])\n")
    return root / "newer/bin/python"


def test_quiet_histories_come_back_whole_and_still_packed(covey):
    def memory():
        return covey.host().memory_info().rss

    before = memory()
    panes = [covey.json("new", "--", "sh", "-c", "seq 100000 160000; cat")["pane"] for _ in range(4)]
    for pane in panes:
        covey.json("wait", pane, "--text", "160000")
    for line in "one", "two":
        # Unpacked, each takes 10 MB.
        eventually(lambda: memory() < before + (15 << 20))
        crash(covey)
        covey.json("send", panes[0], line, "--enter", "--wait")
    crash(covey)
    for pane, more in (panes[0], ["one", "one", "two", "two"]), (panes[1], []):
        lines = covey.json("read", pane, "--lines", 5000)["text"].split("\n")
        assert lines == [*map(str, range(155_001 + len(more), 160_001)), *more]


def test_an_upgrade_that_changes_the_snapshot_format(covey):
    pane, python, relay = editing(covey), newer_python(covey.root), Relay(covey)
    covey.json("restart")
    before, pid = picture(covey, pane), listed(covey, pane)["pid"]
    with attached(covey, pane, size=(120, 40)) as outer:
        outer.expect("half a")
        subprocess.run([python, "-m", "covey.client", "restart"], env=covey.env, check=True, capture_output=True)
        assert "The host is version 99.0" in covey.run("status").stderr
        # Commands that were already running carry on, and do not bring the old version back.
        assert relay.ask(STATUS)["result"]
        outer.until(lambda: b"Waiting for Covey" in outer.received)
        outer.until(lambda: outer.screen.replay() == before)
    covey.exe = covey.root / "newer-covey"
    covey.exe.write_text(f'#!/bin/sh\nexec {python} -m covey.client "$@"')
    covey.exe.chmod(0o755)
    assert listed(covey, pane)["pid"] == pid
    crash(covey)
    assert covey.host().cmdline()[0] == str(python)
    finish_editing(covey, pane)


def test_an_http_session_is_taken_over_for_its_own_pane_alone(covey):
    web, first, second = Web(covey), Shell(covey).token, Shell(covey).token
    session = web.mcp_session(first)
    for _ in range(2):
        crash(covey)
        # These are made while there is no host, and wait for it.
        assert web.request("/mcp", STATUS, second, **session)[0] == 404
        status, answer = web.request("/mcp", STATUS, first, **session)
        assert (status, answer["result"]["content"][0]["text"][:15]) == (200, "You are shell-1")
    assert web.request("/mcp", STATUS, first, **{"Mcp-Session-Id": "made-up"})[0] == 404
    assert web.request("/mcp", None, first, "DELETE", **session)[0] == 200
    assert web.request("/mcp", STATUS, first, **session)[0] == 404


def test_the_official_client_carries_on_over_both_transports(covey):
    token = Shell(covey).token

    async def check():
        async with mcp_over_http(covey, token) as pane, mcp_over_stdio(covey, name="visitor") as guest:
            for replace in crash, lambda covey: covey.json("restart"):
                await asyncio.to_thread(replace, covey)
                answers = await asyncio.gather(call(pane, "status"), call(pane, "status"), call(guest, "status"))
                assert [text.split()[2] for text in answers] == ["shell-1", "shell-1", "guest:visitor."]

    asyncio.run(check())


class Relay:
    def __init__(self, covey):
        self.process = covey.popen("mcp")
        client = {"name": "visitor", "version": "1"}
        self.ask(rpc("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}))
        self.send({"jsonrpc": "2.0", "method": "notifications/initialized"})

    def send(self, message):
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def answer(self):
        return json.loads(self.process.stdout.readline())

    def ask(self, message):
        self.send(message)
        return self.answer()


def test_the_relay_fails_a_call_in_flight_and_never_repeats_it(covey):
    Shell(covey)
    relay = Relay(covey)
    relay.send(rpc("tools/call", {"name": "new"}) | {"id": "first"})
    only_card(covey)
    crash(covey)
    answer = relay.answer()
    assert (answer["id"], "may or may not have run" in answer["error"]["message"]) == ("first", True)
    assert relay.ask(STATUS)["result"]["content"][0]["text"].startswith("You are guest:visitor")
    assert covey.json("approvals")["approvals"] == []

    covey.stop()
    eventually(lambda: "Nothing was done. Covey is not running" in relay.ask(STATUS)["error"]["message"])
    covey.start()
    assert relay.ask(STATUS)["result"]
    relay.process.stdin.close()
    assert relay.process.wait(10) == 0


def test_a_hook_waits_for_the_host_that_is_coming(covey):
    keeper = psutil.Process(listed(covey, Shell(covey).id)["pid"]).parent()
    keeper.suspend()
    try:
        crash(covey)
        hook = covey.popen("hook")
        hook.stdin.close()
        with pytest.raises(subprocess.TimeoutExpired):
            hook.wait(0.3)
    finally:
        keeper.resume()
    assert (hook.wait(10), hook.stderr.read()) == (0, "")


def test_the_port_is_let_go_when_no_host_is_coming(covey):
    Shell(covey)
    web = Web(covey)
    (covey.home / "config.toml").write_text("not toml")
    crash(covey)
    with pytest.raises(ConnectionError):
        web.request("/")
    assert "config.toml" in covey.json("status", code=1)["error"]
    (covey.home / "config.toml").unlink()
    assert covey.json("panes")["panes"]


ids = st.integers(0, 5) | st.sampled_from(["0", "a"])


@given(st.lists(st.tuples(st.sampled_from(["ask", "answer", "cancel", "junk"]), ids, st.binary())), st.integers(1, 50))
def test_exactly_the_unanswered_calls_are_failed(events, size):
    ledger, lines, waiting = SessionState(), LineSplitter(), set()
    for event, number, junk in events:
        message = {
            "ask": {"id": number, "method": "ping"},
            "answer": {"id": number, "result": {}},
            "cancel": {"method": "notifications/cancelled", "params": {"requestId": number}},
            "junk": {"id": [number], "method": "notifications/cancelled", "params": {"requestId": {}}},
        }[event]
        data = b"!" + junk.replace(b"\n", b"") + b"\n" + json.dumps(message).encode() + b"\n"
        for start in range(0, len(data), size):
            for line in lines.add(data[start : start + size]):
                (ledger.answered if event == "answer" else ledger.asked)(line)
        if event != "junk":
            (waiting.add if event == "ask" else waiting.discard)(number)
    assert {json.loads(line)["id"] for line in ledger.fail_all("Gone.").splitlines()} == waiting
    assert ledger.fail_all("Gone.") == b""
