"""Strays: processes that were started in this home's panes and have outlived their keeper, as `nohup` lets them."""

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

import psutil

from covey import home_processes, system
from covey.base import processes
from covey.home import COMMAND

_NAMED = 5


def find(state: str, ending_keepers: Sequence[psutil.Process] = ()) -> list[psutil.Process]:
    """Return a home's strays and their descendants, and all that runs under `ending_keepers`.

    A Covey that was started in a pane carries that pane's signs. Its host, its keeper and all below them are left out.
    """
    found = [process for process in psutil.process_iter() if _is_stray(process, state)]
    if not (found or ending_keepers):
        return []
    children: dict[int, list[psutil.Process]] = defaultdict(list)
    coveys = []
    for process in psutil.process_iter():
        children[system.parent(process.pid)].append(process)
        if home_processes.role_of(process) and process not in ending_keepers:
            coveys.append(process)

    def with_descendants(roots: Sequence[psutil.Process]) -> set[psutil.Process]:
        family = list(roots)
        for process in family:
            family += children[process.pid]
        return set(family)

    members = with_descendants([*found, *ending_keepers]) - with_descendants(coveys) - set(ending_keepers)
    alive = (process for process in members if processes.is_alive(process) and process.pid != os.getpid())
    return sorted(alive, key=lambda process: process.pid)


def describe(found: list[psutil.Process]) -> str:
    """Return the names and pids of the first few processes, and how many more there are."""
    names = []
    for process in found[:_NAMED]:
        with suppress(psutil.Error):
            names.append(f"{process.name()!r} (process {process.pid})")
    if len(found) > _NAMED:
        names.append(f"and {len(found) - _NAMED} more")
    return ", ".join(names)


def _is_stray(process: psutil.Process, state: str) -> bool:
    if not system.LINUX:
        return _has_lost_its_session(process) and _pane_in_environment(process, state) is not None
    if (pane := system.process_label(process.pid)) is None or system.sees_another_folder(process.pid, state):
        return False
    if (mark := system.process_home_mark(process.pid)) is not None:
        return mark == system.home_mark(state)
    # A keeper of version 1 labelled a process with its pane alone, and every home has a pane 1.
    return _pane_in_environment(process, state) == str(pane)


def _has_lost_its_session(process: psutil.Process) -> bool:
    """Whether a process's session leader has ended. An app that `open` started from a pane has one."""
    with suppress(OSError):
        return not psutil.pid_exists(os.getsid(process.pid))
    return False


def _pane_in_environment(process: psutil.Process, state: str) -> str | None:
    with suppress(psutil.Error):
        return pane_named_in(processes.environment_of(process), state)
    return None


def pane_named_in(environment: dict[str, str], state: str) -> str | None:
    """Return the id of the pane that an environment was made for, if that is a pane of this home."""
    command = environment.get("COVEY_BIN")
    if command and os.path.realpath(command) == os.path.realpath(os.path.join(state, COMMAND)):
        return environment.get("COVEY_PANE")
    return None
