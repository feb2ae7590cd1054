"""The processes that an in-process host sees: stand-ins for its keeper, its panes' programs and its commands."""

import itertools
import os
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractAsyncContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from unittest.mock import patch

import psutil

from covey import system
from covey.base import subprocesses

# Above any pid that Linux or macOS gives out, so that a signal for a stand-in reaches nothing.
FIRST_PID = 5_000_000

_real_started = subprocesses._started


def _started_without_fork(
    *args: object, preexec_fn: Callable[[], object] | None = None, **options: object
) -> AbstractAsyncContextManager[object]:
    """Start a real program that does not give its pid to its guard, since that takes a fork of this large process.

    A guard acts only when its host's process dies, which that of an in-process host never does.
    """
    return _real_started(*args, **options)


@dataclass(eq=False)
class Process:
    """A process that exists only in a `ProcessTable`. It has those methods of `psutil.Process` that a host calls."""

    pid: int
    parent_pid: int
    argv: list[str]
    env: dict[str, str]
    folder: str
    alive: bool = True
    created: float = field(default_factory=time.time)

    def ppid(self) -> int:
        return self.parent_pid

    def name(self) -> str:
        return os.path.basename(self.argv[0])

    def exe(self) -> str:
        return self.argv[0]

    def open_files(self) -> list[object]:
        return []

    def cmdline(self) -> list[str]:
        return self.argv

    def environ(self) -> dict[str, str]:
        return self.env

    def cwd(self) -> str:
        return self.folder

    def create_time(self) -> float:
        return self.created

    def status(self) -> str:
        return psutil.STATUS_SLEEPING

    def is_running(self) -> bool:
        return self.alive

    def children(self, recursive: bool = False) -> list["Process"]:
        return []


class ProcessTable:
    """The stand-in processes, and the sockets by which a host knows them."""

    def __init__(self) -> None:
        self._pids = itertools.count(FIRST_PID)
        self._by_pid: dict[int, Process] = {}
        self._by_socket: dict[int, Process] = {}

    def add(self, parent: Process | None, argv: list[str], env: dict[str, str], folder: str) -> Process:
        process = Process(next(self._pids), parent.pid if parent else 0, argv, env, folder)
        self._by_pid[process.pid] = process
        return process

    def connect(self, process: Process) -> tuple[socket.socket, socket.socket]:
        """Return the host's end and the process's end of a connection, which also serves as a terminal.

        Unlike a real terminal, a socket pair delivers at once, so the clock never jumps past output that is on its way.
        """
        hosts, own = socket.socketpair()
        hosts.setblocking(False)
        own.setblocking(False)
        self._by_socket[os.fstat(hosts.fileno()).st_ino] = process
        return hosts, own

    @contextmanager
    def installed(self) -> Iterator[None]:
        """Answer the host's questions about processes from this table. A search finds no process of the machine."""
        by_pid = self._by_pid

        class ProcessOrStandIn(psutil.Process):
            def __new__(cls, pid: int | None = None) -> "psutil.Process | Process":
                if pid not in by_pid:
                    return super().__new__(cls)
                if not by_pid[pid].alive:
                    raise psutil.NoSuchProcess(pid)
                return by_pid[pid]

        with ExitStack() as stack:
            stack.enter_context(patch.object(psutil, "Process", ProcessOrStandIn))
            stack.enter_context(patch.object(psutil, "pids", list))
            stack.enter_context(patch.object(psutil, "process_iter", list))
            stack.enter_context(patch.object(os, "tcgetpgrp", self._pid_behind))
            stack.enter_context(patch.object(system, "peer_pid", self._pid_behind))
            stack.enter_context(patch.object(subprocesses, "_started", _started_without_fork))
            yield

    def _pid_behind(self, descriptor: int) -> int:
        return self._by_socket[os.fstat(descriptor).st_ino].pid
