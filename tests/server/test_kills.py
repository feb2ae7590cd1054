"""A host that is killed during floods loses no output.

The suite kills a host a few times. For a thousand kills, which take about 40 minutes:

    KILLS=1000 scripts/test -s tests/server/test_kills.py
"""

import os
import random
import re
import sys
import time
from collections import Counter

import psutil
import pytest

from covey.base.processes import command_line
from covey.keeper.service import REVIVAL_WINDOW, REVIVALS
from tests.lab.clients import Web
from tests.lab.host import running
from tests.lab.waiting import eventually

KILLS = int(os.environ.get("KILLS", "5"))
PANES = 3
COMPARED_LINES = 4000
# It prints numbered lines until a pipe closes, says how many lines and bytes that was, and ends at the next key.
FLOOD = r"""
import os, select, sys, termios, tty
usual = termios.tcgetattr(0)
tty.setraw(0)
stop = os.open(sys.argv[1], os.O_RDONLY | os.O_NONBLOCK)
open(sys.argv[2], "w").close()
lines = written = 0
while not select.select([stop], [], [], 0)[0]:
    written += os.write(1, b"%09d\r\n" * 500 % tuple(range(lines, lines + 500)))
    lines += 500
os.write(1, b"wrote %d %d." % (lines, written))
os.read(0, 1)
termios.tcsetattr(0, termios.TCSANOW, usual)
sys.exit(7)
"""


class Floods:
    """Some shells, in each of which `run` starts a flood."""

    def __init__(self, covey):
        self._web = Web(covey)
        self._token = self._web.sign_in()
        self._root = covey.root
        self._script = covey.root / "flood.py"
        self._script.write_text(FLOOD)
        self._stop = covey.root / "stop"
        os.mkfifo(self._stop)
        self.panes = [self.call("new")["pane"] for _ in range(PANES)]
        self.keeper = psutil.Process(self.call("panes")["panes"][0]["pid"]).parent()

    def call(self, tool, **arguments):
        answer = self._web.request(f"/api/tools/{tool}", arguments, self._token)[1]
        assert "error" not in answer, answer
        return answer

    def start(self):
        """Returns a pipe. The floods go on until it is closed."""
        pipe = open(self._stop, "r+b", buffering=0)  # noqa: SIM115
        self._runs = {}
        signs = [self._root / f"flooding-{pane}" for pane in self.panes]
        for pane, sign in zip(self.panes, signs, strict=True):
            sign.unlink(missing_ok=True)
            command = f"{sys.executable} -S {self._script} {self._stop} {sign}"
            self._runs[pane] = self.call("run", pane=pane, command=command, no_wait=True)
        eventually(lambda: all(sign.exists() for sign in signs))
        return pipe

    def finish(self, pane):
        """Compare what the host has with what the program wrote, and count the differences."""
        run = self._runs[pane]
        last = self.call("wait", pane=pane, regex=r"wrote \d+ \d+\.\z", timeout=30)["match"]
        said = re.search(r"wrote (\d+) (\d+)\.", last)
        lines = int(said[1])
        written = int(said[2])
        read = self.call("read", pane=pane, lines=min(lines, COMPARED_LINES) + 1)
        expected = [f"{number:09}" for number in range(max(0, lines - COMPARED_LINES), lines)]
        self.call("key", pane=pane, keys=["q"])
        code = self.call("wait", pane=pane, command=run["command"], timeout=30)["exit_code"]
        return Counter(
            bytes_written=written,
            wrong_lengths=read["cursor"] - run["cursor"] != written + len(said[0]),
            wrong_texts=read["text"].split("\n")[:-1] != expected,
            wrong_codes=code != 7,
        )

    def starting_host(self):
        def hosts():
            return [
                child for child in self.keeper.children() if running(child) and "covey.server" in command_line(child)
            ]

        return eventually(hosts)[0]


def kill(host):
    host.kill()
    eventually(lambda: not running(host))


def stay_within_the_revivals(killed_at):
    """The keeper gives up on a host that dies too often. A round has up to two kills, and one is left to spare."""
    allowed = REVIVALS - 3
    if len(killed_at) > allowed:
        time.sleep(max(0, killed_at[-allowed - 1] + REVIVAL_WINDOW - time.monotonic()))


@pytest.mark.timeout(120 + 10 * KILLS)
def test_kills_during_floods_lose_nothing(covey):
    """The sleeps choose the moments of the kills. Every byte is counted, and the last lines are compared."""
    floods = Floods(covey)
    chance = random.Random(os.environ.get("KILLS_SEED", "1"))
    totals = Counter()
    killed_at = []
    for number in range(1, KILLS + 1):
        stay_within_the_revivals(killed_at)
        host = psutil.Process(floods.call("status")["host_pid"])
        with floods.start():
            # The long floods fill a journal, which then rolls over.
            time.sleep(chance.uniform(0, 6 if number % 50 == 0 else 0.05))
            host.kill()
            killed_at.append(time.monotonic())
            if number % 5 == 0:
                # The next host dies as well, as it starts or takes over the backlogs, and the floods go on meanwhile.
                eventually(lambda host=host: not running(host))
                successor = floods.starting_host()
                time.sleep(chance.uniform(0, 2))
                kill(successor)
                killed_at.append(time.monotonic())
                totals["further_kills"] += 1
        eventually(lambda host=host: not running(host))
        found = sum((floods.finish(pane) for pane in floods.panes), Counter())
        totals += found + Counter(kills=1)
        if set(found) - {"bytes_written"}:
            print(f"Kill {number}: {dict(found)}", flush=True)
        if number % 25 == 0:
            print(dict(totals), flush=True)
    assert set(totals) <= {"kills", "further_kills", "bytes_written"}, totals
