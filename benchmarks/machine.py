"""The machine that measures, and what its processes use."""

import os
import platform
import sys
import time
from pathlib import Path

import psutil


def describe() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    model = next((line.partition(": ")[2] for line in lines if line.startswith("model name")), platform.machine())
    return (
        f"{model}, {os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()}, "
        f"Python {platform.python_version()}. Load average at the start: {os.getloadavg()[0]:.1f}."
    )


def cpu_seconds(pid: int) -> float:
    """User and system time of all a process's threads, without its children."""
    if sys.platform == "linux":
        # The clock that clock_getcpuclockid(3) names. /proc counts only in steps of 10 ms.
        return time.clock_gettime(~pid << 3 | 2)
    times = psutil.Process(pid).cpu_times()
    return times.user + times.system


def megabytes(pids: list[int]) -> float:
    """Resident memory, and the files without a name that hold Covey's journals, which that leaves out."""
    unnamed = {}
    for link in (link for pid in pids for link in Path(f"/proc/{pid}/fd").iterdir()):
        if link.exists() and os.readlink(link).startswith("/memfd:"):
            unnamed[link.stat().st_ino] = link.stat().st_blocks * 512
    return (sum(psutil.Process(pid).memory_info().rss for pid in pids) + sum(unnamed.values())) / 1e6
