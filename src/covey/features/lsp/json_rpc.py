"""The pipe to a server, and the one importer of pygls. That loads slowly, so import this late and on a thread."""

import asyncio
import itertools
import logging
from collections.abc import Callable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

from pygls.client import JsonRPCClient
from pygls.exceptions import JsonRpcException
from pygls.protocol import JsonRPCProtocol

# It warns of every notification that nobody listens for, and logs a traceback for a write to a server that has ended.
logging.getLogger("pygls").setLevel(logging.CRITICAL)
log = logging.getLogger(__name__)
Refusal = JsonRpcException
"""A server's error, with its `code` and `message`."""


class _PlainProtocol(JsonRPCProtocol):
    """Messages stay plain data. As typed objects they take longer than the request, and some servers' are refused."""

    def structure_message(self, data: dict[str, Any]) -> Any:
        if "jsonrpc" not in data:
            return data
        if "method" in data:
            return SimpleNamespace(**{"params": None} | data)
        if error := data.get("error"):
            details = SimpleNamespace(**{"code": 0, "message": "", "data": None} | error)
            return SimpleNamespace(jsonrpc=data["jsonrpc"], id=data.get("id"), error=details)
        return SimpleNamespace(**{"result": None} | data)

    def handle_message(self, message: Any) -> None:
        # The stock way of telling that it is an answer takes longer than a quick server does.
        if hasattr(message, "method"):
            super().handle_message(message)
        else:
            self._handle_response(message.id, getattr(message, "result", None), getattr(message, "error", None))

    def _serialize_message(self, data: Any) -> dict[str, Any]:
        fields = {name: getattr(data, name) for name in data.__match_args__}
        return {name: value for name, value in fields.items() if value is not None or name == "result"}


class _Client(JsonRPCClient):
    def report_server_error(self, error: Exception, source: object) -> None:
        log.warning("A message to or from a language server failed: %.200s", error)


class JsonRpcLink:
    def __init__(self, handlers: Mapping[str, Callable[[Any], object]]) -> None:
        # Nothing is converted, and building the usual converter would hold up the loop.
        self._client = _Client(_PlainProtocol, lambda: None)  # type: ignore[arg-type,return-value]
        self._numbers = itertools.count(1)
        for method, handler in handlers.items():
            self._client.protocol.fm.add_builtin_feature(method, handler)

    async def start(self, argv: Sequence[str], env: Mapping[str, str], **options: Any) -> asyncio.subprocess.Process:
        await self._client.start_io(*argv, env=env, **options)
        process: asyncio.subprocess.Process = self._client._server  # type: ignore[assignment]
        return process

    def request(self, method: str, params: object) -> asyncio.Future[Any]:
        # Not a bare number, since pygls keeps these in one table with those of the server's own requests.
        number = f"covey-{next(self._numbers)}"
        answer: asyncio.Future[Any] = self._client.protocol.send_request_async(method, params, number)
        return answer

    def notify(self, method: str, params: object) -> None:
        self._client.protocol.notify(method, params)
