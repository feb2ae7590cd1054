"""Questions about the processes in and around panes, and ending them."""

import asyncio
import os
import signal
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence, Set
from contextlib import suppress
from functools import partial

import psutil

from covey import system
from covey.base.retry import retry_on_fd_limit
from covey.home_processes import command_line as command_line

# How long programs get to save their work after the hang-up, as when a terminal window closes.
HANG_UP_GRACE = 2.0
_HANG_UP = (signal.SIGHUP, signal.SIGTERM, signal.SIGCONT)
# Processes that are not our children give no portable signal when they end.
_END_CHECK = 0.01
# Linux dates a process to within a second.
START_SLACK = 1.0


def ancestry(pid: int) -> Iterator[psutil.Process]:
    """Yield a process, then its parent, and so on. Raises psutil.Error if one of them goes meanwhile."""
    while pid > 0:
        process = psutil.Process(pid)
        pid = process.ppid()
        yield process


def environment_of(process: psutil.Process) -> dict[str, str]:
    """Return a process's first environment, or raise psutil.Error, also where psutil has a SystemError."""
    try:
        return process.environ()
    except SystemError:
        raise psutil.AccessDenied(process.pid) from None


def is_copy_of_parent(process: psutil.Process) -> bool:
    """Return whether a process was forked and has started no program since, as a subshell is.

    Such a process shows its parent's command line and first environment, in the same order. A shell that its parent
    started afresh was handed other variables, such as a higher `SHLVL`.
    """
    try:
        parent = psutil.Process(process.ppid())
        same_variables = list(environment_of(process).items()) == list(environment_of(parent).items())
    except psutil.Error:
        return False
    return same_variables and command_line(process) == command_line(parent)


def identity(process: psutil.Process) -> str:
    """Return a process's pid with its start time, since a pid is used again."""
    return f"{process.pid}@{process.create_time():.0f}"


def still_runs(pid: int, started: float) -> bool:
    """Return whether the process that had this pid and start time is alive."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        return abs(process.create_time() - started) < 2 * START_SLACK and not _has_ended(process)
    return False


def in_life_of(process: psutil.Process, moment: float) -> bool:
    """Return whether a record from then that names its pid is about this process, and not an earlier one."""
    return moment >= process.create_time() - START_SLACK


def family(pid: int) -> list[psutil.Process]:
    """Return a process and its descendants; empty if it has gone."""
    try:
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    except psutil.Error:
        return []


def members(panes: dict[int, int | None], keeper: int, others: Set[int | None]) -> list[psutil.Process]:
    """Return the live processes of some panes: their sessions, their labelled orphans, and all descendants."""
    children: dict[int, list[int]] = defaultdict(list)
    pids = []
    found = []
    sessions = set(panes.values())
    for pid in psutil.pids():
        try:
            session = os.getsid(pid)
        except OSError:
            continue
        # Asking for a parent costs far more, and no process can join a session that it was not born in.
        if session not in others:
            parent = system.parent(pid)
            if session in sessions or (parent == keeper and system.process_label(pid) in panes):
                pids.append(pid)
            else:
                children[parent].append(pid)
    for pid in pids:
        pids += children.pop(pid, [])
        with suppress(psutil.Error):
            found.append(psutil.Process(pid))
    return [process for process in found if is_alive(process) and process.pid != os.getpid()]


def _has_ended(process: psutil.Process) -> bool:
    """Return whether a process is only waiting to be collected.

    Linux calls it a zombie once its first thread has ended, though others may still run.
    """
    return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and not _has_ended(process)
    except psutil.Error:
        return False


def signal_each(processes: list[psutil.Process], number: int) -> list[psutil.Process]:
    """Signal processes, and return those that were reached: not one that has gone, or is another user's."""
    reached = []
    for process in processes:
        with suppress(psutil.Error):
            process.send_signal(number)
            reached.append(process)
    return reached


async def end(panes: dict[int, int | None], keeper: int, others: Set[int | None]) -> None:
    """End all that some panes started, detached or not: first by hanging up, then by force.

    Each is given as its id and, while that lives, its first process. `others` are those of the panes that stay.
    """
    await end_all(partial(members, panes, keeper, others))


async def end_all(members: Callable[[], list[psutil.Process]], signals: Sequence[int] = _HANG_UP) -> None:
    """End the processes that a search finds, and any that it finds later: first by these signals, then by force."""
    await retry_on_fd_limit(lambda: _end(members, signals))


async def _end(members: Callable[[], list[psutil.Process]], signals: Sequence[int]) -> None:
    known = await asyncio.to_thread(members)
    for number in signals:
        known = signal_each(known, number)
    with suppress(TimeoutError):
        async with asyncio.timeout(HANG_UP_GRACE):
            pause = _END_CHECK / 16
            while known := [process for process in known if is_alive(process)]:
                pause = min(2 * pause, _END_CHECK)
                await asyncio.sleep(pause)
    # Look again until nothing is left, since a dying process can start another. One stuck in the kernel is given up.
    with suppress(TimeoutError):
        async with asyncio.timeout(HANG_UP_GRACE):
            while signal_each(known + await asyncio.to_thread(members), signal.SIGKILL):
                known = []
                await asyncio.sleep(_END_CHECK)
