"""A linked machine's panes in the terminal UI."""

from tests.features.terminal_ui.test_attach import PROBE
from tests.features.terminal_ui.test_survival import real_ui
from tests.lab.panes import Shell, python_pane


def test_a_far_pane_is_drawn_typed_in_and_searched_and_keeps_the_keyboard_through_a_restart(stopped_covey, box):
    covey = stopped_covey
    near = python_pane(covey, PROBE)
    far = python_pane(box.far, PROBE, "--name", "far")
    with real_ui(covey, "ui") as outer:
        outer.expect("box:project")
        outer.type(b"\x02wbox:far\r")
        outer.expect("size 78x27")
        box.far.print_in_pane(far, "\x1b[>1u\x1b[31m漢字\x1b[m\x1b]52;c;eWVz\x07\r\n")
        outer.expect("漢字")
        outer.type(b"\x1b[27;2;13~")
        outer.expect("got " + b"\x1b[13;2u".hex())
        assert outer.screen.copied == "yes"
        outer.type("\x02/漢\ry".encode())
        outer.until(lambda: outer.screen.copied == "漢字")

        box.cut()
        covey.json("restart")
        outer.type(b"lost")
        outer.until(lambda: "not here yet" in outer.screen.text() or "link down" in outer.screen.text())
        box.mend()
        covey.json("machine", "reconnect", "box")
        outer.expect("漢字")
        outer.type(b"z")
        outer.expect("got 7a")
        assert "got" not in covey.json("read", near)["text"]

        finish = Shell(box.far).begin("covey ask 'Go on?' Yes No")
        outer.expect("On box")
        outer.type(b"\x02g")
        outer.expect("( ) Yes")
        box.far.json("answer", box.far.json("approvals")["approvals"][0]["id"], "No")
        outer.expect("no longer waits")
        assert "No" in finish().out
