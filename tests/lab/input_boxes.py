"""An agent's input box, for the tests of what happens between a paste and its Enter."""

from tests.lab.agent_panes import start, until_ready
from tests.lab.panes import install_stand_in

_TELL = """
import json, os, subprocess


def tell(**event):
    subprocess.run([os.environ["COVEY_BIN"], "hook"], input=json.dumps(event), text=True)
"""
_BOX = """
hooks = "covey"

[input]
first_row = '^>'
column = 2
above = '^---'
below = '---'
"""


def start_with_enter_delay(lab, agent, seconds):
    """Start the host, and open an agent for which Covey leaves this long between the paste and Enter."""
    (folder := lab.covey.home / "agents").mkdir(parents=True)
    (folder / f"{agent}.toml").write_text(f"input.enter_delay = {seconds}\n")
    lab.covey.start()
    return start(lab, agent)


def start_boxed_stand_in(covey, code, definition):
    """Start the host, and open some Python as an agent that draws `> ` between two lines of `---`.

    The code can call `tell` to run the hook. The definition goes on from the `[input]` table.
    """
    install_stand_in(covey, "slow", _TELL + code, _BOX + definition)
    covey.start()
    pane = covey.json("new", "--agent", "slow")["pane"]
    until_ready(covey, pane)
    return pane


def input_box(covey, pane):
    return covey.json("explain", pane)["evidence"]["input box"]
