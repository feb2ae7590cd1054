"""Become the one host of a home, or find that there is one and leave.

Arguments: the settings folder, the state folder, and the pid of the command that asked, unless the keeper did.
Standard output is closed when the host is ready; before that, a reason why it cannot start is written there.
"""

import gc
import logging
import os
import socket
import sys
import time
from contextlib import suppress

from covey import __version__, home, system, wire
from covey.base.errors import BusyError, CoveyError
from covey.home_files import SocketAddress
from covey.server import log_file, models

# Another host holds the lock without answering only while it starts or exits.
HANDOVER_SECONDS = 15.0


def _host_answers() -> bool:
    """Return whether a host answers at the socket.

    A connection alone proves nothing: a child that a killed host was starting holds the socket and the lock until it
    runs its program.
    """
    request = wire.pack_request(__version__, sys.executable, "", ["ready"], [])
    with socket.socket(socket.AF_UNIX) as sock, suppress(OSError):
        sock.settimeout(HANDOVER_SECONDS)
        sock.connect(home.HOST_SOCKET)
        sock.sendall(wire.frame(wire.REQUEST, request))
        return bool(sock.recv(1))
    return False


def _take_lock() -> int | None:
    """Return the descriptor that holds the host's lock, or None if another host answers."""
    deadline = time.monotonic() + HANDOVER_SECONDS
    while (lock := home.try_lock(home.HOST_LOCK)) is None:
        if _host_answers():
            return None
        if time.monotonic() > deadline:
            raise BusyError(f"Another host holds {os.path.abspath(home.HOST_LOCK)} and does not answer.")
        time.sleep(0.01)
    return lock


def _reason_for(error: Exception) -> str:
    """Return the reason to give for a host that cannot start."""
    if isinstance(error, CoveyError):
        return str(error)
    if isinstance(error, OSError):
        return f"The host cannot start: {error}."
    from covey.store import database_file

    # A page can be damaged in such a way that SQLite reads it, and gives values that make no sense.
    path = os.path.abspath(home.DATABASE)
    if damage := database_file.damage_at(path):
        return database_file.damage_message(path, damage)
    logging.error("The host failed", exc_info=error)
    return f"The host failed as it started ({type(error).__name__}); see {os.path.abspath(home.LOG)}."


def main(settings: str, state: str, starter: str | None = None) -> None:
    system.own_session()
    # The keeper must not inherit the pipe, or the command would wait for it to exit.
    report = open(os.dup(1), "w", errors="replace")  # noqa: SIM115
    os.dup2(2, 1)
    log_file.begin()
    try:
        os.chdir(state)
        lock = _take_lock()
        if lock is None or (starter is None and not home.is_locked(home.KEEPER_LOCK)):
            return
        # Listening before the slow imports lets commands wait in line instead of failing.
        listener = home.listen(home.HOST_SOCKET)
        address = SocketAddress(home.HOST_LOCK, lock, home.HOST_SOCKET)
        # What is imported holds next to no garbage, so the collector never looks through it.
        gc.disable()
        models.defer_building()
        import uvloop

        from covey.server import host

        gc.freeze()
        gc.enable()
        system.raise_file_limit()
        own_home = home.Home(settings, state)
        uvloop.run(host.run(own_home, address, listener, int(starter) if starter else None, report.close))
    except Exception as error:
        if report.closed:
            raise
        reason = _reason_for(error)
        logging.error("The host cannot start: %s", reason.removeprefix("The host cannot start: "))
        report.write(reason)
        report.flush()
        os._exit(1)


main(*sys.argv[1:])
