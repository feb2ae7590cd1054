"""Many panes at once: hidden ones that animate, and reading one while others flood."""

import sys
import time
from collections.abc import Iterator
from functools import partial
from statistics import quantiles

from benchmarks import doors, workloads
from benchmarks.hosts import COLS, ROWS, Host, fifo, open_showing, receive, running_covey, running_tmux, scratch
from benchmarks.machine import cpu_seconds
from benchmarks.peers import MCP_TMUX
from benchmarks.probes import timed
from benchmarks.sampling import expect, interleaved
from benchmarks.table import Row

ANIMATED, HERTZ, SECONDS = 49, 60, 5
PANES, FLOODING, READS = 200, 20, 500
# Each keeps its own time, as separate programs do. A frame is a spinner and a status line.
ANIMATE = r"""
import itertools, os, sys, time
open(sys.argv[1], "w").close()
due = time.monotonic()
for frame in itertools.count():
    os.write(1, f"\r\x1b[2K\x1b[36m{'⠋⠙⠹⠸⠼⠴⠦⠧'[frame % 8]}\x1b[0m Working on it, frame {frame}".encode())
    due += 1 / int(sys.argv[2])
    time.sleep(max(0, due - time.monotonic()))
"""


def animating(host: Host) -> float:
    """CPU milliseconds a second."""
    panes = []
    for _ in range(ANIMATED):
        with fifo() as started:
            panes.append(host.open(sys.executable, "-IS", "-X", "utf8", "-c", ANIMATE, started, HERTZ))
            receive(started)
    pids = host.pids()
    before = sum(map(cpu_seconds, pids))
    time.sleep(SECONDS)
    spent = sum(map(cpu_seconds, pids)) - before
    frames = int(host.screen(panes[-1]).split()[-1])
    expect(frames >= HERTZ * SECONDS * 0.95, f"{type(host).__name__} showed only {frames} frames.")
    for pane in panes:
        host.close_pane(pane)
    return spent * 1000 / SECONDS


def reading_p99(host: Host, read: partial[float], flood: object) -> float:
    floods = [host.open("sh", "-c", 'while cat "$1"; do :; done', "sh", flood) for _ in range(FLOODING)]
    times = [read() for _ in range(READS)]
    expect(all("id=" in host.screen(pane) for pane in floods), f"{type(host).__name__}'s panes did not all flood.")
    for pane in floods:
        host.close_pane(pane)
    return quantiles(times, n=100)[-1]


def rows(rounds: int) -> Iterator[Row]:
    with running_tmux() as tmux, running_covey() as covey, scratch() as folder:
        found = interleaved({host: partial(animating, host) for host in (covey, tmux)}, rounds)
        yield Row(f"Host CPU, {ANIMATED} hidden panes at {HERTZ} Hz", "ms/s", found[covey], found[tmux], tmux.name, 0.5)

        workloads.write(text := folder / "text", workloads.log_lines, 2 * COLS * ROWS)
        workloads.write(flood := folder / "flood", workloads.log_lines, 50_000_000)
        for _ in range(PANES - FLOODING):
            ours, theirs = open_showing(covey, text), open_showing(tmux, text)
        with doors.covey_stdio(covey) as door, doors.mcp_tmux(tmux) as peer:
            reads = {
                covey: partial(timed, door, "read", workloads.LAST_LINE, 1, pane=ours),
                tmux: partial(timed, peer, "tmux_capture_pane", workloads.LAST_LINE, 1, target_pane=theirs),
            }
            found = interleaved({host: partial(reading_p99, host, read, flood) for host, read in reads.items()}, rounds)
        yield Row(f"`read` over MCP, {PANES} panes with {FLOODING} flooding, p99", "ms", found[covey], limit=10)
        yield Row("The same, beside the peer", "ms", found[covey], found[tmux], MCP_TMUX)
