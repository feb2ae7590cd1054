"""What the host sends to a page that draws slowly."""

import json
from types import SimpleNamespace

from covey.api.page_messages import INPUT, OUTPUT
from covey.base.signals import Signal
from covey.server.page.feed import ECHO, ECHO_WINDOW, ECHOES, WINDOW, PageStream
from tests.lab.page import open_page


def send(page, kind, **fields):
    page.socket.send(json.dumps({"type": kind, **fields}))


def frames_until(page, pane, text, draw):
    """Every binary frame up to the first of that pane's with the text in it."""
    frames = []
    while not (frames and OUTPUT.unpack_from(frames[-1])[1] == pane and text in frames[-1]):
        if isinstance(frame := page.socket.recv(30), bytes):
            frames.append(frame)
            if draw:
                send(page, "drawn", bytes=len(frame))
    return frames


def test_a_flood_holds_up_neither_its_program_nor_an_echo_and_its_history_follows(covey):
    script = "echo ready; read -r _; seq 1500000; echo finished; cat"
    flood, calm = (covey.json("new", "--", "sh", "-c", script)["pane"] for _ in range(2))
    with open_page(covey) as page:
        for pane in calm, flood:
            send(page, "watch", pane=pane, on=True)
            frames_until(page, pane, b"ready", draw=True)
        covey.json("key", flood, "Enter")
        covey.json("wait", flood, "--text", "finished")

        page.socket.send(INPUT.pack(calm) + b"@")
        undrawn = sum(map(len, frames_until(page, calm, b"@", draw=False)))
        assert undrawn < ECHO_WINDOW
        send(page, "drawn", bytes=undrawn)
        assert b"finished" in frames_until(page, flood, b"1492000", draw=True)[-1]


def test_a_flood_in_small_pieces_does_not_pass_for_echoes():
    terminal = SimpleNamespace(output=Signal(), resized=Signal())
    stream, sent = PageStream(SimpleNamespace(id=1, terminal=terminal), lambda: None), 0
    stream.caught_up()
    for _ in range(20):
        terminal.output.emit(b"x" * ECHO)
        sent += stream.next_frame(WINDOW + sent).count(b"x")
    assert sent == ECHOES
    assert stream.next_frame(0).count(b"x") == 20 * ECHO - ECHOES
