"""Panes side by side: key echo beside a flood, the memory of full histories, and the cost of doing nothing."""

import os
import select
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import quantiles

from benchmarks import workloads
from benchmarks.cpu import DEFERRED_SECONDS
from benchmarks.hosts import COLS, ROWS, Host, TmuxHost, open_showing, running_covey, running_tmux, scratch
from benchmarks.machine import cpu_seconds, megabytes
from benchmarks.peers import Unavailable
from benchmarks.sampling import expect, interleaved
from benchmarks.table import Row
from covey.terminal.screen.screen import HISTORY_ROWS
from tests.lab.clients import Outer, attached

KEYS = 2000
# Apart enough that a key does not find every process still awake from the last.
KEY_GAP = 0.002
PANES = 100
# Log lines average about 110 bytes, so this overfills a history.
HISTORY_BYTES = HISTORY_ROWS * 130
IDLE_SECONDS = 5.0


@contextmanager
def typing_in(host: Host, pane: str) -> Iterator[Outer]:
    if isinstance(host, TmuxHost):
        command = [host.program, "-u", "-S", host.socket, "attach", "-t", pane]
        outer = Outer(command, host.env | {"TERM": "xterm-256color"}, (COLS, ROWS))
    else:
        outer = attached(host, pane, size=(COLS, ROWS))
    with outer:
        outer.expect("ready")
        # tmux asks the terminal what it is, and redraws when it knows.
        while outer.read(0.5):
            pass
        yield outer


def echo_time(terminal: int, key: bytes) -> float:
    began = time.perf_counter()
    os.write(terminal, key)
    while True:
        expect(select.select([terminal], [], [], 10)[0], "A key was not echoed.")
        if key in os.read(terminal, 65536):
            return (time.perf_counter() - began) * 1000


def slowest_echoes(outer: Outer) -> float:
    """The 99th percentile."""
    times = []
    for count in range(KEYS):
        time.sleep(KEY_GAP)
        # These letters are in no escape sequence, so only an echo holds them.
        times.append(echo_time(outer.fd, "éñ"[count % 2].encode()))
    return quantiles(times, n=100)[-1]


def bare_p99() -> float:
    with Outer([sys.executable, Path(__file__).with_name("panes_bare.py")], {"PATH": os.defpath}) as outer:
        outer.expect("ready")
        return slowest_echoes(outer)


def echo_p99(host: Host, file: Path) -> float:
    """From a key on an attached terminal to its echo there, while another pane prints as fast as it can."""
    quiet = host.open("sh", "-c", "stty raw -echo; printf ready; exec cat")
    with typing_in(host, quiet) as outer:
        flood = host.open("sh", "-c", 'while cat "$1"; do :; done', "sh", file)
        p99 = slowest_echoes(outer)
        expect("id=" in host.screen(flood), f"{type(host).__name__}'s other pane did not flood.")
        host.close_pane(flood)
    host.close_pane(quiet)
    return p99


def at_rest(host: Host, file: Path) -> tuple[float, float]:
    """The memory, and the CPU milliseconds a second, of a host whose panes have each printed a file."""
    panes = [open_showing(host, file) for _ in range(PANES)]
    pids = host.pids()
    time.sleep(DEFERRED_SECONDS)
    before = sum(map(cpu_seconds, pids))
    time.sleep(IDLE_SECONDS)
    figures = megabytes(pids), (sum(map(cpu_seconds, pids)) - before) * 1000 / IDLE_SECONDS
    expect(all(host.screen(pane).endswith(workloads.LAST_LINE) for pane in panes), "A pane lacks the end of its input.")
    return figures


def rows(rounds: int) -> Iterator[Row]:
    if not Path("/proc/self/fd").exists():
        raise Unavailable("Counting the journals' memory needs Linux's /proc.")
    with scratch() as folder:
        workloads.write(file := folder / "flood", workloads.log_lines, 50_000_000)
        with running_tmux() as tmux, running_covey() as covey:
            sides = {host: partial(echo_p99, host, file) for host in (covey, tmux)}
            echo = interleaved(sides | {"bare": bare_p99}, rounds)
        yield Row("Key echo beside a flooding pane, p99", "ms", echo[covey], echo[tmux], tmux.name, 0.5)
        yield Row("The same, over a bare relay with no flood", "ms", echo[covey], echo["bare"], "the relay")

        workloads.write(file := folder / "history", workloads.log_lines, HISTORY_BYTES)
        figures = {running_covey: [], running_tmux: []}
        for _ in range(rounds):
            # A fresh host each time, since neither gives all its memory back.
            for running, found in figures.items():
                with running() as host:
                    found.append(at_rest(host, file))
        (our_memory, our_cpu), (their_memory, _) = (map(list, zip(*found, strict=True)) for found in figures.values())
        yield Row(f"Memory, {PANES} full histories", "MB", our_memory, their_memory, tmux.name, 0.5)
        yield Row(f"Host CPU, {PANES} idle panes", "ms/s", our_cpu, limit=0.1)
