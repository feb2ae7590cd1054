"""The CPU time that a host spends on each MB that a pane prints, with nobody watching."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import workloads
from benchmarks.hosts import Host, fifo, receive, running_covey, running_tmux, scratch
from benchmarks.machine import cpu_seconds
from benchmarks.sampling import expect, interleaved
from benchmarks.table import Row
from covey.terminal.terminal import QUIET_SECONDS

SIZE = 50_000_000
WORKLOADS = {
    "log lines": (workloads.log_lines, 0.5),
    "`seq`": (workloads.seq, 0.5),
    "coloured text": (workloads.coloured, 0.5),
    "CJK and emoji": (workloads.cjk_and_emoji, 0.5),
    "redraws, 64 styles": (workloads.ordinary_redraws, 0.5),
    "redraws, 3,456 styles": (workloads.many_style_redraws, 0.5),
    "the same on the main screen": (workloads.main_screen_redraws, None),
}
# Time to read what the kernel still holds once `cat` has ended.
DRAIN_SECONDS = 0.3
# Covey checkpoints and compresses a pane after up to two quiet periods, and that is part of the cost.
DEFERRED_SECONDS = 2 * QUIET_SECONDS + 0.5
COMPARED_LINES = 10


def flood(host: Host, file: Path, settle: float, endings: set[str]) -> float:
    """CPU milliseconds per MB for one `cat` of a file. Adds the end of the screen that it left to `endings`."""
    with fifo() as go, fifo() as done:
        pane = host.open("sh", "-c", ': > "$1"; cat "$2"; : > "$3"; exec cat', "sh", go, file, done)
        pids = host.pids()
        before = sum(map(cpu_seconds, pids))
        receive(go)
        receive(done)
        time.sleep(settle)
        spent = sum(map(cpu_seconds, pids)) - before
    lines = [line.rstrip() for line in host.screen(pane).splitlines()]
    expect(lines[-1:] == [workloads.LAST_LINE], f"{type(host).__name__} did not show the end of the input: {lines}")
    endings.add("\n".join(lines[-COMPARED_LINES:]))
    host.close_pane(pane)
    return spent * 1000 / (file.stat().st_size / 1e6)


def rows(rounds: int) -> Iterator[Row]:
    with running_tmux() as tmux, running_covey() as covey, scratch() as folder:
        for name, (workload, limit) in WORKLOADS.items():
            workloads.write(file := folder / "input", workload, SIZE)
            endings: set[str] = set()
            sides = {covey: DEFERRED_SECONDS, tmux: DRAIN_SECONDS}
            found = interleaved(
                {host: partial(flood, host, file, wait, endings) for host, wait in sides.items()}, rounds
            )
            expect(len(endings) == 1, f"The screens differ after {name}:\n" + "\n\n".join(endings))
            yield Row(f"Host CPU, {name}", "ms/MB", found[covey], found[tmux], tmux.name, limit)
