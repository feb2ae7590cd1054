"""Where one Covey keeps its settings, state and sockets.

The host and the keeper run in the state folder, and the command steps into it to connect. Sockets are therefore
named relatively, and the limit on a socket's path (104 bytes on macOS) never applies.
"""

import os

from covey import system

HOST_SOCKET = "host.sock"
HOST_LOCK = "host.lock"
KEEPER_SOCKET = "keeper.sock"
KEEPER_LOCK = "keeper.lock"
# This file exists while the keeper would replace a host that went.
REVIVES = "keeper.revives"
# This file exists while the keeper has programs.
KEEPS = "keeper.keeps"
LOG = "host.log"
DATABASE = "covey.db"
# The `covey` that panes and connected agents run. Each host writes it anew, so it outlasts an upgrade.
COMMAND = "bin/covey"
# The fact in the database that holds the notices for the owner, which `doctor` reads without a host.
NOTICES = "notices"
NOT_RUNNING = "Covey is not running; start it with `covey` or `covey start`."
KEEPER_KILLED = "Covey's keeper, the process that holds the panes' terminals, was killed or crashed, so the panes ended"


class Home:
    """The two folders of one Covey: its settings and its state."""

    def __init__(self, settings: str, state: str) -> None:
        self.settings = settings
        self.state = state

    @classmethod
    def find(cls, default: tuple[str, str] | None = None) -> "Home":
        """Return the home that `COVEY_HOME` names, or else the given or the usual one."""
        if moved := os.environ.get("COVEY_HOME"):
            moved = os.path.abspath(os.path.expanduser(moved))
            return cls(moved, moved)
        return cls(*(default or system.usual_folders()))

    def host_command(self, python: str) -> list[str]:
        """Return the command line that starts this home's host."""
        # Columns in tracebacks would cost half a megabyte.
        return [python, "-P", "-X", "utf8", "-X", "no_debug_ranges", "-m", "covey.server", self.settings, self.state]


def try_lock(name: str, create: bool = True) -> int | None:
    """Take a lock that lasts until the returned descriptor closes, or the process dies."""
    import fcntl

    fd = os.open(name, os.O_RDWR | (os.O_CREAT if create else 0), 0o600)
    try:
        fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(fd)
        return None
    return fd


def is_locked(name: str) -> bool:
    """Return whether a process holds a lock.

    A lock file that has gone stays gone, as the sign that it has been deleted.
    """
    try:
        lock = try_lock(name, create=False)
    except OSError:
        return False
    if lock is not None:
        os.close(lock)
    return lock is None


def set_flag(name: str, present: bool) -> None:
    """Make or remove an empty file whose presence says something. A full disk is no reason to fail."""
    import contextlib

    with contextlib.suppress(OSError):
        if present:
            os.close(os.open(name, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600))
        else:
            os.unlink(name)


def keeper_was_killed(state: str) -> bool:
    """Return whether a keeper has gone without `covey stop` since the last boot, given that none runs."""
    import contextlib

    for name in REVIVES, KEEPS:
        with contextlib.suppress(OSError):
            if os.stat(os.path.join(state, name)).st_mtime > system.boot_time():
                return True
    return False


def listen(name: str) -> int:
    """Listen on a socket for this user alone, replacing a stale one. The caller holds the matching lock."""
    import socket

    if os.path.lexists(name):
        os.unlink(name)
    sock = socket.socket(socket.AF_UNIX)
    sock.bind(name)
    os.chmod(name, 0o600)
    sock.listen(512)
    return sock.detach()
