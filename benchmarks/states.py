"""From a program's writing of a status report until a page has been sent its new state."""

import itertools
import os
import time
from collections.abc import Iterator
from functools import partial

import psutil

from benchmarks.hosts import running_covey
from benchmarks.sampling import interleaved
from benchmarks.table import Row
from tests.lab.page import Page, open_page

LIMIT_MS = 50
FEW, MANY = 10, 100


def timed(page: Page, terminal: int, states: Iterator[str]) -> float:
    state, start = next(states), time.perf_counter()
    os.write(terminal, f"\x1b]7501;state={state}\x1b\\".encode())
    page.state(lambda topics: topics["panes"][0]["state"] == state)
    return (time.perf_counter() - start) * 1000


def rows(rounds: int) -> Iterator[Row]:
    for count in FEW, MANY:
        with running_covey() as covey:
            for _ in range(count):
                covey.open("cat")
            terminal = os.open(
                psutil.Process(covey.json("panes")["panes"][0]["pid"]).terminal(), os.O_WRONLY | os.O_NOCTTY
            )
            with open_page(covey) as page:
                sample = partial(timed, page, terminal, itertools.cycle(["working", "idle"]))
                found = interleaved({count: sample}, rounds, burst=20, warm_up=4)
            os.close(terminal)
        yield Row(f"Status report to the page's socket, {count} panes", "ms", found[count], limit=LIMIT_MS)
