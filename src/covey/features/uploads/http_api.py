"""The HTTP routes by which the page uploads a file and fetches it again."""

import asyncio
import re
from pathlib import Path
from typing import Protocol

from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response

from covey.api.http import HttpRoute, failure, read_body
from covey.base.errors import NotAllowedError
from covey.features.uploads.uploads import MAX_UPLOAD, Uploads


class RemoteUploads(Protocol):
    """The extension point through which an upload reaches a pane on another machine."""

    async def store_on(self, machine: str, name: str, data: bytes) -> str:
        """Store a file on the named machine, and return its path there."""


async def _receive(request: Request, uploads: Uploads, remote: RemoteUploads) -> Response:
    if not request.scope["caller"].acts_for_owner:
        return failure(NotAllowedError("Only the owner can upload a file."), 403)
    name = re.sub(r"[^\w.-]+", "-", request.query_params.get("name", ""))[-60:].lstrip(".-") or "file"
    data = await read_body(request, MAX_UPLOAD)
    if machine := request.query_params.get("machine"):
        path = await remote.store_on(machine, name, data)
    else:
        path = await uploads.store(name, data)
    # As terminals do with a dropped file, which is the form that agents and shells both read.
    return JSONResponse({"path": path, "text": re.sub(r"([^\w/.+,@-])", r"\\\1", path)})


async def _send(request: Request, uploads: Uploads) -> Response:
    """Answer with a copy that is still kept, for the page to show."""
    if not request.scope["caller"].acts_for_owner:
        return failure(NotAllowedError("Only the owner can fetch an upload."), 403)
    path = Path(request.query_params.get("path", ""))
    if not await asyncio.to_thread(uploads.holds, path):
        return Response(status_code=204)
    return FileResponse(path, media_type="application/octet-stream")


ROUTES = [
    HttpRoute("POST", "/api/upload", _receive, device=("type",)),
    HttpRoute("GET", "/api/upload", _send, device=("watch",)),
]
