"""The command's slow path: there is no host, or there is about to be a new one."""

import _socket
import contextlib
import os
import subprocess
import sys
import time
from typing import NoReturn

from covey.base.errors import CoveyError, FileError, HostStartError, NoHostError
from covey.client import (
    HOOK_TIMEOUT,
    WAKE_HOOK,
    UnreadRequestError,
    connect,
    converse,
    fail,
    options_of,
    receive,
    request,
)
from covey.client.command_names import NAMES
from covey.home import (
    HOST_SOCKET,
    KEEPER_KILLED,
    KEEPER_LOCK,
    LOG,
    NOT_RUNNING,
    REVIVES,
    Home,
    is_locked,
    keeper_was_killed,
)

# Nothing announces a new socket. It comes some 30 ms after the old one goes.
RETRY_SECONDS = 0.005
# As long as the keeper waits for the host that it has started.
REVIVAL_SECONDS = 15.0
# A host makes a deleted socket again within a tenth of a second, unless the machine is very busy.
MEND_SECONDS = 5.0
# A host that is dying, or is out of descriptors, drops connections unread. So does the socket of a dead one, which a
# child that it was just starting keeps open for a moment.
UNREAD_TRIES = 5
UNREAD_PAUSE_SECONDS = 0.1


def run(home: Home, sock: _socket.socket | None, cwd: str, argv: list[str]) -> int:
    """Run a command that may have to start a host, wait for one, or do without. Returns its exit code."""
    for _ in range(UNREAD_TRIES):
        try:
            return _run_once(home, sock, cwd, argv)
        except UnreadRequestError:
            sock = None
            time.sleep(UNREAD_PAUSE_SECONDS)
    return fail(argv, "no_host", "The host keeps dropping this command, so nothing was done; see `covey doctor`.")


def _run_once(home: Home, sock: _socket.socket | None, cwd: str, argv: list[str]) -> int:
    if argv[:1] == ["hook"]:
        sock = sock or revived_host(home, REVIVAL_SECONDS if argv == WAKE_HOOK else HOOK_TIMEOUT)
        return converse(home, sock, cwd, argv) if sock else 0
    options = options_of(argv)
    command = next((word for word in options if word != "--json"), "start")
    try:
        if command in ("help", "completion", "complete") or {"-h", "--help"} & set(options):
            _explain(argv)
        if sock is None:
            first = command in ("start", "ui") or argv == ["relay", "--start"]
            sock = _host_to_stop(home, argv) if command == "stop" else next_host(home, first)
        code = converse(home, sock, cwd, argv)
        if command in ("restart", "stop") and code == 0:
            # The old host holds this connection until it exits.
            with contextlib.suppress(OSError):
                sock.recv(1)
            if command == "restart":
                _await_ready(home, cwd)
        return code
    except CoveyError as error:
        # Loading the commands takes far longer than this failure, so a known name is spared that.
        if isinstance(error, NoHostError) and command not in NAMES:
            _explain(argv)
        return fail(options, error.code, str(error))


def _explain(argv: list[str]) -> NoReturn:
    """Become the program that knows the commands without a host."""
    os.execv(sys.executable, [sys.executable, "-P", "-m", "covey.server.hostless_help", *argv])


def _host_to_stop(home: Home, argv: list[str]) -> _socket.socket:
    """Connect to a host. If there is none to be had, become the program that stops Covey without one."""
    try:
        return next_host(home)
    except CoveyError as error:
        program = [sys.executable, "-P", "-X", "utf8", "-m", "covey.server.hostless_stop"]
        os.execv(sys.executable, [*program, home.settings, home.state, error.code, str(error), *argv])


def _await_ready(home: Home, cwd: str) -> None:
    """Wait for the next host to answer, or else start one.

    A host that the keeper started cannot say why it failed. One started from here can.
    """
    if not ((sock := revived_host(home, REVIVAL_SECONDS)) and _answers(sock, cwd)):
        _start_host(home)


def _answers(sock: _socket.socket, cwd: str) -> bool:
    with contextlib.suppress(OSError), contextlib.closing(sock):
        sock.sendall(request(cwd, ["ready"]))
        receive(sock)
        return True
    return False


def next_host(home: Home, first: bool = False) -> _socket.socket:
    """Connect to the host that takes the place of one that has gone, or with `first` to one that follows none."""
    if not os.path.exists(os.path.join(home.state, HOST_SOCKET)) and (sock := _mended_host(home)):
        return sock
    # A host that is being killed drops its connections a moment before it stops taking new ones.
    if sock := revived_host(home, REVIVAL_SECONDS):
        _answers(sock, "")
    if sock and (sock := revived_host(home, REVIVAL_SECONDS)):
        return sock
    # While a keeper runs, the host is only between lives.
    if first or _has_keeper(home) or _has_keeper_without_lock(home):
        return _start_host(home)
    if keeper_was_killed(home.state):
        raise NoHostError(
            f"{KEEPER_KILLED}. `covey start` brings the layout back, "
            "and `covey stop` ends any program that outlived its pane."
        )
    raise NoHostError(NOT_RUNNING)


def _mended_host(home: Home) -> _socket.socket | None:
    """Wait for a host that is running without its socket file to make that again. None if there is no such host."""
    from covey import home_processes

    deadline = time.monotonic() + MEND_SECONDS
    while hosts := home_processes.find(home_processes.HOST, home.state):
        if sock := connect(home):
            return sock
        if time.monotonic() > deadline:
            raise NoHostError(
                f"{os.path.join(home.state, HOST_SOCKET)} has been deleted, and the host has not made it again, as it "
                f"is from an earlier Covey or is stuck. `kill -9 {hosts[0].pid}` replaces it and keeps the panes."
            )
        time.sleep(4 * RETRY_SECONDS)
    return None


def _has_keeper_without_lock(home: Home) -> bool:
    """Return whether a keeper is running whose lock file has been deleted."""
    if os.path.exists(os.path.join(home.state, KEEPER_LOCK)):
        return False
    from covey import home_processes

    return bool(home_processes.find(home_processes.KEEPER, home.state))


def revived_host(home: Home, seconds: float) -> _socket.socket | None:
    """Wait for the host that the keeper is starting, if it is.

    One started from here instead could be the version that is being replaced, or end when the caller's pane closes.
    """
    deadline = time.monotonic() + seconds
    while (sock := connect(home)) is None and time.monotonic() < deadline:
        if not (os.path.exists(os.path.join(home.state, REVIVES)) and _has_keeper(home)):
            break
        time.sleep(RETRY_SECONDS)
    return sock


def error_sentence(payload: bytes) -> str:
    """Return the sentence in what a host sent for standard error."""
    return payload.decode().strip().removeprefix("covey: ")


def _has_keeper(home: Home) -> bool:
    return is_locked(os.path.join(home.state, KEEPER_LOCK))


def _start_host(home: Home) -> _socket.socket:
    """Start a host and connect. Of several started at once one stays, and every command reaches that one."""
    log = os.path.join(home.state, LOG)
    try:
        os.makedirs(home.state, 0o700, exist_ok=True)
        errors = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    except OSError as error:
        raise FileError(f"Covey cannot use the folder {home.state}: {error.strerror}.") from error
    host = subprocess.Popen(
        [*home.host_command(sys.executable), str(os.getpid())],
        cwd=home.state,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=errors,
        start_new_session=True,
    )
    os.close(errors)
    # The host closes its output when it is ready, after writing why if it cannot start.
    if host.stdout and (problem := host.stdout.read()):
        raise HostStartError(problem.decode(errors="replace").strip())
    if (sock := connect(home)) is None:
        raise HostStartError(f"The host did not start; see {log}.")
    return sock
