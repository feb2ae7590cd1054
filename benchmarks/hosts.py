"""Throwaway terminal hosts, Covey and tmux, behind one interface. Their panes have the same size and history."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Protocol

import psutil

from benchmarks import peers
from covey.terminal.screen.screen import HISTORY_ROWS
from covey.terminal.terminal import DEFAULT_SIZE
from tests.lab.host import Covey, link_system_programs

COLS, ROWS = DEFAULT_SIZE
PATIENCE = 300


class Host(Protocol):
    def open(self, *command: object) -> str:
        """Run a command in a new pane, and return the pane's address."""

    def screen(self, pane: str) -> str:
        """The visible text, with wraps joined."""

    def close_pane(self, pane: str) -> None: ...

    def pids(self) -> list[int]:
        """The host's own processes, without the programs in its panes. At least one pane must be open."""


class CoveyHost(Covey):
    def open(self, *command: object) -> str:
        return str(self.json("new", "--", *command)["pane"])

    def screen(self, pane: str) -> str:
        return self.json("read", pane)["text"]

    def close_pane(self, pane: str) -> None:
        self.json("close", pane)

    def pids(self) -> list[int]:
        keeper = psutil.Process(self.json("panes")["panes"][0]["pid"]).ppid()
        return [self.json("status")["host_pid"], keeper]

    def environment(self, pane: str) -> dict[str, str]:
        pid = next(view["pid"] for view in self.json("panes")["panes"] if view["pane"] == int(pane))
        return psutil.Process(pid).environ()


class TmuxHost:
    def __init__(self, root: Path) -> None:
        self.program, self.root, self.socket = peers.tmux(), root, root / "socket"
        self.name = peers.tmux_version(self.program)
        path = os.pathsep.join([str(self.program.parent), os.defpath])
        self.env = {"HOME": str(root), "TMUX_TMPDIR": str(root), "PATH": path, "LANG": "C.UTF-8"}
        settings = root / "tmux.conf"
        settings.write_text(f"set -g history-limit {HISTORY_ROWS}\nset -g status off\nset -s exit-empty off\n")
        self.run("-f", settings, "start-server")

    def run(self, *args: object) -> str:
        command = [self.program, "-u", "-S", self.socket, *map(str, args)]
        return subprocess.check_output(command, env=self.env, cwd=self.root, encoding="utf-8").rstrip("\n")

    def open(self, *command: object) -> str:
        return self.run("new-session", "-d", "-x", COLS, "-y", ROWS, "-P", "-F", "#{pane_id}", *command)

    def screen(self, pane: str) -> str:
        return self.run("capture-pane", "-p", "-J", "-t", pane)

    def close_pane(self, pane: str) -> None:
        self.run("kill-pane", "-t", pane)

    def pids(self) -> list[int]:
        return [int(self.run("display-message", "-p", "#{pid}"))]

    def close(self) -> None:
        self.run("kill-server")


@contextmanager
def scratch() -> Iterator[Path]:
    # A short path, since sockets go under it.
    with tempfile.TemporaryDirectory(prefix="covey-", dir="/tmp") as folder:
        yield Path(folder).resolve()


@contextmanager
def stopped_covey(*path: Path) -> Iterator[CoveyHost]:
    """Its panes find the system's programs, and no agent unless `path` has one."""
    with ExitStack() as stack:
        programs, root = stack.enter_context(scratch()), stack.enter_context(scratch())
        link_system_programs(programs)
        yield stack.enter_context(closing(CoveyHost(root, [*path, programs])))


@contextmanager
def running_covey() -> Iterator[CoveyHost]:
    with stopped_covey() as covey:
        covey.start()
        yield covey


@contextmanager
def running_tmux() -> Iterator[TmuxHost]:
    with scratch() as root, closing(TmuxHost(root)) as tmux:
        yield tmux


@contextmanager
def fifo() -> Iterator[Path]:
    """A way to hear from a pane's program that costs its host nothing."""
    with scratch() as folder:
        os.mkfifo(path := folder / "fifo")
        yield path


def receive(pipe: Path) -> str:
    """Wait until a writer has opened a FIFO and closed it again."""
    return subprocess.check_output(["cat", pipe], text=True, timeout=PATIENCE)


def open_showing(host: Host, file: Path) -> str:
    """Open a pane that has printed a file and stays open."""
    with fifo() as done:
        pane = host.open("sh", "-c", 'cat "$1"; : > "$2"; exec cat', "sh", file, done)
        receive(done)
    return pane
