"""The browser's door: the page's files, signing in, and tool calls."""

import os
from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from covey.access.identity.devices import Devices
from covey.api.dispatch import Dispatch
from covey.api.tool import Call
from covey.base.errors import CoveyError, UsageError
from covey.base.text import valid
from covey.features.rooms.http_api import room_routes
from covey.server.disconnects import HungUp, unless_gone
from covey.server.http.bodies import read_object, response
from covey.server.http.gate import SIGN_IN
from covey.server.http.uploads import Uploads
from covey.server.mcp.loader import McpLoader
from covey.server.page.pages import Pages
from covey.store.credentials import Credentials
from covey.store.database import Database

STATIC = Path(__file__).parents[1] / "static"
# Whoever can reach the proxy can send this much without a credential.
MAX_SIGN_IN = 1 << 20
# A page never retries a call, so a prompt from one is a new request whatever its text.
PAGE_DEFAULTS: dict[str, dict[str, object]] = {"prompt": {"again": True}}
PAGE_HEADERS = {
    "content-security-policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
        "frame-src http: https:; frame-ancestors 'none'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cache-control": "no-cache",
}


class PageFiles(StaticFiles):
    def file_response(
        self, full_path: str | os.PathLike[str], stat_result: os.stat_result, scope: Scope, status_code: int = 200
    ) -> Response:
        served = super().file_response(full_path, stat_result, scope, status_code)
        served.headers.update(PAGE_HEADERS)
        return served


async def _failure(request: Request, error: Exception) -> Response:
    """Starlette would run a plain function on a thread, which a host with no descriptors left may not get."""
    sentence = valid(str(error))
    return JSONResponse({"error": sentence}, 400 if isinstance(error, UsageError) else 409)


def build_app(
    dispatch: Dispatch,
    credentials: Credentials,
    devices: Devices,
    pages: Pages,
    uploads: Uploads,
    mcp: McpLoader,
    database: Database,
) -> Starlette:
    async def sign_in(request: Request) -> Response:
        redeem, command = (devices.redeem, "pair") if request.scope["public"] else (credentials.sign_in, "url")
        if token := redeem(str((await read_object(request, MAX_SIGN_IN)).get("code"))):
            await database.synced()
            return JSONResponse({"token": token})
        return JSONResponse({"error": f"That link has been used or has expired; `covey {command}` makes another."}, 401)

    async def call_tool(request: Request) -> Response:
        name = request.path_params["name"]
        arguments = PAGE_DEFAULTS.get(name, {}) | await read_object(request)
        work = dispatch.call(Call(request.scope["caller"]), name, arguments)
        return response(await unless_gone(work, request.receive))

    routes = [
        Route("/mcp", mcp),
        Route("/api/tools/{name}", call_tool, methods=["POST"]),
        Route("/api/upload", uploads.receive, methods=["POST"]),
        Route("/api/upload", uploads.send),
        *room_routes(dispatch),
        Route(SIGN_IN, sign_in, methods=["POST"]),
        WebSocketRoute("/api/ws", pages.serve),
        Mount("/", PageFiles(directory=STATIC, html=True, check_dir=False)),
    ]
    return Starlette(routes=routes, exception_handlers=dict.fromkeys((CoveyError, HungUp, ClientDisconnect), _failure))
