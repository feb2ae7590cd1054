"""The terminal UI through restarts, slow links, and every way of ending."""

import os
import signal
import termios
from pathlib import Path

import pytest

from covey.client.whole_pastes import WholePastes
from covey.terminal.screen.screen import Screen
from tests.features.terminal_ui.person import ESC, PREFIX, Person
from tests.features.terminal_ui.test_attach import BEFORE, PROBE, state
from tests.lab.clients import Outer, crash
from tests.lab.panes import Shell, busy_agent, listed, python_pane
from tests.lab.tmux import PROGRAM, Tmux
from tests.lab.waiting import eventually

TERMINAL = {"TERM": "xterm-256color"}


def real_ui(covey, *argv, **options):
    return Outer([covey.exe, *argv], covey.env | TERMINAL, cwd=covey.folder, **options)


def test_a_restart_keeps_the_place_and_a_half_written_prompt(host):
    busy = busy_agent(host)
    ui = Person(host)
    ui.type(f"{PREFIX}c{PREFIX}%{PREFIX}z{PREFIX}Phalf a sen")
    host.crash()
    ui.connect()
    ui.type("tence\r")
    assert listed(host, busy)["prompts"][0]["text"] == "half a sentence"
    assert "shell-3" in ui.rows[1]
    assert "+1 hidden" in ui.rows[1]


def test_keys_for_a_panel_that_a_restart_took_away_reach_no_pane(host):
    ui = Person(host)
    ui.type(f"{PREFIX}c{PREFIX}/needle")
    host.crash()
    ui.connect()
    ui.type("s\r")
    assert "Covey has restarted" in ui.text
    ui.type(f"{ESC}k")
    assert host.program(1).typed == b"k"


def test_a_draft_outlasts_a_detach_and_a_restart_and_never_goes_to_another_agent(host):
    first, second = busy_agent(host), busy_agent(host)
    other = Person(host)
    Person(host).type(f"{PREFIX}Pnot sent yet{PREFIX}d")
    other.command("d")
    host.json("close", first)
    host.crash()
    ui = Person(host)
    ui.command("P\r")
    assert "not sent yet" in ui.text
    assert "no longer there; choose another" in ui.text
    assert listed(host, second)["prompts"] == []


@pytest.mark.parametrize("size", [1, 4, 7, 100])
def test_the_command_sends_a_paste_whole(size):
    paste = b"one\rtwo\rthree\r"
    data = b"a\x1b[200~%b\x1b[201~b\x1b[200~%b\x1b[201~" % (paste, paste)
    pastes = WholePastes()
    sent = [pastes.sift(data[start : start + size]) for start in range(0, len(data), size)]
    assert b"".join(sent) == data
    assert sum(piece.count(paste + b"\x1b[201~") for piece in sent) == 2


def test_a_slow_terminal_is_sent_little_and_then_the_present(host):
    pane = host.json("new", "--", "cat")["pane"]
    ui = Person(host)
    ui.stall()
    for frame in range(200):
        host.program(pane).print("".join(f"frame {frame} row {row} {'x' * 50}\n" for row in range(30)))
        host.advance(0.02)
    assert len(ui.on_its_way) < 24_000
    ui.type("\x03")
    assert host.program(pane).typed == b"\x03"
    ui.catch_up()
    assert "frame 199 row 29" in ui.text


def test_an_idle_ui_draws_nothing(host):
    Shell(host)
    ui = Person(host)
    host.advance(20)
    ui.received.clear()
    host.advance(3600)
    assert ui.received == b""


def test_every_way_of_ending_restores_the_terminal(covey):
    pane = python_pane(covey, PROBE)

    def restart_and_detach():
        crash(covey)
        outer.type(b"z")
        outer.expect("got 7a")
        outer.type(b"\x02d")

    def leave_a_hung_host():
        host = covey.host()
        host.suspend()
        try:
            outer.type(b"\x1c\x1b[92;5u\x1c")
            outer.wait()
        finally:
            host.resume()

    endings = [
        (leave_a_hung_host, 0, "Detached. Your panes keep running."),
        (restart_and_detach, 0, "Detached. Your panes keep running, and `covey ui` comes back to them."),
        (lambda: outer.process.send_signal(signal.SIGTERM), 143, None),
        (lambda: covey.json("stop"), 3, "covey: Covey is not running; start it with `covey` or `covey start`."),
    ]
    for count, (end, code, said) in enumerate(endings):
        with real_ui(covey, "ui", before=BEFORE) as outer:
            outer.expect(f"shell-{pane}")
            outer.type(b"m%d" % count)
            outer.expect(f"odes on m{count}")
            end()
            assert outer.wait() == code
            untouched = Screen(*outer.screen.size)
            untouched.feed(BEFORE + (f"{said}\r\n".encode() if said else b""))
            assert state(outer.screen) == state(untouched)
            assert termios.tcgetattr(outer.tty) == outer.modes
            assert os.get_blocking(outer.tty)


def test_plain_covey_offers_the_ui_where_there_is_no_desktop_and_a_pipe_is_refused(stopped_covey):
    with real_ui(stopped_covey) as outer:
        outer.expect("[Y/n]")
        outer.type(b"\r")
        outer.expect("There is no pane here yet")
    assert "needs a terminal" in stopped_covey.run("ui").stderr


def test_it_works_inside_tmux(covey):
    python_pane(covey, PROBE)
    with Tmux(covey.root, covey.env, covey.folder) as tmux:
        tmux.session("work", f"PATH={Path(PROGRAM).parent} {covey.exe} ui", size=(80, 24))
        tmux.shows("work", "Ctrl+Q ? keys")
        tmux("send-keys", "-t", "work", "C-b")
        tmux.shows("work", "got 02")
        tmux("send-keys", "-t", "work", "C-q", "/", "got", "Enter", "y")
        eventually(lambda: tmux("list-buffers", "-F", "#{buffer_sample}") == "got 02")
        assert tmux.ask("work", "#{pane_title}") == "Covey · project"
