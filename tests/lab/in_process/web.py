"""HTTP and WebSocket clients that call an in-process host's ASGI application. They have the real clients' methods."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any, Self
from urllib.parse import unquote

from starlette.types import ASGIApp, Message, Scope
from websockets.datastructures import Headers
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.http11 import Response as Refusal

Run = Callable[[Coroutine[Any, Any, Any]], Any]
"""Runs the host until a coroutine is done, and returns its result."""


def _scope(kind: str, target: str, headers: dict[str, str], **more: object) -> Scope:
    path, _, query = target.partition("?")
    encoded = [(name.lower().encode(), value.encode()) for name, value in headers.items()]
    return {"type": kind, "path": unquote(path), "query_string": query.encode(), "headers": encoded, **more}


@dataclass
class Response:
    """The answer to a request, like `http.client.HTTPResponse`."""

    status: int = 0
    headers: dict[bytes, bytes] = field(default_factory=dict)
    body: bytes = b""

    def read(self) -> bytes:
        return self.body

    def getheader(self, name: str) -> str:
        return self.headers[name.encode()].decode()


class HttpConnection:
    """One request, like `http.client.HTTPConnection`. The host takes it up when it next runs."""

    def __init__(self, app: ASGIApp, address: str, loop: asyncio.AbstractEventLoop, run: Run) -> None:
        self._app = app
        self._address = address
        self._loop = loop
        self._run = run
        self._response = Response()
        self._to_host: asyncio.Queue[Message] = asyncio.Queue()

    def request(self, method: str, target: str, body: str | bytes, headers: dict[str, str]) -> None:
        body = body.encode() if isinstance(body, str) else body
        self._to_host.put_nowait({"type": "http.request", "body": body})
        headers = {"Host": self._address, "Content-Length": str(len(body))} | headers
        scope = _scope("http", target, headers, method=method)
        self._served = self._loop.create_task(self._app(scope, self._to_host.get, self._take))

    def getresponse(self) -> Response:
        self._run(asyncio.wait_for(self._served, None))
        return self._response

    def close(self) -> None:
        if not self._served.done():
            self._to_host.put_nowait({"type": "http.disconnect"})
            self.getresponse()

    async def _take(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self._response.status = message["status"]
            self._response.headers = dict(message["headers"])
        else:
            self._response.body += message.get("body", b"")


class WebSocket:
    """An open connection, like that of `websockets.sync.client.connect`."""

    def __init__(self, app: ASGIApp, headers: dict[str, str], token: str, loop: asyncio.AbstractEventLoop, run: Run):
        self._run = run
        self._to_host: asyncio.Queue[Message] = asyncio.Queue()
        self._from_host: asyncio.Queue[Message] = asyncio.Queue()
        self._to_host.put_nowait({"type": "websocket.connect"})
        scope = _scope("websocket", "/api/ws", headers, subprotocols=["covey", token])
        self._served = loop.create_task(app(scope, self._to_host.get, self._from_host.put))
        # A server closes the connection once the application has returned.
        self._served.add_done_callback(lambda _: self._from_host.put_nowait({"type": "websocket.close"}))
        if run(self._from_host.get())["type"] != "websocket.accept":
            raise InvalidStatus(Refusal(403, "Forbidden", Headers()))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if not self._served.cancelled():
            self._to_host.put_nowait({"type": "websocket.disconnect", "code": 1000})
            self._run(asyncio.wait_for(self._served, None))

    def send(self, data: str | bytes) -> None:
        kind = "text" if isinstance(data, str) else "bytes"
        self._run(self._to_host.put({"type": "websocket.receive", kind: data}))

    def recv(self, timeout: float) -> str | bytes:
        message = self._run(asyncio.wait_for(self._from_host.get(), timeout))
        if message["type"] == "websocket.close":
            raise ConnectionClosed(None, None)
        return message.get("text") or message["bytes"]
