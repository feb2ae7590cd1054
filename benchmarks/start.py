"""Starting from nothing, and the memory of a host that does nothing."""

import time
from collections.abc import Iterator

from benchmarks import doors
from benchmarks.hosts import stopped_covey
from benchmarks.machine import megabytes
from benchmarks.table import Row


def cold() -> tuple[float, float, float]:
    with stopped_covey() as covey:
        began = time.perf_counter()
        covey.start()
        took = time.perf_counter() - began
        covey.open("cat")
        bare = megabytes(covey.pids())
        with doors.covey_stdio(covey) as door:
            door.call("status")
            return took * 1000, bare, megabytes(covey.pids())


def rows(rounds: int) -> Iterator[Row]:
    took, bare, serving = map(list, zip(*(cold() for _ in range(rounds)), strict=True))
    yield Row("`covey start` in a new home", "ms", took, limit=1000)
    yield Row("Memory, idle host and keeper", "MB", bare, limit=110)
    yield Row("The same, with an MCP client", "MB", serving, limit=110)
