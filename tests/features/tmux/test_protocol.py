"""tmux's control mode: the parser against any stream, and commands and pictures against tmux itself."""

import asyncio
import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from covey.features.tmux import capture
from covey.features.tmux.client import ControlClient
from covey.features.tmux.protocol import ControlParser, Notification, Output, TmuxReply, literal
from covey.features.tmux.server import TmuxServer, socket_path
from covey.terminal.screen.keys import parse_key
from covey.terminal.screen.screen import Screen
from tests.lab.tmux import Tmux

LOOKALIKES = [b"%end 1 2 1", b"%error 7 7 1", b"%begin 9 9 1", b"%output %1 x", b"%exit", b"\\033", b"\r", b""]
lines = st.sampled_from(LOOKALIKES) | st.binary().filter(lambda line: b"\n" not in line)
outputs = st.builds(Output, st.integers(0, 999).map("%{}".format), st.binary() | st.sampled_from([b" : ", b"\\134"]))
replies = st.builds(TmuxReply, st.lists(lines), st.booleans(), st.booleans())
notices = st.builds(
    Notification, st.sampled_from(["exit", "pause", "layout-change"]), st.sampled_from(["", "%3", "@1"])
)


def written(event, number):
    """As tmux writes it."""
    if isinstance(event, Output):
        head = f"%output {event.pane} " if number % 2 else f"%extended-output {event.pane} {number} : "
        return [head.encode() + re.sub(rb"[\x00-\x1f\\]", lambda found: b"\\%03o" % found[0][0], event.data)]
    if isinstance(event, Notification):
        return [f"%{event.name} {event.subject} and more".encode() if event.subject else f"%{event.name}".encode()]
    guard = b" 1700000000 %d %d" % (number, event.asked)
    return [b"%begin" + guard, *event.lines, (b"%error" if event.failed else b"%end") + guard]


def parsed(data, cuts):
    parser, places = ControlParser(), sorted(cut % (len(data) + 1) for cut in cuts)
    return [event for start, stop in pairwise([0, *places, len(data)]) for event in parser.feed(data[start:stop])]


@given(st.lists(outputs | replies | notices), st.lists(st.integers(0)))
def test_a_stream_gives_its_events_however_it_is_cut(events, cuts):
    data = b"".join(line + b"\n" for number, event in enumerate(events) for line in written(event, number))
    assert parsed(data, cuts) == events


@given(st.lists(lines | lines.map(b"%output %0 \\".__add__)), st.lists(st.integers(0)))
def test_any_bytes_are_read_the_same_in_pieces(junk, cuts):
    assert parsed(b"\n".join(junk), cuts) == parsed(b"\n".join(junk), [])


@pytest.mark.parametrize(
    ("given_", "env", "path"),
    [
        (None, {"TMUX": "/nowhere/a,b,12,0"}, "/nowhere/a,b"),
        (None, {"TMUX_TMPDIR": "/nowhere"}, r"/nowhere/tmux-\d+/default"),
        ("work", {"TMUX": "/nowhere/a,12,0", "TMUX_TMPDIR": "/nowhere"}, r"/nowhere/tmux-\d+/work"),
        ("./s", {}, "/nowhere/here/s"),
    ],
)
def test_a_socket_is_found_as_tmux_finds_it(given_, env, path):
    assert re.fullmatch(path, socket_path(given_, env, "/nowhere/here"))


DRAWINGS = {
    "history": r"%s\n" + "".join(rf"line {n}\n" for n in range(30)) + r"\033[31m" + "wrap " * 12 + r"\n日本語\tx\n$ ",
    "full screen": r"under\nit\033[?1049h\033[?1h\033[?25l\033[3;5Hmiddle\033[8;1Hlast\033[2;7r\033[4;2H",
    "a wrap that was erased": "a" * 45 + r"\033[1;11H\033[30X\033[4;1H\033(0lqk\033(B",
    "about to wrap": "b" * 40,
    "half a sequence": r"one\033[3",
}


def test_commands_and_pictures_agree_with_tmux(stopped_covey):
    covey = stopped_covey

    async def check(tmux):
        client = ControlClient("$0", lambda *_: None)
        await client.start(TmuxServer.at(str(tmux.socket)))
        await client.await_attached()
        every_byte = bytes(range(1, 256)) + b"~ $HOME ; #{pid} \\ -x"
        await client.ask(("set-buffer", "-b", "all", "--", every_byte), ("save-buffer", "-b", "all", str(saved)))
        for text in "#(touch ran) #{pid} ## #S", "#[x] ##[y] #":
            assert await client.ask(("display-message", "-p", literal(text))) == [[text.encode()]]
        taken = [capture.PaneCapture.of(await client.ask(*capture.commands(f"%{n}"))) for n in range(len(DRAWINGS))]
        await client.close()
        assert saved.read_bytes() == every_byte
        return taken

    saved = covey.root / "saved"
    with Tmux(covey.root, covey.env, covey.folder) as tmux:
        for name, drawing in DRAWINGS.items():
            tmux.session(name, "sh", "-c", r'printf "\033]2;drawn\007$0"; exec cat', drawing, size=(40, 8))
        for name, last in zip(DRAWINGS, ["$", "last", "lqk", "b" * 40, "one"], strict=True):
            tmux.shows(f"{name}:", last)
        pictures = asyncio.run(check(tmux))

    for (name, drawing), taken in zip(DRAWINGS.items(), pictures, strict=True):
        rebuilt, direct = Screen(*taken.size), Screen(40, 8)
        taken.draw(rebuilt)
        direct.feed(
            drawing.replace("%s", "").replace(r"\033", "\x1b").replace(r"\n", "\r\n").replace(r"\t", "\t").encode()
        )
        # What comes next shows whether the cursor, the region and the other screen are as they were.
        for more in b"", b"1mX\n\n\n\n\n", b"\x1b[?1049lY":
            seen = []
            for screen in rebuilt, direct:
                screen.feed(more)
                rows = [row.expandtabs() for row in screen.rows()]
                seen.append((rows, screen.cursor, screen.cursor_visible, screen.encode_key(parse_key("Up"))))
            assert seen[0] == seen[1], f"{name}, after {more}"
        assert rebuilt.title == "drawn"
        if name == "history":
            assert rebuilt.tail(99) == direct.tail(99)
