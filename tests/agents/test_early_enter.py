"""An overloaded agent can take Enter for a new line, as Gemini CLI does. A stand-in does so every time."""

from tests.lab.input_boxes import start_boxed_stand_in

AGENT = r'''
import os, time, tty


def draw(text):
    """Like an agent that does not mark its frames, it is seen for a moment without its box."""
    os.write(1, b"\033[2J\033[H")
    time.sleep(0.03)
    box = text.replace("\n", "\r\n  ")
    os.write(1, f"---\r\n> {box}\0337\r\n---\0338".encode())


tty.setraw(0)
text = ""
last_key = 0
while True:
    draw(text)
    keys = os.read(0, 4096).decode()
    if keys != "\r":
        text += keys.removeprefix("\033[200~").removesuffix("\033[201~")
    elif "\n" not in text or time.monotonic() - last_key < 0.08:
        text += "\n"
    else:
        tell(event="started", prompt=text.strip())
        tell(event="ended", how="answered", text=repr(text))
        text = ""
    last_key = time.monotonic()
'''
DEFINITION = """
enter_delay = 0.001

[[rules]]
name = "resting"
state = "idle"
region = "footer"
pattern = ''
"""


def test_an_enter_that_only_made_a_new_line_is_pressed_again(stopped_covey):
    covey = stopped_covey
    pane = start_boxed_stand_in(covey, AGENT, DEFINITION)

    assert covey.json("prompt", pane, "Count the zebras")["reply"] == repr("Count the zebras\n")
