"""The setting `debug_log`, on a real host and in its own `host.log`."""

import re

from tests.lab.input_boxes import start_boxed_stand_in

AGENT = r"""
import tty

tty.setraw(0)
text = ""
while True:
    os.write(1, f"\033[2J\033[H---\r\n> {text}\0337\r\n---\0338".encode())
    keys = os.read(0, 4096).decode()
    if keys == "\r":
        tell(event="started", prompt=text)
        tell(event="ended", how="answered", text="Striped")
        text = ""
    else:
        text += keys.removeprefix("\033[200~").removesuffix("\033[201~")
"""
DEFINITION = """
[[rules]]
name = "resting"
state = "idle"
region = "footer"
pattern = ''
"""


def test_the_log_follows_the_setting_at_once_and_after_a_restart(stopped_covey):
    covey = stopped_covey
    pane = start_boxed_stand_in(covey, AGENT, DEFINITION)

    def is_next_turn_logged():
        result = covey.json("prompt", pane, "Zebras")
        assert result["reply"] == "Striped"
        return re.search(f"Pane {pane} turn {result['turn']}: .* -> answered, .*a hook told of an answer", covey.log)

    assert not is_next_turn_logged()
    covey.json("settings", "debug_log", "true")
    assert is_next_turn_logged()
    covey.json("restart")
    assert is_next_turn_logged()
    covey.json("settings", "debug_log", "false")
    assert not is_next_turn_logged()
    assert ("Zebras" in covey.log, "Striped" in covey.log) == (False, False)
