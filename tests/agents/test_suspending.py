"""Ctrl-Z in an agent's pane that has no shell. The next key wakes the agent, and the Ctrl-Z itself never does."""

import time

from covey.workspace.panes import Panes
from tests.lab.inside import run_inside
from tests.lab.panes import install_stand_in

AGENT = r"""
import os, signal, termios, tty

cooked = termios.tcgetattr(0)
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCONT])
for count in range(100):
    tty.setraw(0)
    print(f"awake {count}.\r")
    while os.read(0, 1) != b"\x1a":
        pass
    termios.tcsetattr(0, termios.TCSANOW, cooked)
    print(f"suspended {count}.")
    signal.sigwait([signal.SIGCONT])
"""


async def the_host_is_held_up_after_each_write(host):
    """As on a busy machine, the agent has reacted to a key before the host's next step."""
    number = (await host.call("new", agent="sleepy"))["pane"]
    pane = host.services[Panes].get(number)
    write = pane.terminal.write

    def write_and_stall(*arguments):
        write(*arguments)
        time.sleep(0.1)

    async def shows(text, seconds=10):
        return not (await host.call("wait", pane=number, text=text, timeout=seconds))["timed_out"]

    async def by_command(key):
        await host.call("key", pane=number, keys=[key])

    async def by_person(key):
        pane.type_as_person({"C-z": b"\x1a", "x": b"x"}[key])

    pane.terminal.write = pane.terminal.write_keys = write_and_stall
    for count, press in enumerate([by_command, by_person]):
        assert await shows(f"awake {count}.")
        await press("C-z")
        assert await shows(f"suspended {count}.")
        assert not await shows(f"awake {count + 1}.", 0.2)
        await press("x")
    assert await shows("awake 2.")


def test_the_key_that_suspends_an_agent_does_not_wake_it(stopped_covey):
    install_stand_in(stopped_covey, "sleepy", AGENT)
    run_inside(stopped_covey, the_host_is_held_up_after_each_write)
