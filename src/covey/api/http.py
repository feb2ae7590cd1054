"""The declaration of an HTTP route, and what endpoints share: reading a body, and answering or refusing."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal

from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from covey.access.identity.device_rights import Needs
from covey.api.answer import Answer
from covey.base.errors import CoveyError, UsageError
from covey.base.text import valid

MAX_BODY = 16 << 20
_POLICY_CLOSE = 1008


@dataclass(frozen=True)
class HttpRoute:
    """One method on one path. The gate has identified the caller, which is `request.scope["caller"]`."""

    method: Literal["GET", "POST", "WEBSOCKET"]
    path: str
    endpoint: Callable[..., Awaitable[Response | None]]
    """The function that is given the request or the socket. Any further parameters are filled by type."""
    device: Needs | None = None
    """The rights that a paired device needs. With None, no device may."""
    scripts: bool = False
    """Whether a script's token is good for this path and those beneath it."""


async def read_body(request: Request, limit: int) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise UsageError(f"The request is over the limit of {limit >> 20} MiB.")
    return bytes(body)


async def read_object(request: Request, limit: int = MAX_BODY) -> dict[str, Any]:
    body = await read_body(request, limit)
    try:
        value = json.loads(body or b"{}")
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise UsageError("The request's body must be a JSON object.")
    return value


def response(answer: Answer) -> Response:
    if chunks := answer.chunks(as_json=True):
        return StreamingResponse(chunks, media_type=JSONResponse.media_type)
    return JSONResponse(answer.fields())


def failure(error: CoveyError, status: int) -> Response:
    """Return the response to a request that failed, which has the failure's sentence and code."""
    return JSONResponse({name: valid(text) for name, text in error.fields().items()}, status)


async def refuse(error: CoveyError, status: int, scope: Scope, receive: Receive, send: Send) -> None:
    """Answer a request with a failure, or close a WebSocket."""
    if scope["type"] == "websocket":
        await send({"type": "websocket.close", "code": _POLICY_CLOSE})
    else:
        await failure(error, status)(scope, receive, send)
