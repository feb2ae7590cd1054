"""The `covey` command. It hands its arguments to the host, which parses them, and prints what comes back.

Start-up time is nearly all of a call's cost, so this path imports only what the interpreter has loaded anyway.
"""

import _socket
import os
import sys
import time

from covey import __version__, system, wire
from covey.home import HOST_SOCKET, Home

# An agent waits for its hooks, so a host that hangs must not hang the agent.
HOOK_TIMEOUT = 5.0
# No agent waits for this one, so it can wait for a host that is slow to come back.
WAKE_HOOK = ["hook", "wake"]
CANNOT_RUN = 127
BEGAN = time.monotonic()


class UnreadRequestError(Exception):
    """The host went away without acting on a command, which can therefore go to the next host."""


class HandedOnError(Exception):
    """The host went away, after it had said which arguments carry on with its command."""

    def __init__(self, argv: list[str]) -> None:
        self.argv = argv


class HostClosedError(OSError):
    """The host's end of the connection has closed."""


def main(default_home: tuple[str, str] | None = None) -> None:
    argv = sys.argv[1:]
    try:
        code = _run(Home.find(default_home), argv)
    except KeyboardInterrupt:
        code = 130
    except BrokenPipeError:
        code = 141
    except PermissionError:
        barred = "Covey's socket may not be used from here; in an agent's sandbox, use its MCP tools instead."
        code = 0 if argv[:1] == ["hook"] else fail(argv, "not_allowed", barred)
    if argv[:1] == ["hook"]:
        # An agent takes 2 for a call to wake up, and must not hear of any failure.
        code = 2 if code == wire.WAKE else 0
    # Output is unbuffered, and the interpreter's own shutdown would cost a millisecond or two.
    os._exit(code)


def _run(home: Home, argv: list[str]) -> int:
    if argv == ["--version"]:
        write(1, f"covey {__version__}\n".encode())
        return 0
    try:
        cwd = os.getcwd()
    except FileNotFoundError:
        cwd = ""
    if "doctor" in (argv[1:2] if argv[:1] == ["--json"] else argv[:1]) and not {"-h", "--help"} & set(argv):
        os.execv(sys.executable, [sys.executable, "-P", "-m", "covey.server.doctor", home.settings, home.state, *argv])
    code = _send(home, cwd, argv)
    if not argv and code == 0 and not system.has_desktop():
        from covey.client.terminal_ui_offer import wants_terminal_ui

        if wants_terminal_ui():
            return _send(home, cwd, ["ui"])
    if argv[:2] == ["launch", "--"] and argv[2:] and code != CANNOT_RUN:
        from covey.client.exec_agent import exec_agent

        # Whatever is wrong with Covey, an agent that is typed at a shell starts.
        return exec_agent(argv[2:], os.environ, cwd)
    return code


def _send(home: Home, cwd: str, argv: list[str]) -> int:
    """Have a host run the command, and each later host carry on with it."""
    sock = connect(home)
    while True:
        try:
            return _send_once(home, sock, cwd, argv)
        except HandedOnError as handed_on:
            sock = None
            argv = handed_on.argv


def _send_once(home: Home, sock: _socket.socket | None, cwd: str, argv: list[str]) -> int:
    """Have one host run the command, by the quick way if it is there to read it."""
    if sock and "restart" not in argv[:2] and "stop" not in argv[:2]:
        try:
            return converse(home, sock, cwd, argv)
        except UnreadRequestError:
            sock = None
    from covey.client import lifecycle

    return lifecycle.run(home, sock, cwd, argv)


def connect(home: Home) -> _socket.socket | None:
    """Step into the state folder and connect to its host. Returns None if none listens."""
    sock = _socket.socket(_socket.AF_UNIX)
    try:
        os.chdir(home.state)
        sock.connect(HOST_SOCKET)
    except PermissionError:
        sock.close()
        raise
    except OSError:
        sock.close()
        return None
    return sock


def request(cwd: str, argv: list[str]) -> bytes:
    """Return the frame that opens a conversation with the host."""
    environment = [b"%s=%s" % entry for entry in os.environb.items()]
    if os.isatty(1):
        environment.append(f"{wire.COLUMNS}={os.get_terminal_size(1).columns}".encode())
    return wire.frame(wire.REQUEST, wire.pack_request(__version__, sys.executable, cwd, argv, environment))


def converse(home: Home, sock: _socket.socket, cwd: str, argv: list[str]) -> int:
    """Send one command and do as the host says until it gives the exit code.

    If the host goes first, this may raise `UnreadRequestError` or `HandedOnError`.
    """
    outgoing = request(cwd, argv)
    instead: list[str] = []
    is_heard = False
    printing = False
    is_mid_line = False
    if argv[:1] == ["hook"] and argv != WAKE_HOOK:
        sock.settimeout(HOOK_TIMEOUT)
    while True:
        try:
            if outgoing:
                sock.sendall(outgoing)
            kind, payload = receive(sock)
            outgoing = b""
            is_heard = True
        except OSError as error:
            if instead:
                sock.close()
                raise HandedOnError(instead) from None
            # The hook that waits for mail does nothing before it has said what to run instead.
            if argv == WAKE_HOOK or (not is_heard and isinstance(error, system.UNREAD_ERRORS)):
                sock.close()
                raise UnreadRequestError from None
            if printing:
                write(1, b"\n")
                incomplete = "The host went away as it answered, so the output is incomplete; run this again."
                return fail(argv, "no_host", incomplete)
            return fail(argv, "no_host", "The host went away before it answered; see `covey status`.")
        if kind in (wire.STATUS, wire.OFFER, wire.OFFER_OVER):
            from covey.client.waiting import Waiting

            if (frame := Waiting(sock, is_mid_line, instead).until_other(kind, payload)) is None:
                # The host has gone, which the next read finds too.
                continue
            kind, payload = frame
        if kind == wire.EXIT:
            return payload[0]
        if kind == wire.STDIN:
            text = sys.stdin.buffer.read(wire.MAX_PAYLOAD + 1) if sys.stdin else b""
            if len(text) > wire.MAX_PAYLOAD:
                return fail(argv, "usage", f"Standard input is over the limit of {wire.MAX_PAYLOAD >> 20} MiB.")
            outgoing = wire.frame(wire.STDIN, text)
        elif kind == wire.RELAY and argv[0] == "relay":
            from covey.client.link_relay import relay_link

            return relay_link(sock)
        elif kind == wire.RELAY:
            from covey.client.mcp_relay import McpRelay

            return McpRelay(home, sock, cwd).run()
        elif kind == wire.ATTACH:
            from covey.client.attach import attach

            return attach(home, sock, cwd, argv, payload)
        elif kind == wire.UI:
            from covey.client.attach import attach

            return attach(home, sock, cwd, argv, None)
        elif kind == wire.EXEC:
            from covey.client.exec_agent import exec_agent

            return exec_agent(*wire.unpack_request(payload)[3:], cwd)
        elif kind == wire.ACK:
            try:  # noqa: SIM105
                sock.sendall(wire.frame(wire.ACK))
            except OSError:
                pass
        elif kind == wire.CONFIRM:
            from covey.client.confirm import agreed

            outgoing = wire.frame(wire.CONFIRM, bytes([agreed(payload)]))
        elif kind == wire.PATIENCE:
            sock.settimeout(None)
        elif kind == wire.INSTEAD:
            instead[:] = payload.decode().split("\0")
        elif kind == wire.BROWSE:
            from covey.browser import open_link
            from covey.system import has_desktop

            if has_desktop():
                open_link(payload.decode())
        else:
            fd = 1 if kind == wire.STDOUT else 2
            write(fd, harmless(payload) if os.isatty(fd) else payload)
            printing = kind == wire.STDOUT
            is_mid_line = not payload.endswith(b"\n")


def harmless(text: bytes) -> bytes:
    """Spell out the control characters in some text.

    An answer can hold an agent's words, and a terminal would act on control characters among them.
    """
    spelled = {code: f"⟨U+{code:04X}⟩" for code in (*range(9), *range(11, 32), *range(127, 160))}
    return text.decode(errors="replace").replace("\r\n", "\n").translate(spelled).encode()


def receive(sock: _socket.socket) -> tuple[int, bytes]:
    kind, size = wire.read_header(_exactly(sock, wire.HEADER))
    return kind, _exactly(sock, size)


def _exactly(sock: _socket.socket, size: int) -> bytes:
    data = bytearray()
    while len(data) < size:
        if not (more := sock.recv(size - len(data))):
            raise HostClosedError
        data += more
    return bytes(data)


def write(fd: int, data: bytes) -> None:
    view = memoryview(data)
    while view:
        try:
            view = view[os.write(fd, view) :]
        except BlockingIOError:
            import select

            select.select([], [fd], [])


def options_of(argv: list[str]) -> list[str]:
    """Return the words that are for Covey itself: those before any `--`."""
    return argv[: argv.index("--")] if "--" in argv else argv


def fail(argv: list[str], code: str, sentence: str) -> int:
    """Print a failure that has one of the codes in `base/errors.py`, and return its exit code."""
    from covey.base.errors import ERRORS_BY_CODE

    error = ERRORS_BY_CODE[code](sentence)
    if "--json" in options_of(argv):
        import json

        write(1, json.dumps(error.fields()).encode() + b"\n")
    write(2, f"covey: {sentence}\n".encode(errors="replace"))
    return error.exit_code
