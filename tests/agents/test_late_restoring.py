"""An overloaded agent puts an interrupted prompt back in its box long after it has stopped. A stand-in always does."""

from tests.lab.input_boxes import input_box, start_boxed_stand_in
from tests.lab.waiting import eventually

AGENT = r"""
import os, pathlib, time, tty


def draw(text, footer="resting"):
    os.write(1, f"\033[2J\033[H---\r\n> {text}\0337\r\n---\r\n{footer}\0338".encode())


tty.setraw(0)
text = ""
while True:
    draw(text)
    keys = os.read(0, 4096).decode()
    if keys == "\x15":
        text = ""
        pathlib.Path("cleared").touch()
    elif keys != "\r":
        text += keys.removeprefix("\033[200~").removesuffix("\033[201~")
    else:
        draw("", "busy")
        tell(event="started", prompt=text)
        os.read(0, 1)
        draw("")
        tell(event="ended", how="interrupted")
        time.sleep(0.8)
"""
DEFINITION = """
clear = ["C-u"]

[[rules]]
name = "busy"
state = "working"
region = "footer"
pattern = 'busy'

[[rules]]
name = "resting"
state = "idle"
region = "footer"
pattern = 'resting'
"""


def test_a_prompt_that_comes_back_late_is_still_taken_out_of_the_box(stopped_covey):
    covey = stopped_covey
    pane = start_boxed_stand_in(covey, AGENT, DEFINITION)
    covey.json("prompt", pane, "Count the zebras", "--no-wait")
    covey.json("wait", pane, "--state", "working")

    covey.json("interrupt")
    eventually((covey.folder / "cleared").exists)
    eventually(lambda: input_box(covey, pane) == "empty")
