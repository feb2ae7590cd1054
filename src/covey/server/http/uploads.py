"""Files dropped or pasted on a pane. The page cannot know a file's real path, so the agent is given a copy's."""

import asyncio
import os
import re
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response

from covey.base.errors import CoveyError
from covey.base.signals import Throttle, background
from covey.features.machines.machines import Machines
from covey.features.machines.protocol import Stored
from covey.server.http.bodies import read_body

MAX_UPLOAD = 50 << 20
KEPT_SECONDS = 7 * 86400
# A timer stands still while the computer sleeps.
_LONGEST_WAIT = 3600


class Uploads:
    def __init__(self, state_folder: str, machines: Machines) -> None:
        self._machines = machines
        self._folder = Path(state_folder, "uploads")
        self._expiry = Throttle(lambda: background(self._expire()))
        self._expiry.ask(0)

    async def receive(self, request: Request) -> Response:
        if not request.scope["caller"].acts_for_owner:
            return JSONResponse({"error": "Only the owner can upload a file."}, 403)
        name = re.sub(r"[^\w.-]+", "-", request.query_params.get("name", ""))[-60:].lstrip(".-") or "file"
        data = await read_body(request, MAX_UPLOAD)
        if machine := request.query_params.get("machine"):
            body = name.encode() + b"\0" + data
            path = (await self._machines.ask(self._machines.named(machine), "upload", body, Stored)).path
        else:
            path = await self.store(name, data)
        # As terminals do with a dropped file, which is the form that agents and shells both read.
        return JSONResponse({"path": path, "text": re.sub(r"([^\w/.+,@-])", r"\\\1", path)})

    async def store(self, name: str, data: bytes) -> str:
        try:
            path = await asyncio.to_thread(self._store, name, data)
        except OSError as error:
            raise CoveyError(f"The file cannot be stored: {error.strerror}.") from error
        await self._expire()
        return str(path)

    async def send(self, request: Request) -> Response:
        """A copy that is still kept, for the page to show."""
        if not request.scope["caller"].acts_for_owner:
            return JSONResponse({"error": "Only the owner can fetch an upload."}, 403)
        path = Path(request.query_params.get("path", ""))
        if ".." in path.parts or path.parent.parent != self._folder or not os.path.isfile(path):
            return Response(status_code=204)
        return FileResponse(path, media_type="application/octet-stream")

    def _store(self, name: str, data: bytes) -> Path:
        self._folder.mkdir(exist_ok=True)
        (path := Path(tempfile.mkdtemp(dir=self._folder, prefix=""), name)).write_bytes(data)
        return path

    async def _expire(self) -> None:
        """Delete the copies whose time is up, and come back when the next one's is."""
        if (seconds := await asyncio.to_thread(self._delete_old)) is not None:
            self._expiry.cancel()
            self._expiry.ask(min(seconds, _LONGEST_WAIT))

    def _delete_old(self) -> float | None:
        """It gives the seconds that the oldest of the others has left, if there is one."""
        remaining = []
        for folder in self._folder.glob("*"):
            with suppress(OSError):
                if (left := folder.stat().st_mtime + KEPT_SECONDS - time.time()) > 0:
                    remaining.append(left)
                else:
                    shutil.rmtree(folder)
        return min(remaining, default=None)
