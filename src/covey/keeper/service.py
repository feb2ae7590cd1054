"""The keeper's loop. It reads the terminals only while no host does."""

import contextlib
import os
import resource
import selectors
import signal
import socket
import time
from functools import partial

from covey import home, system
from covey.home_files import SocketAddress, enter_state_folder
from covey.keeper import protocol
from covey.keeper.backlog import Backlog
from covey.keeper.spawn import spawn

# A host that keeps dying would otherwise be started for ever.
REVIVALS = 20
REVIVAL_WINDOW = 30.0
# If no host has come by then, a refused connection tells its callers more than one that hangs.
HOLD_SECONDS = 15.0


class Child:
    """A pane's program and the descriptors that are kept for it.

    No dataclass, since importing that module would add a tenth to the keeper's memory.
    """

    def __init__(self, pid: int, master: int, backlog: Backlog) -> None:
        self.pid = pid
        self.master = master
        self.backlog = backlog
        """Output read while no host was connected."""
        self.journal: int | None = None
        self.code: int | None = None

    def descriptors(self) -> list[int]:
        return [fd for fd in (self.master, self.backlog.fd, self.journal) if fd is not None]

    def close(self) -> None:
        os.close(self.master)
        self.backlog.close()
        if self.journal is not None:
            os.close(self.journal)


class Keeper:
    """The keeper's state and its loop: the programs, the memory, and the one host that is connected."""

    def __init__(self, lock: int, listener: socket.socket) -> None:
        self._address = SocketAddress(home.KEEPER_LOCK, lock, home.KEEPER_SOCKET)
        self._listener = listener
        self._selector = selectors.DefaultSelector()
        self._selector.register(listener, selectors.EVENT_READ, self._accept)
        self._children: dict[int, Child] = {}
        self._memory: dict[str, object] = {protocol.STATE_FOLDER: os.getcwd()}
        self._host: socket.socket | None = None
        self._held: list[int] = []
        """The host's listening socket, which stays open between hosts."""
        self._hold_until: float | None = None
        self._revive: list[str] | None = None
        self._revived: list[float] = []
        self._successor: int | None = None
        self._file_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]

    def run(self) -> None:
        system.own_session()
        system.raise_file_limit()
        system.adopt_orphans()
        woken, wake = os.pipe()
        os.set_blocking(wake, False)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.signal(protocol.MEND, lambda *_: None)
        self._selector.register(woken, selectors.EVENT_READ, partial(self._read_signals, woken))
        while True:
            for key, _ in self._selector.select(self._hold_left()):
                # An earlier callback of this round may have handed the descriptor back to a host.
                if self._selector.get_map().get(key.fd) is key:
                    key.data()

    def _hold_left(self) -> float | None:
        """Stop making callers wait for a host if the time is up, or say how much is left."""
        if self._hold_until is None:
            return None
        if (left := self._hold_until - time.monotonic()) > 0:
            return left
        while self._held:
            os.close(self._held.pop())
        self._hold_until = None
        home.set_flag(home.REVIVES, False)
        self._drain_all()
        return None

    def _read_signals(self, woken: int) -> None:
        if protocol.MEND in os.read(woken, 4096):
            self._recreate_files()
        self._reap()

    def _recreate_files(self) -> None:
        """Make again whichever of the keeper's files have been deleted. If that fails, the next host asks again."""
        with contextlib.suppress(OSError):
            enter_state_folder(str(self._memory[protocol.STATE_FOLDER]))
            if (listener := self._address.recreate_files()) is not None:
                self._selector.unregister(self._listener)
                self._listener.close()
                self._listener = socket.socket(fileno=listener)
                self._selector.register(self._listener, selectors.EVENT_READ, self._accept)

    def _accept(self) -> None:
        # Only one host holds the host lock, so the last one has gone. What it said before going still counts.
        while self._host is not None:
            self._read_host(replaced=True)
        self._host, _ = self._listener.accept()
        self._hold_until = None
        for child in self._children.values():
            self._stop_draining(child)
        self._selector.register(self._host, selectors.EVENT_READ, self._read_host)

    def _read_host(self, replaced: bool = False) -> None:
        if self._host is None:
            return
        try:
            self._handle(*protocol.receive(self._host))
        except OSError:
            self._selector.unregister(self._host)
            self._host.close()
            self._host = None
            self._drain_all()
            if not replaced:
                self._revive_host()

    def _handle(self, message: protocol.Message, fds: list[int]) -> None:
        match message["op"]:
            case "hello":
                count = len(self._children)
                hello = {"version": protocol.VERSION, "pid": os.getpid(), "memory": self._memory, "panes": count}
                self._send(hello, self._held)
                for pane, child in self._children.items():
                    self._send({"pane": pane, "pid": child.pid, "code": child.code}, child.descriptors())
            case "spawn":
                self._spawn(message)
            case "journal":
                if fds and (kept := self._children.get(message["pane"])):
                    if kept.journal is not None:
                        os.close(kept.journal)
                    kept.journal = fds.pop()
                    kept.backlog.clear()
            case "hold":
                self._held, fds = fds, self._held
            case "release":
                if released := self._children.pop(message["pane"], None):
                    released.close()
            case "remember" if message["value"] is None:
                self._memory.pop(message["key"], None)
            case "remember":
                self._memory[message["key"]] = message["value"]
            case "revive":
                self._revive = message["command"]
                home.set_flag(home.REVIVES, bool(self._revive))
            case "quit":
                raise SystemExit
        for fd in fds:
            os.close(fd)

    def _send(self, message: protocol.Message, fds: list[int] | None = None) -> None:
        if self._host is not None:
            # A host that has gone is noticed when its socket is next read.
            with contextlib.suppress(OSError):
                protocol.send(self._host, message, fds or ())

    def _spawn(self, message: protocol.Message) -> None:
        pane = message["pane"]
        backlog = None
        try:
            backlog = Backlog()
            label = pane, system.home_mark(str(self._memory[protocol.STATE_FOLDER]))
            pid, master = spawn(
                label, message["argv"], message["env"], message["cwd"], message["size"], self._file_limit
            )
        except OSError as error:
            if backlog is not None:
                backlog.close()
            self._send({"op": "spawned", "pane": pane, "error": error.strerror or str(error)})
        else:
            self._children[pane] = Child(pid, master, backlog)
            self._send({"op": "spawned", "pane": pane, "pid": pid}, [master])

    def _reap(self) -> None:
        with contextlib.suppress(ChildProcessError):
            while True:
                pid, status = os.waitpid(-1, os.WNOHANG)
                if not pid:
                    return
                code = os.waitstatus_to_exitcode(status)
                if pid == self._successor and code and self._host is None:
                    if code == -signal.SIGKILL:
                        # That says nothing about whether a host can start, so another one tries.
                        self._revive_host()
                    else:
                        self._hold_until = time.monotonic()
                for pane, child in self._children.items():
                    if child.pid == pid and child.code is None:
                        child.code = code if code >= 0 else 128 - code
                        self._send({"op": "exited", "pane": pane, "code": child.code})

    def _drain_all(self) -> None:
        for child in self._children.values():
            if child.master not in self._selector.get_map():
                self._selector.register(child.master, selectors.EVENT_READ, partial(self._drain, child))

    def _drain(self, child: Child) -> None:
        if child.backlog.full and self._hold_until is not None:
            # A host is on its way, so the program waits a moment for it rather than lose output.
            self._stop_draining(child)
            return
        try:
            count = child.backlog.read_from(child.master)
        except BlockingIOError:
            return
        except OSError:
            count = 0
        if not count:
            self._stop_draining(child)

    def _stop_draining(self, child: Child) -> None:
        with contextlib.suppress(KeyError):
            self._selector.unregister(child.master)

    def _revive_host(self) -> None:
        now = time.monotonic()
        self._revived = [when for when in self._revived if now - when < REVIVAL_WINDOW]
        self._hold_until = now
        if self._revive and len(self._revived) < REVIVALS:
            self._revived.append(now)
            self._recreate_files()
            with contextlib.suppress(OSError):
                self._successor = os.posix_spawn(self._revive[0], self._revive, os.environ)
                self._hold_until += HOLD_SECONDS
        elif not self._children:
            home.set_flag(home.REVIVES, False)
            raise SystemExit
