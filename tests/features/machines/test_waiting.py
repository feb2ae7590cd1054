"""A command that waits on a terminal for another machine's pane."""

from tests.lab.clients import Outer
from tests.lab.panes import Shell


def test_the_other_machines_card_is_offered_here_and_deciding_it_outlasts_the_timeout(stopped_covey, box):
    near = stopped_covey
    Shell(box.far, "--name", "there")
    command = [near.exe, "run", "box:there", "covey ask 'Go on?'", "--timeout", 2]
    with Outer(command, near.env) as terminal:
        terminal.expect("then Enter):")
        assert "On box: there asks: Go on?" in terminal.screen.text()
        # This wait ends after the far end's first one has.
        box.far.json("wait", "there", "--exit", "--timeout", 2, code=4)
        terminal.type(b"2\nBy all means\n")
        assert terminal.wait() == 0
        assert terminal.screen.text().count("By all means") == 2
