"""JSON-RPC over a language server's standard input and output. Messages stay plain data."""

import asyncio
import itertools
import json
import logging
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from covey.base.errors import ProgramError

METHOD_NOT_FOUND = -32601
_INTERNAL_ERROR = -32603
_LENGTH = re.compile(rb"content-length: *(\d{1,12})\s*$", re.IGNORECASE)
Handlers = Mapping[str, Callable[[Any], object]]
log = logging.getLogger(__name__)


class RequestRefused(ProgramError):
    """The server answered a request with an error."""

    def __init__(self, sentence: str, rpc_code: object = 0) -> None:
        super().__init__(sentence)
        self.rpc_code = rpc_code


class JsonRpcConnection:
    """The pipes to one server. `handlers` take its requests and notifications, by method."""

    def __init__(self, name: str, writer: asyncio.StreamWriter, handlers: Handlers) -> None:
        self._name = name
        self._writer = writer
        self._handlers = handlers
        self._ids = itertools.count(1)
        self._unanswered: dict[int, asyncio.Future[Any]] = {}

    def request(self, method: str, params: object = None) -> asyncio.Future[Any]:
        """Send a request. Its future never ends if the server does not answer."""
        number = next(self._ids)
        answer = self._unanswered[number] = asyncio.get_running_loop().create_future()
        self.notify(method, params, id=number)
        return answer

    def notify(self, method: str, params: object = None, **fields: object) -> None:
        if params is not None:
            fields["params"] = params
        self._send(method=method, **fields)

    def _send(self, **fields: object) -> None:
        if not self._writer.is_closing():
            body = json.dumps({"jsonrpc": "2.0", **fields}).encode()
            self._writer.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))

    async def listen(self, reader: asyncio.StreamReader) -> None:
        """Take the server's messages until its output ends. Stray output and bad messages are passed over."""
        with suppress(asyncio.IncompleteReadError):
            while not reader.at_eof():
                try:
                    if header := _LENGTH.search(await reader.readline()):
                        while (await reader.readline()).strip():
                            pass
                        self._take(json.loads(await reader.readexactly(int(header[1]))))
                except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
                    log.warning("%s sent a message that Covey cannot use: %.200r", self._name, error)

    def _take(self, message: dict[str, Any]) -> None:
        if "method" in message:
            self._handle(message)
            return
        answer = self._unanswered.pop(message["id"])
        if answer.cancelled():
            return
        if error := message.get("error"):
            said = str(error.get("message", ""))[:600]
            answer.set_exception(RequestRefused(f"{self._name} refused: {said}", error.get("code")))
        else:
            answer.set_result(message.get("result"))

    def _handle(self, message: dict[str, Any]) -> None:
        reply: dict[str, object] = {"error": {"code": _INTERNAL_ERROR, "message": "The request is malformed."}}
        try:
            if handler := self._handlers.get(message["method"]):
                reply = {"result": handler(message.get("params"))}
            else:
                reply = {"error": {"code": METHOD_NOT_FOUND, "message": "Covey does not offer that."}}
        finally:
            # A server may wait for ever on a request that gets no reply.
            if "id" in message:
                self._send(id=message["id"], **reply)
