"""From a change until `events --follow` has printed its line, and how fast `events` catches up."""

import itertools
import os
import sqlite3
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial

import psutil

from benchmarks.hosts import CoveyHost, running_covey
from benchmarks.sampling import expect, interleaved
from benchmarks.table import Row
from covey.features.events.log import KEPT
from covey.home import DATABASE
from tests.lab.callers import Owner
from tests.lab.events import following, read_until

LIMIT_MS = 50
_numbers = itertools.count(1)


def after_message(pool: ThreadPoolExecutor, owner: Owner, pane: str, follower: subprocess.Popen[str]) -> float:
    text = f"Message {next(_numbers)}."
    reading = pool.submit(lambda: read_until(follower, text) and time.perf_counter())
    start = time.perf_counter()
    owner("message", to=pane, text=text)
    return (reading.result() - start) * 1000


def after_report(terminal: int, states: Iterator[str], follower: subprocess.Popen[str]) -> float:
    state = next(states)
    start = time.perf_counter()
    os.write(terminal, f"\x1b]7501;state={state}\x1b\\".encode())
    while f'"state": "{state}"' not in follower.stdout.readline():
        pass
    return (time.perf_counter() - start) * 1000


def delay_rows(rounds: int) -> Iterator[Row]:
    with ExitStack() as stack:
        covey = stack.enter_context(running_covey())
        pane = covey.open("cat")
        device = psutil.Process(covey.json("panes")["panes"][0]["pid"]).terminal()
        terminal = os.open(device, os.O_WRONLY | os.O_NOCTTY)
        stack.callback(os.close, terminal)
        pool = stack.enter_context(ThreadPoolExecutor(1))
        follower = stack.enter_context(following(covey, "--after", 0))
        samplers = {
            "A message": partial(after_message, pool, Owner(covey), pane, follower),
            "A status report": partial(after_report, terminal, itertools.cycle(["idle", "working"]), follower),
        }
        found = interleaved(samplers, rounds, burst=20, warm_up=4)
    for change, figures in found.items():
        yield Row(f"{change} to its line from `events --follow`", "ms", figures, limit=LIMIT_MS)


def fill_events(covey: CoveyHost) -> None:
    """Copy one event straight into the database, as causing so many would take minutes."""
    covey.json("notify", "A notice of about the length that the text of an event has. " * 2)
    covey.stop()
    with closing(sqlite3.connect(covey.home / DATABASE)) as database, database:
        copy = "INSERT INTO events SELECT ?1, json_set(event, '$.id', ?1), readers, tool, NULL FROM events WHERE id = 1"
        database.executemany(copy, ((number,) for number in range(2, KEPT + 1)))
    covey.start()


def catch_up(covey: CoveyHost, count: int) -> float:
    start = time.perf_counter()
    printed = covey.run("events", "--after", KEPT - count).stdout
    elapsed = time.perf_counter() - start
    expect(printed.count("\n") == count, f"`events` did not print {count:,} lines.")
    return elapsed * 1000


def rows(rounds: int) -> Iterator[Row]:
    yield from delay_rows(rounds)
    with running_covey() as covey:
        fill_events(covey)
        found = interleaved({count: partial(catch_up, covey, count) for count in (KEPT // 10, KEPT)}, rounds)
    for count, figures in found.items():
        yield Row(f"`events --after`, {count:,} behind", "ms", figures)
