"""Find the tmux server behind a socket."""

import os
import shutil
import socket
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

import psutil

from covey import system
from covey.base.errors import NotFoundError, NotInstalledError, ProgramError, TimedOutError, UnsupportedError
from covey.base.subprocesses import capture

# The first with `attach -f ignore-size,pause-after`.
OLDEST = "3.2"
ANSWER_SECONDS = 10


def socket_path(given: str | None, env: Mapping[str, str], cwd: str) -> str:
    """Return the socket for a path as for `tmux -S`, a name as for `tmux -L`, or else the one that `tmux` uses."""
    path = given or env.get("TMUX", "").rsplit(",", 2)[0] or "default"
    if os.sep not in path:
        path = os.path.join(env.get("TMUX_TMPDIR") or "/tmp", f"tmux-{os.getuid()}", path)
    return os.path.realpath(os.path.join(cwd, os.path.expanduser(path)))


@contextmanager
def starting_tmux() -> Iterator[None]:
    """Report a failure to start a client, or to make its pipes, as a ProgramError."""
    try:
        yield
    except OSError as error:
        raise ProgramError(f"tmux cannot be run: {error.strerror}.") from None


@dataclass(frozen=True)
class TmuxServer:
    """A running tmux server."""

    socket: str
    pid: int
    started: float
    program: str
    """The server's own executable, since a client of another version may not be let in."""

    @classmethod
    def at(cls, path: str) -> "TmuxServer":
        """Return the server that listens at a socket. This can block, so call it on a thread."""
        try:
            with socket.socket(socket.AF_UNIX) as probe:
                probe.setblocking(False)
                probe.connect(path)
                process = psutil.Process(system.peer_pid(probe.fileno()))
            if process.uids().real != os.getuid() or not process.name().startswith("tmux"):
                raise NotFoundError(f"What listens at {path} is not a tmux server of yours.")
            program = shutil.which(process.exe()) or shutil.which("tmux")
            if program is None:
                raise NotInstalledError(
                    f"The program of the tmux server at {path} has been removed, and none is on PATH."
                )
            return cls(path, process.pid, process.create_time(), program)
        except (FileNotFoundError, ConnectionRefusedError, psutil.NoSuchProcess):
            raise NotFoundError(f"No tmux server runs at {path}.") from None
        except (OSError, psutil.Error) as error:
            raise ProgramError(f"The tmux server at {path} cannot be reached: {error}.") from None

    def command(self, *words: str) -> list[str]:
        """Return the command line of a client, which never starts a server."""
        return [self.program, "-N", "-u", "-S", self.socket, *words]

    async def sessions(self) -> list[str]:
        """Return session ids, the least recently used first. Groups come last, each original before its copies."""
        command = self.command("list-sessions", "-F", "#{session_grouped} #{session_activity} #{session_id}")
        with starting_tmux():
            listing = await capture(command, {}, ANSWER_SECONDS)
        if listing is None:
            raise TimedOutError(f"The tmux server at {self.socket} did not list its sessions in {ANSWER_SECONDS} s.")
        if b"usage:" in listing.stderr:
            raise UnsupportedError(f"The tmux at {self.socket} is too old; Covey needs {OLDEST} or newer.")
        if listing.code:
            raise ProgramError(f"tmux at {self.socket} says: {listing.stderr.decode(errors='replace').strip()}.")
        lines = listing.stdout.decode().splitlines()
        rows = [map(int, line.replace("$", "").split()) for line in lines]
        order = sorted((grouped, 0 if grouped else activity, number) for grouped, activity, number in rows)
        return [f"${number}" for _, _, number in order]
