"""The files by which a host or a keeper is found, and making them again after they have been deleted."""

import os
import time
from contextlib import suppress

from covey import home

# A command that asks whether a lock is held takes it for an instant.
_LOCK_TRIES = 20
_LOCK_PAUSE = 0.005


class LockTakenError(OSError):
    """Another process holds the lock file that has replaced a deleted one."""


def identity(path: str | int) -> tuple[int, int] | None:
    """Return which file a path or a descriptor stands for now, or None if there is none."""
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_dev, found.st_ino


def enter_state_folder(folder: str) -> None:
    """Run in the state folder, making it if need be, and write standard error to the log that is there."""
    os.makedirs(folder, 0o700, exist_ok=True)
    os.chdir(folder)
    if identity(home.LOG) != identity(2):
        # A full disk must not stop a host from starting.
        with suppress(OSError):
            log = os.open(home.LOG, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
            os.dup2(log, 1)
            os.dup2(log, 2)
            os.close(log)


class SocketAddress:
    """A lock that this process holds and a socket that it listens on, by their names in the current folder."""

    def __init__(self, lock_name: str, lock: int, socket_name: str) -> None:
        self._lock_name = lock_name
        self._lock = lock
        self._socket_name = socket_name
        self._socket = identity(socket_name)

    def recreate_files(self) -> int | None:
        """Make whichever file has gone. If that is the socket, this returns the descriptor to listen on from now on."""
        if identity(self._lock_name) != identity(self._lock):
            lock = self._lock_again()
            os.close(self._lock)
            self._lock = lock
        if self._socket is not None and identity(self._socket_name) == self._socket:
            return None
        listener = home.listen(self._socket_name)
        self._socket = identity(self._socket_name)
        return listener

    def _lock_again(self) -> int:
        for _ in range(_LOCK_TRIES):
            if (lock := home.try_lock(self._lock_name)) is not None:
                return lock
            time.sleep(_LOCK_PAUSE)
        raise LockTakenError(f"another process holds {os.path.abspath(self._lock_name)}")
