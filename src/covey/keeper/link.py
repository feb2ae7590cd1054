"""The host's side of the connection to the keeper."""

import asyncio
import contextlib
import os
import socket
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from covey import home
from covey.base.errors import ProgramError, TimedOutError, UnsupportedError, WrongStateError
from covey.base.signals import Signal
from covey.home_files import identity
from covey.keeper import protocol

HELLO_TIMEOUT = 10.0
# How long a keeper gets to make its socket again. Nothing announces that to a host that is only starting.
MEND_SECONDS = 3.0
_RETRY_SECONDS = 0.02


@dataclass
class KeptProgram:
    """A running or finished program, and the descriptors that the host now has copies of."""

    pid: int
    code: int | None
    master: int
    backlog: int | None = None
    journal: int | None = None


class KeeperLink:
    """The host's connection to the keeper, and its copy of the keeper's memory."""

    def __init__(self, find_keepers: Callable[[], list[int]] = list) -> None:
        """Connect to the keeper of the current folder, starting one if there is none.

        `find_keepers` gives the pid of any keeper that runs for this folder, even if its files have been deleted.
        """
        self.exited: Signal[int, int] = Signal()
        """The program of the pane with this id has ended, with this exit code."""
        self.lost: Signal[()] = Signal()
        self.killed: Signal[()] = Signal()
        """The keeper has gone without being told to. `lost` follows."""
        self.quitted: Signal[()] = Signal()
        """The keeper has gone as it was told to, so Covey has stopped. `lost` follows."""
        self._is_quitting = False
        self._spawning: dict[int, asyncio.Future[KeptProgram]] = {}
        self._just_spawned: dict[int, KeptProgram] = {}
        self._sock, self.fresh = _connect(find_keepers)
        self._socket_file = identity(home.KEEPER_SOCKET)
        self.replaces_killed = self.fresh and home.keeper_was_killed(os.curdir)
        """Whether the keeper before this one was killed, and its panes with it."""
        try:
            self._send("hello")
            hello, self._held = protocol.receive(self._sock)
            if hello["version"] not in protocol.KNOWN_VERSIONS:
                raise UnsupportedError(
                    f"The panes are kept by another version of Covey; end its keeper (process {hello['pid']}), "
                    "which closes them, and start again."
                )
            self.survivors: dict[int, KeptProgram] = {}
            for _ in range(hello["panes"]):
                found, fds = protocol.receive(self._sock)
                self.survivors[found["pane"]] = KeptProgram(found["pid"], found["code"], *fds)
            self._sock.settimeout(None)
        except OSError as error:
            raise TimedOutError(f"The keeper of the panes does not answer: {error}.") from error
        self.pid: int = hello["pid"]
        self.version: int = hello["version"]
        self.memory: dict[str, Any] = hello["memory"]
        self._kept_panes = set(self.survivors)
        self._revives = False
        self._set_flags()
        self.remember(protocol.STATE_FOLDER, os.getcwd())
        asyncio.get_running_loop().add_reader(self._sock.fileno(), self._read_message)
        self._sock.setblocking(True)  # uvloop has just undone this, and half a message would look like a lost keeper.

    async def spawn(
        self, pane: int, argv: list[str], env: dict[str, str], cwd: str, size: tuple[int, int]
    ) -> KeptProgram:
        self._spawning[pane] = asyncio.get_running_loop().create_future()
        if not self._kept_panes:
            home.set_flag(home.KEEPS, True)
        self._kept_panes.add(pane)
        self._send("spawn", pane=pane, argv=argv, env=env, cwd=cwd, size=size)
        try:
            return await self._spawning[pane]
        except OSError as error:
            raise ProgramError(f"Could not start {argv[0]}: {error}.") from error
        finally:
            self._just_spawned.pop(pane, None)

    def listener(self, port: int | None, listen: Callable[[], socket.socket]) -> socket.socket:
        """Return the last host's listening socket, with whoever has called since, unless another port is wanted now."""
        sock = socket.socket(fileno=self._held.pop()) if self._held else None
        if sock and port not in (None, sock.getsockname()[1]):
            sock.close()
            sock = None
        sock = sock or listen()
        self._send("hold", sock.fileno())
        return sock

    def keep_journal(self, pane: int, journal: int) -> None:
        self._send("journal", journal, pane=pane)

    def release(self, pane: int) -> None:
        """Have the keeper forget a pane, and close its terminal."""
        self._send("release", pane=pane)
        self._kept_panes.discard(pane)
        if not self._kept_panes:
            home.set_flag(home.KEEPS, False)

    def remember(self, key: str, value: object) -> None:
        """Have the keeper hold a value for later hosts. None forgets it."""
        if value is None:
            self.memory.pop(key, None)
        else:
            self.memory[key] = value
        self._send("remember", key=key, value=value)

    def revive_with(self, command: list[str] | None) -> None:
        """Tell the keeper what to run when this host goes. None means nothing."""
        self._revives = command is not None
        self._send("revive", command=command)

    def recreate_files(self) -> None:
        """Have the keeper's files made again, if any have been deleted."""
        if self._is_quitting:
            return
        self._set_flags()
        with contextlib.suppress(ProcessLookupError):
            os.kill(self.pid, protocol.MEND)

    @property
    def is_out_of_reach(self) -> bool:
        """Whether no later host could connect, since the socket has gone and this keeper cannot make it again."""
        return self.version == 1 and identity(home.KEEPER_SOCKET) != self._socket_file

    def _set_flags(self) -> None:
        home.set_flag(home.KEEPS, bool(self._kept_panes))
        if self._revives:
            home.set_flag(home.REVIVES, True)

    async def quit(self) -> None:
        gone = asyncio.Event()
        self.lost.connect(gone.set)
        self._is_quitting = True
        home.set_flag(home.KEEPS, False)
        self._send("quit")
        await gone.wait()

    def _send(self, op: str, *fds: int, **fields: object) -> None:
        # `_read_message` reports a keeper that has gone.
        with contextlib.suppress(OSError):
            protocol.send(self._sock, {"op": op, **fields}, fds)

    def _read_message(self) -> None:
        try:
            message, fds = protocol.receive(self._sock)
        except OSError:
            asyncio.get_running_loop().remove_reader(self._sock.fileno())
            if self._is_quitting:
                self.quitted.emit()
            else:
                self.killed.emit()
            self.lost.emit()
            return
        pane = message["pane"]
        if message["op"] == "exited":
            # A quick program can end before whoever awaits its start has run.
            if kept := self._just_spawned.get(pane):
                kept.code = message["code"]
            self.exited.emit(pane, message["code"])
        elif not fds:
            self.release(pane)
            self._spawning.pop(pane).set_exception(OSError(message.get("error", "too many open files")))
        else:
            self._just_spawned[pane] = KeptProgram(message["pid"], None, fds[0])
            self._spawning.pop(pane).set_result(self._just_spawned[pane])


def out_of_reach_message(pid: int) -> str:
    """Return what to say of a keeper whose socket has gone for good."""
    return (
        f"{os.path.abspath(home.KEEPER_SOCKET)} has been deleted, and the keeper of the panes (process {pid}) cannot "
        "make it again, as it is from an earlier Covey or is stuck. No new host can reach the panes' programs; "
        "`covey stop` ends them, and `covey start` then brings the layout back."
    )


def _connect(find_keepers: Callable[[], list[int]]) -> tuple[socket.socket, bool]:
    """Connect to the keeper, and say whether it has just been started."""
    deadline = time.monotonic() + MEND_SECONDS
    started = False
    while True:
        sock = socket.socket(socket.AF_UNIX)
        sock.settimeout(HELLO_TIMEOUT)
        if sock.connect_ex(home.KEEPER_SOCKET) == 0:
            return sock, started
        sock.close()
        keepers = [] if _has_ended() else find_keepers()
        if time.monotonic() > deadline:
            if keepers:
                raise WrongStateError(out_of_reach_message(keepers[0]))
            raise TimedOutError(f"The keeper of the panes does not answer at {os.path.abspath(home.KEEPER_SOCKET)}.")
        if not keepers and not started and _start_unless_running():
            started = True
            continue
        for pid in keepers:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, protocol.MEND)
        time.sleep(_RETRY_SECONDS)


def _has_ended() -> bool:
    """Whether the files are as a keeper leaves them when it ends, so that there is none to look for."""
    return all(map(os.path.exists, (home.KEEPER_SOCKET, home.KEEPER_LOCK))) and not home.is_locked(home.KEEPER_LOCK)


def _start_unless_running() -> bool:
    if (lock := home.try_lock(home.KEEPER_LOCK)) is None:
        return False
    fds = [lock, home.listen(home.KEEPER_SOCKET)]
    for fd in fds:
        os.set_inheritable(fd, True)
    os.posix_spawn(
        sys.executable, [sys.executable, "-P", "-X", "utf8", "-m", "covey.keeper", *map(str, fds)], os.environ
    )
    for fd in fds:
        os.close(fd)
    return True
