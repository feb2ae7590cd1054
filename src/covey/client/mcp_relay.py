"""`covey mcp`: pass lines between standard input and output and the host, where the MCP server runs.

When the host goes, the calls in flight get an error and are never sent again, since they may have run. The client's
next message goes to the next host, after a repeat of its handshake. A client that has listed the tools is joined to
that host without waiting for a message, so that it still hears when they change.
"""

import _socket
import json
import os
import select
from collections.abc import Callable
from contextlib import suppress

from covey import wire
from covey.base.errors import CoveyError, NoHostError
from covey.client import lifecycle, receive, request, write
from covey.home import Home

CONNECTION_CLOSED = -32000
CUT_OFF = "Covey's host went away during this call, which may or may not have run; check before you repeat it."
# The id of the repeated handshake, whose answer the client must not see.
_AGAIN = "covey-relay-again"
_RELIST = "covey-relay-list"
Id = int | str


def _fields(line: bytes) -> dict[str, object]:
    with suppress(ValueError, RecursionError):
        if isinstance(message := json.loads(line), dict):
            return message
    return {}


def _line(message: dict[str, object]) -> bytes:
    return json.dumps(message).encode() + b"\n"


class LineSplitter:
    """A buffer that cuts a stream into whole lines."""

    def __init__(self) -> None:
        self._rest = bytearray()

    def add(self, data: bytes) -> list[bytes]:
        """Return the lines that `data` completes."""
        self._rest += data
        if b"\n" not in data:
            return []
        *lines, self._rest = self._rest.split(b"\n")
        return [bytes(line) + b"\n" for line in lines]


class SessionState:
    """What the relay must know of a conversation to carry it over to another host."""

    def __init__(self) -> None:
        self.handshake = b""
        self.tools: object = None
        """The list that the client was last given."""
        self._in_flight: dict[Id, None] = {}
        self._initialize: dict[str, object] = {}

    def asked(self, line: bytes) -> None:
        """Note a line from the client."""
        message = _fields(line)
        method = message.get("method")
        number = message.get("id")
        params = message.get("params")
        if method and isinstance(number, Id):
            self._in_flight[number] = None
            if method == "initialize":
                self._initialize = message
        elif method == "notifications/initialized" and self.handshake:
            self.handshake = _line(self._initialize | {"id": _AGAIN}) + line
        elif method == "notifications/cancelled" and isinstance(params, dict):
            self._settle(params.get("requestId"))

    def resumption(self) -> bytes:
        """Return what to say first to another host."""
        relist = _line({"jsonrpc": "2.0", "id": _RELIST, "method": "tools/list"})
        return self.handshake + (relist if self.handshake and self.tools is not None else b"")

    def answered(self, line: bytes) -> bytes:
        """Return what the client gets for this line from the host."""
        message = _fields(line)
        if "method" in message:
            return line
        known = self.tools
        result = message.get("result")
        if isinstance(result, dict):
            self.tools = result.get("tools", known)
        if message.get("id") == _RELIST:
            if self.tools == known:
                return b""
            return _line({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"})
        number = message.get("id")
        if self._settle(number) and number == self._initialize.get("id") and not self.handshake:
            self.handshake = _line(self._initialize | {"id": _AGAIN}) if "result" in message else b""
        return b"" if number == _AGAIN else line

    def _settle(self, number: object) -> bool:
        """Take a call out of those in flight, and return whether it was among them."""
        return isinstance(number, Id) and self._in_flight.pop(number, False) is None

    def fail_all(self, sentence: str) -> bytes:
        """Give up every call in flight, and return their error answers."""
        numbers = self._in_flight
        self._in_flight = {}
        error = {"code": CONNECTION_CLOSED, "message": sentence}
        return b"".join(_line({"jsonrpc": "2.0", "id": number, "error": error}) for number in numbers)


class McpRelay:
    """The loop that joins one MCP client to whichever host is running."""

    def __init__(self, home: Home, sock: _socket.socket, cwd: str) -> None:
        self._home = home
        self._cwd = cwd
        self._session = SessionState()
        self._from_client = LineSplitter()
        self._use_host(sock)

    def _use_host(self, sock: _socket.socket) -> None:
        # The host may be writing a long answer while the client writes a long request.
        sock.setblocking(False)
        self._sock: _socket.socket | None = sock
        self._from_host = LineSplitter()
        self._outgoing = bytearray(self._session.resumption())

    def run(self) -> int:
        client_open = True
        while client_open or self._sock:
            host = [self._sock.fileno()] if self._sock else []
            client = [0] if client_open else []
            readable, writable, _ = select.select(host + client, host if self._outgoing else [], [])
            # The host comes first, so that a call is not written to one that has already gone.
            if host and host[0] in readable:
                self._read_host()
                if client_open and not self._sock and self._session.handshake and self._session.tools is not None:
                    with suppress(CoveyError):
                        self._reconnect(lambda home: lifecycle.revived_host(home, lifecycle.REVIVAL_SECONDS))
            elif 0 in readable:
                client_open = self._read_client()
                self._flush(client_open)
            if writable:
                self._flush(client_open)
        return 0

    def _read_client(self) -> bool:
        data = os.read(0, 65536)
        for line in self._from_client.add(data or b"\n"):
            if not line.strip():
                continue
            try:
                if self._sock is None:
                    self._reconnect(lifecycle.next_host)
            except CoveyError as error:
                self._session.asked(line)
                write(1, self._session.fail_all(f"Nothing was done. {error}"))
            else:
                self._session.asked(line)
                self._outgoing += line
        return bool(data)

    def _flush(self, client_open: bool) -> None:
        # A host that has gone is noticed when its socket is next read.
        with suppress(OSError):
            if self._sock and self._outgoing:
                del self._outgoing[: self._sock.send(self._outgoing)]
            if self._sock and not (client_open or self._outgoing):
                self._sock.shutdown(_socket.SHUT_WR)

    def _read_host(self) -> None:
        if self._sock is None:
            return
        try:
            data = self._sock.recv(65536)
        except ConnectionError:
            data = b""
        write(1, b"".join(map(self._session.answered, self._from_host.add(data))))
        if not data:
            self._sock.close()
            self._sock = None
            write(1, self._session.fail_all(CUT_OFF))

    def _reconnect(self, find: Callable[[Home], _socket.socket | None]) -> None:
        # The first to answer can be the old host, in its last moment.
        for _ in range(2):
            if (sock := find(self._home)) is None:
                return None
            try:
                sock.sendall(request(self._cwd, ["mcp"]))
                kind, payload = receive(sock)
            except OSError:
                sock.close()
                continue
            if kind == wire.RELAY:
                return self._use_host(sock)
            sock.close()
            raise NoHostError(lifecycle.error_sentence(payload))
        raise NoHostError("The host keeps going away; see `covey status`.")
