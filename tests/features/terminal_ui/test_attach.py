"""`covey attach`, in a terminal that answers queries as a real one does."""

import os
import re
import signal
import termios
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect

from covey import wire
from covey.client.detach_key import DetachKey
from covey.features.terminal_ui.attach import attach_screen
from covey.terminal.screen.screen import Screen
from tests.lab.browser.app import page
from tests.lab.clients import Outer, attached, crash
from tests.lab.panes import Shell, only_card, python_pane
from tests.lab.waiting import eventually

DETACH = b"\x1c"
BEFORE = b"what was here\r\nbefore\r\n"
EVERY_MODE = (
    "\x1b[?1049h\x1b[?1h\x1b=\x1b[?1002;1006;2004h\x1b[?25l\x1b[>1u\x1b[>4;2m\x1b[5 q\x1b[4h\x1b[?7l\x1b[2;9r"
    "\x1b[3g\x1b[1;31m\x1b]8;;https://example.org\x1b\\"
)
QUERIES = [
    *("\x1b[c", "\x1b[>c", "\x1b[=c", "\x1bZ", "\x05", "\x1b[5n", "\x1b[6n", "\x1b[?6n", "\x1b[?996n", "\x1b[?u"),
    *("\x1b[>q", "\x1b[?2004$p", "\x1b[4$p", "\x1b[14t", "\x1b[18t", "\x1b[21t", "\x1b[?4m", "\x1b[?1;1S", "\x1b[x"),
    *("\x1b]10;?\x07", "\x1b]11;?\x1b\\", "\x1b]4;1;?\x07", "\x1b]52;c;?\x07", "\x1b[?2048h", "\x1b[?2031h"),
    *("\x1bP$qm\x1b\\", "\x1bP+q544e\x1b\\", "\x1b_Gi=1,a=q;AAAA\x1b\\", "\x1bPtmux;\x1b\x1b[c\x1b\\"),
]
# It shows each piece of input that it gets, and its size, and obeys a few keys.
PROBE = rf"""
import os, select, signal, tty
tty.setraw(0)
def say(text): os.write(1, text.encode() + b"\r\n")
# Python puts off the handler of a signal that comes just before a read, until that read returns.
woken, wake = os.pipe()
os.set_blocking(wake, False)
signal.set_wakeup_fd(wake)
signal.signal(signal.SIGWINCH, lambda *_: None)
def next_keys():
    while woken in select.select([0, woken], [], [])[0]:
        os.read(woken, 999)
        say("size %dx%d" % tuple(os.get_terminal_size(0)))
    return os.read(0, 999)
say("ready")
while (keys := next_keys()) != b"x":
    if keys[:1] == b"m": say({EVERY_MODE!r} + "\x1b[3Hmodes on " + keys.decode())
    elif keys == b"q": say("\x1b[6n\x1b[c\x1b]11;?\x07")
    elif keys == b"f": [say("%d %s" % (n, "flood " * 12)) for n in range(100_000)]; say("flood over")
    else: say("got " + keys.hex())
raise SystemExit(7)
"""


def state(screen):
    """All that a screen holds. The engine has no stack of titles to restore one from."""
    return re.sub(rb"\x1b\]2;.*?\x1b\\", b"", screen.replay())


def assert_restored(outer, said=b""):
    untouched = Screen(*outer.screen.size)
    untouched.feed(BEFORE + said.replace(b"\n", b"\r\n"))
    assert state(outer.screen) == state(untouched)
    assert termios.tcgetattr(outer.tty) == outer.modes
    assert os.get_blocking(outer.tty)


def last_size(covey, pane):
    return re.findall(r"size (\S+)", covey.json("read", pane)["text"])[-1]


def test_every_way_of_ending_restores_the_terminal(covey):
    endings = [
        (lambda: outer.type(DETACH), 0, "Detached from {}, which keeps running.\n"),
        (lambda: outer.type(b"\x1b[92;5u"), 0, "Detached from {}, which keeps running.\n"),
        (lambda: outer.type(b"\x1b[27;5;92~"), 0, "Detached from {}, which keeps running.\n"),
        (lambda: outer.process.send_signal(signal.SIGTERM), 143, ""),
        (lambda: outer.process.send_signal(signal.SIGHUP), 129, ""),
        (lambda: outer.type(b"x"), 0, "{} has exited with code 7.\n"),
    ]
    pane = python_pane(covey, PROBE)
    for count, (end, code, said) in enumerate(endings):
        with attached(covey, pane, before=BEFORE) as outer:
            outer.until(lambda: outer.screen.alternate)
            outer.type(b"m%d" % count)
            outer.expect(f"modes on m{count}")
            assert outer.screen.bracketed_paste
            assert not outer.screen.cursor_visible
            end()
            assert outer.wait() == code
            assert_restored(outer, said.format("shell-1").encode())
    assert "got" not in covey.json("read", pane)["text"]
    assert "has exited" in covey.json("attach", pane, code=1)["error"]

    with attached(covey, python_pane(covey, PROBE), before=BEFORE) as outer:
        outer.expect("ready")
        covey.json("close", 2)
        assert outer.wait() == 0
        assert_restored(outer, b"shell-2 has been closed.\n")


def test_vim_is_shown_as_it_is_and_the_shell_comes_back(covey):
    shell = Shell(covey)
    with attached(covey, "shell-1") as outer:
        outer.expect("$")
        outer.type(b"echo $((6 * 7)); vim -u NONE notes\r")
        outer.expect('"notes"')
        outer.type("i日本語 and more\x1b".encode())
        outer.expect("日本語 and more")
        outer.until(lambda: outer.screen.text() == covey.json("read", shell.id)["text"])
        outer.type(b":wq\r")
        outer.expect("42\n$")
        assert outer.screen.alternate
    assert (covey.folder / "notes").read_text() == "日本語 and more\n"


def test_a_query_is_answered_once(covey):
    pane = python_pane(covey, PROBE)
    with attached(covey, pane) as outer:
        outer.expect("ready")
        outer.type(b"q")
        outer.expect("got 1b")
        outer.type(b"z")
        # The key may be read together with the last answer.
        outer.until(lambda: outer.screen.text().endswith("7a"))
        got = bytes.fromhex("".join(re.findall(r"got (\w+)", covey.json("read", pane)["text"])))
    assert (got.count(b"R"), got.count(b"\x1b[?"), got.count(b"]11;")) == (1, 1, 1)


def test_the_last_to_type_sets_the_size_among_terminals_and_pages(covey, chromium):
    pane = python_pane(covey, PROBE)
    with attached(covey, pane, size=(90, 20)) as first:
        first.expect("size 90x20")
        first.resize(10, 3)
        eventually(lambda: last_size(covey, pane) == "20x5")
        first.resize(80, 24)
        first.expect("size 80x24")
        with attached(covey, pane, size=(30, 12)) as second, page(chromium, covey) as app:
            second.expect("size 80x24")
            # Cut at the edge, where passing the output on would have wrapped it.
            first.type(b"0123456789abcdefghij")
            second.until(lambda: "got 30313233343536373839616263" in second.screen.rows())
            assert second.screen.text().endswith("616263")
            second.type(b"a")
            first.expect("size 30x12")
            expect(app.pane(pane).terminal).to_contain_text("size 30x12")
            app.pane(pane).keyboard.press("b")
            first.expect("got 62")
            eventually(lambda: last_size(covey, pane) not in ("30x12", "80x24"))
            second.type(b"c")
            eventually(lambda: last_size(covey, pane) == "30x12")
        eventually(lambda: last_size(covey, pane) == "80x24")


def test_a_terminal_that_does_not_read_holds_nobody_back_and_catches_up(covey):
    pane = python_pane(covey, PROBE)
    with attached(covey, pane) as stalled:
        stalled.expect("ready")
        stalled.type(b"f")
        covey.json("wait", pane, "--text", "flood over")
        stalled.expect("flood over")
        assert stalled.screen.text() == covey.json("read", pane)["text"]
        assert len(stalled.received) < 300_000


def test_it_carries_on_with_each_new_host(covey):
    pane = python_pane(covey, PROBE)
    with attached(covey, pane, before=BEFORE) as outer:
        outer.expect("ready")
        covey.json("restart")
        outer.type(b"a")
        outer.expect("got 61")
        outer.received.clear()
        crash(covey)
        outer.until(lambda: b"Waiting for Covey" in outer.received)
        outer.type(b"b")
        outer.expect("got 62")
        assert outer.screen.text() == covey.json("read", pane)["text"]
        covey.stop()
        assert outer.wait() == 0
        assert_restored(outer, b"shell-1 has been closed.\n")


def test_keys_are_the_persons(covey):
    pane, shell = python_pane(covey, PROBE), Shell(covey)
    covey.json("policy", "set", "key", "allow")
    with attached(covey, pane) as outer:
        outer.expect("ready")
        outer.type(b"a")
        outer.expect("got 61")
        assert "the person is typing" in shell.run(f"covey key {pane} b").out


def test_a_pane_asks_and_never_sees_itself(covey):
    first, second = Shell(covey), Shell(covey)
    assert "the pane that you are in" in first.run(f"covey attach {first.id}").out
    assert "needs a terminal" in covey.json("attach", first.id, code=1)["error"]

    covey.json("send", second.id, "echo the second $((1 + 1))", "--enter")
    covey.json("send", first.id, f"covey attach {second.id}", "--enter")
    card = only_card(covey)
    assert (card["tool"], "the second 2" in covey.json("read", first.id)["text"]) == ("attach", False)
    covey.json("approve", card["id"])
    covey.json("wait", first.id, "--text", "the second 2")

    circle = second.begin(f"covey attach {first.id}")
    covey.json("approve", only_card(covey)["id"])
    assert "detach there first" in circle().out


def test_a_guest_asks_and_one_yes_is_good_for_one_attachment(covey):
    pane, env = python_pane(covey, PROBE), covey.env | {"CLAUDECODE": "1"}
    number = covey.json("attach", pane, "--timeout", 0, code=4, env=env)["approval"]
    covey.json("approve", number)
    with Outer([covey.exe, "wait", "--approval", number], env) as outer:
        outer.expect("ready")
    with Outer([covey.exe, "wait", "--approval", number], env) as outer:
        assert outer.wait() == 0
        assert "ready" not in outer.screen.text()


def pieces(data, cuts):
    edges = sorted({0, len(data), *(cut % (len(data) + 1) for cut in cuts)})
    return [data[start:end] for start, end in pairwise(edges)]


cuts = st.lists(st.integers(0, 500), max_size=12)
DRAWING = ["a", "日本", "\r\n", "\t", "\x1b[31m", "\x1b[m", "\x1b[2;3H", "\x1b[K", "\x1b[2J", "\x1bM", "\x1b[?25l"]
MODES = ["\x1b[?1049h", "\x1b[?1049l", "\x1bc", "\x1b[?1000;2004h", "\x1b[?2004l", "\x1b[>1u", "\x1b[<u", "\x1b[4h"]
SHARDS = ["\x1b", "\x1b[", "\x1b]", "\x1bP", "\x9b", "6", "n", "c", "?", "\n", "\x07", "\x18", "11;?"]


def mirrored(output, cuts):
    pane, outer, view = Screen(20, 5), Screen(20, 5), attach_screen.AttachScreen()
    outer.feed(BEFORE + attach_screen.ENTER + view.paint(pane, pane.size))
    answers = []
    outer.on_reply = answers.append
    for piece in pieces("".join(output).encode(), cuts):
        pane.feed(piece)
        drawing = view.follow(piece)
        outer.feed(view.paint(pane, pane.size) if drawing is None else drawing)
    return pane, outer, answers


@settings(max_examples=300)
@given(st.lists(st.sampled_from(DRAWING * 3 + MODES + QUERIES), max_size=30), cuts)
def test_the_mirror_shows_what_the_pane_shows_however_the_output_is_cut(output, cuts):
    pane, outer, _ = mirrored(output, cuts)
    for view in "cursor", "cursor_visible", "bracketed_paste":
        assert getattr(outer, view) == getattr(pane, view)
    assert outer.rows() == pane.rows()


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*SHARDS * 4, *MODES, *QUERIES, EVERY_MODE]) | st.text(max_size=3), max_size=30), cuts)
def test_no_output_makes_the_terminal_answer_or_outlasts_leaving(output, cuts):
    _, outer, answers = mirrored(output, cuts)
    outer.feed(attach_screen.leave(20))
    untouched = Screen(20, 5)
    untouched.feed(BEFORE)
    assert (answers, state(outer)) == ([], state(untouched))


@pytest.mark.parametrize(
    "unwanted",
    [*QUERIES, "\x1b[3J", "\x1b]52;c;aGk=\x07", f"\x1b_G{'A' * 50_000}\x1b\\"],
    ids=lambda text: ascii(text[:20]),
)
def test_what_never_reaches_the_terminal(unwanted):
    view = attach_screen.AttachScreen()
    view.paint(Screen(20, 5), (20, 5))
    drawn = b"".join(map(view.follow, pieces(f"a{unwanted}b".encode(), range(0, 60_000, 3001))))
    assert drawn.replace(b"\x1b\\", b"") == b"ab"


OTHER_KEYS = [b"a", b"\\", b"\x1b[A", b"\x1b[92u", b"\x1b[92;7u", b"\x1b[92;5:3u", b"\x1b[192;5u", b"\x1b[27;5;93~"]
DETACH_KEYS = [DETACH, b"\x1b[92;5u", b"\x1b[92;69:1u", b"\x1b[1105::92;5u", b"\x1b[52;133u", b"\x1b[27;5;92~"]


@given(st.lists(st.sampled_from([*OTHER_KEYS, b"\x1b", b"\x1b[200~\x1c\x1b[201~"])), st.sampled_from(DETACH_KEYS), cuts)
def test_the_detach_key_is_found_in_any_encoding_and_no_other_key_is_lost(others, detach, cuts):
    key, passed = DetachKey(), b""
    for piece in pieces(b"".join(others) + detach, cuts):
        assert not key.pressed
        passed += key.sift(piece)
    assert (key.pressed, passed) == (True, b"".join(others))


@given(st.lists(st.tuples(st.integers(1, 12), st.binary(max_size=300))), cuts)
def test_frames_are_whole_however_they_are_cut(frames, cuts):
    buffer, found = bytearray(), []
    for piece in pieces(b"".join(wire.frame(*frame) for frame in frames), cuts):
        buffer += piece
        while frame := wire.take_frame(buffer):
            found.append(frame)
    assert (found, buffer) == (frames, b"")
