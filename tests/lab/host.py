"""A real Covey host in throwaway folders, driven through its command line."""

import contextlib
import http.client
import itertools
import json
import os
import shlex
import socket
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from websockets.sync.client import ClientConnection, connect

from covey.base.processes import environment_of
from tests.lab.agents import Agent
from tests.lab.model import Model
from tests.lab.waiting import eventually

EXE = Path(sys.executable).with_name("covey")
# Longer than a wait's default of 50 s, so that Covey's own answer comes first.
COMMAND_TIMEOUT = 90
# How long processes get to end after `covey stop` has returned.
EXIT_GRACE = 5
# How many panes' screens the report of a failed test shows.
SCREENS_SHOWN = 4

SYSTEM_FOLDERS = [Path("/usr/bin"), Path("/bin")]
# Agents, and Node, which an installed Covey must not need.
HIDDEN_PROGRAMS = {
    *("agent", "aider", "amp", "auggie", "claude", "cline", "codex", "copilot", "crush", "cursor-agent", "droid"),
    *("gemini", "goose", "grok", "kilo", "kimi", "kiro-cli", "opencode", "pi", "qwen", "vibe"),
    *("node", "nodejs", "npm", "npx"),
}


def link_system_programs(folder: Path) -> None:
    """Fill a folder for PATH with the system's programs, leaving out any agent that is installed among them."""
    programs = {program.name: program for system in SYSTEM_FOLDERS for program in system.iterdir()}
    for name, program in programs.items():
        if name not in HIDDEN_PROGRAMS and "node_modules" not in os.path.realpath(program):
            with contextlib.suppress(FileExistsError):  # Names that differ only by case are one name on macOS.
                (folder / name).symlink_to(program)


class Ran(NamedTuple):
    """The exit code of a command in a pane, and all that it printed."""

    code: int
    out: str

    @property
    def json(self) -> dict[str, Any]:
        return json.loads(self.out.splitlines()[0])


class BaseCovey(ABC):
    """One user's Covey: `home` is COVEY_HOME, `user_home` is HOME, and commands run in the project `folder`."""

    def __init__(self, root: Path, path: list[Path]) -> None:
        self.root = root
        self.home, self.user_home, self.folder = root / "covey", root / "home", root / "project"
        for folder in self.user_home, self.folder, root / "tmp":
            folder.mkdir()
        self.env = {
            "COVEY_HOME": str(self.home),
            "HOME": str(self.user_home),
            "TMPDIR": str(root / "tmp"),
            "PATH": os.pathsep.join(map(str, path)),
            "SHELL": "/bin/bash",
            "LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
            "TERM": "xterm-256color",
        }
        # A login shell gets the machine's PATH from /etc/profile, and the machine's agents with it.
        (self.user_home / ".bash_profile").write_text(f"export PATH={shlex.quote(self.env['PATH'])}\n. ~/.bashrc\n")
        (self.user_home / ".bashrc").write_text("PS1='$ '\n")

    @abstractmethod
    def run(
        self, *args: object, stdin: str | None = None, env: dict[str, str] | None = None, cwd: Path | None = None
    ) -> subprocess.CompletedProcess[str]:
        """Run `covey ARGS` to its end. `env` adds to `self.env`."""

    @abstractmethod
    def begin_in_pane(self, pane: int, line: str) -> Callable[[], Ran]:
        """Start a command line in a shell pane, and return a function that waits for its end."""

    @abstractmethod
    def print_in_pane(self, pane: int, text: str) -> None:
        """Write to a pane's terminal, as its program would."""

    @abstractmethod
    def http_connection(self, address: str) -> http.client.HTTPConnection:
        """Return a connection for one request to the host's port."""

    @abstractmethod
    def websocket(self, address: str, host: str, origin: str, token: str) -> AbstractContextManager[Any]:
        """Open the page's WebSocket at the host's port, with these headers."""

    def json(self, command: str, *args: object, code: int = 0, **options: Any) -> dict[str, Any]:
        """Run `covey COMMAND --json ARGS`, check its exit code and parse its answer. Takes the options of `run`."""
        return json.loads(self._checked(command, "--json", *args, code=code, **options))

    def start(self) -> None:
        self._checked("start")

    def stop(self) -> None:
        self._checked("stop")

    def _checked(self, *args: object, code: int = 0, **options: Any) -> str:
        done = self.run(*args, **options)
        said = f"covey {shlex.join(map(str, args))} exited with {done.returncode}\n{done.stdout}{done.stderr}"
        assert done.returncode == code, said
        return done.stdout


class Covey(BaseCovey):
    """A Covey with a real host, a real keeper and real programs."""

    def __init__(self, root: Path, path: list[Path]) -> None:
        super().__init__(root, path)
        self.exe = EXE
        self._children: list[subprocess.Popen[str]] = []
        self._script_numbers = itertools.count()

    def run(
        self, *args: object, stdin: str | None = None, env: dict[str, str] | None = None, cwd: Path | None = None
    ) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [self.exe, *map(str, args)],
            input=stdin or "",
            env=self.env | (env or {}),
            cwd=cwd or self.folder,
            capture_output=True,
            encoding="utf-8",
            timeout=COMMAND_TIMEOUT,
        )

    def popen(self, *args: object) -> subprocess.Popen[str]:
        """Start `covey ARGS` with three pipes. It is ended with the test."""
        pipe = subprocess.PIPE
        command = [self.exe, *map(str, args)]
        child = subprocess.Popen(
            command, env=self.env, cwd=self.folder, stdin=pipe, stdout=pipe, stderr=pipe, encoding="utf-8"
        )
        self._children.append(child)
        return child

    def begin_in_pane(self, pane: int, line: str) -> Callable[[], Ran]:
        stem = self.root / f"ran-{next(self._script_numbers)}"
        script, out, code = (stem.with_suffix(suffix) for suffix in (".sh", ".out", ".code"))
        script.write_text(f"({line}\n) >{out} 2>&1; echo $? >{stem}; mv {stem} {code}")
        self.json("send", pane, f". {script} &", "--enter")

        def finish() -> Ran:
            eventually(code.exists)
            return Ran(int(code.read_text()), out.read_text())

        return finish

    def print_in_pane(self, pane: int, text: str) -> None:
        pid = next(one["pid"] for one in self.json("panes")["panes"] if one["pane"] == pane)
        tty = subprocess.getoutput(f"ps -o tty= -p {pid}").strip()
        terminal = os.open(f"/dev/{tty}", os.O_WRONLY | os.O_NOCTTY)
        os.write(terminal, text.encode())
        os.close(terminal)

    def http_connection(self, address: str) -> http.client.HTTPConnection:
        return http.client.HTTPConnection(address, timeout=60)

    @contextlib.contextmanager
    def websocket(
        self, address: str, host: str, origin: str, token: str, max_queue: int | None = None
    ) -> Iterator[ClientConnection]:
        name, port = address.split(":")
        # A client whose queue is full stops reading, and then waits ten seconds for the answer to its closing frame.
        options = {"origin": origin, "subprotocols": ["covey", token], "proxy": None, "max_queue": max_queue}
        with (
            socket.create_connection((name, int(port))) as sock,
            connect(f"ws://{host}/api/ws", sock=sock, **options) as connection,
        ):
            yield connection

    def start(self) -> None:
        # The tests act as the owner even where an agent runs them. The released version has no such flag.
        self._checked("start", *(["--as-owner"] if self.exe == EXE else []))

    def host(self) -> psutil.Process:
        return psutil.Process(self.json("status")["host_pid"])

    def cut_power(self) -> None:
        """Kill everything, with no process seeing another go."""
        frozen: set[psutil.Process] = set()
        # Until it is frozen, a process may end or start another.
        while found := self.processes() - frozen:
            for process in found:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.suspend()
            frozen |= found
        end(frozen, grace=0)
        eventually(lambda: not any(map(running, frozen)))

    @property
    def log(self) -> str:
        path = self.home / "host.log"
        return path.read_text(errors="replace") if path.exists() else ""

    def evidence(self) -> dict[str, str]:
        """Return what helps to explain a failed test, by title: the host's log, and the screens of its first panes."""
        found = {"host.log": self.log}
        # The host may be gone or stuck, and that must not hide the test's own failure.
        with contextlib.suppress(AssertionError, OSError, subprocess.TimeoutExpired):
            self.json("status")
            for pane in self.json("panes")["panes"][:SCREENS_SHOWN]:
                found[f"pane {pane['pane']}"] = self.run("read", pane["pane"]).stdout
        return found

    def close(self) -> None:
        """Stop the host if there is one. Fail if anything outlives that, or if any host logged a traceback."""
        for child in self._children:
            with contextlib.suppress(BrokenPipeError), child:
                child.kill()
        started = self.processes()
        try:
            if started:
                self.run("stop")
        finally:
            survivors = end(started | self.processes())
        assert not survivors, f"These outlived `covey stop`: {survivors}"
        logs = "".join(path.read_text(errors="replace") for path in self.home.glob("host.log*"))
        assert "Traceback (most recent call last)" not in logs, f"The host logged a traceback:\n{logs[-8000:]}"

    def processes(self) -> set[psutil.Process]:
        """Whatever was started with this object's private folders in its environment, and all its descendants."""
        found = set()
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                env = environment_of(process)
                if any(f"{env.get(name)}/".startswith(f"{self.root}/") for name in ("HOME", "TMPDIR")):
                    found |= {process, *process.children(recursive=True)}
        return found


def end(processes: set[psutil.Process], grace: float = EXIT_GRACE) -> list[str]:
    """Wait for processes to end, kill those that do not, and name them."""
    survivors = []
    # A zombie has ended. In a container, process 1 may never collect it.
    deadline = time.monotonic() + grace
    while any(map(running, processes)) and time.monotonic() < deadline:
        time.sleep(0.005)
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            if running(process):
                survivors.append(f"{process.pid} {shlex.join(process.cmdline())}")
                process.kill()
    return survivors


def running(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.NoSuchProcess):
        # The first thread is a zombie before the others have ended, and until then the process holds its files.
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    return False


@contextlib.contextmanager
def limited(process: psutil.Process, resource: int, most: int) -> Iterator[None]:
    """Only Linux can lower another process's limit."""
    limit = process.rlimit(resource)
    process.rlimit(resource, (most, limit[1]))
    try:
        yield
    finally:
        process.rlimit(resource, limit)


@dataclass
class Lab:
    """A host whose user has every agent of the lab, with the scripted model behind them all."""

    covey: Covey
    model: Model
    agents: dict[str, Agent]

    def agent(self, name: str) -> Agent:
        return self.agents[name]

    @property
    def claude(self) -> Agent:
        return self.agents["claude"]

    @property
    def codex(self) -> Agent:
        return self.agents["codex"]
