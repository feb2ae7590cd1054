"""An HTTP request's body, up to a limit, and a tool's answer as the body of a response."""

import json
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse

from covey.api.answer import Answer
from covey.base.errors import UsageError

MAX_BODY = 16 << 20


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
