"""The HTTP app: the page's files, signing in, tool calls, and the routes that features declare."""

import os
from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Scope
from starlette.websockets import WebSocket

from covey.access.identity.devices import Devices
from covey.api.disconnects import HungUp, unless_gone
from covey.api.dispatch import Dispatch
from covey.api.feature import Features
from covey.api.http import HttpRoute, failure, read_object, response
from covey.api.services import Services
from covey.api.tool import Call
from covey.base.errors import CoveyError, NotSignedInError, UsageError
from covey.base.readers import Door
from covey.server.http.gate import SIGN_IN, Gate
from covey.server.mcp.loader import McpLoader
from covey.server.page.pages import Pages
from covey.store.credentials import Credentials
from covey.store.database import Database

STATIC = Path(__file__).parents[1] / "static"
# Whoever can reach the proxy can send this much without a credential.
MAX_SIGN_IN = 1 << 20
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
    """The page's own files, with the headers that confine it."""

    def file_response(
        self, full_path: str | os.PathLike[str], stat_result: os.stat_result, scope: Scope, status_code: int = 200
    ) -> Response:
        served = super().file_response(full_path, stat_result, scope, status_code)
        served.headers.update(PAGE_HEADERS)
        return served


async def _failure(request: Request, error: Exception) -> Response:
    """Answer a failure. It is async, since a host with no descriptors left may get no thread for a plain function."""
    if not isinstance(error, CoveyError):
        error = CoveyError("The caller has hung up.")
    return failure(error, 400 if isinstance(error, UsageError) else 409)


async def _sign_in(request: Request, credentials: Credentials, devices: Devices, database: Database) -> Response:
    code = str((await read_object(request, MAX_SIGN_IN)).get("code"))
    is_public = request.scope["public"]
    token = devices.redeem(code) if is_public else credentials.sign_in(code)
    if token:
        await database.synced()
        return JSONResponse({"token": token})
    command = "pair" if is_public else "url"
    return failure(NotSignedInError(f"That link has been used or has expired; `covey {command}` makes another."), 401)


async def _call_tool(request: Request, dispatch: Dispatch) -> Response:
    caller = request.scope["caller"]
    # A program with a pane's token gives arguments by their names, as over MCP.
    call = Call(caller, door=Door.PAGE if caller.acts_for_owner else Door.MCP)
    work = dispatch.call(call, request.path_params["name"], await read_object(request))
    return response(await unless_gone(work, request.receive))


async def _serve_page(socket: WebSocket, pages: Pages) -> None:
    await pages.serve(socket)


# A device's calls and messages are each checked in turn, so these two routes need no right.
_OWN_ROUTES = [
    HttpRoute("POST", "/api/tools/{name}", _call_tool, device=()),
    HttpRoute("WEBSOCKET", "/api/ws", _serve_page, device=()),
    HttpRoute("POST", SIGN_IN, _sign_in),
]


def build_app(services: Services, port: int) -> ASGIApp:
    """Return all that the port serves, behind its gate."""
    declared = [*_OWN_ROUTES, *services[Features].routes]
    routes: list[BaseRoute] = [Route("/mcp", services[McpLoader])]
    for route in declared:
        endpoint = services.bind(route.endpoint, given=1)
        if route.method == "WEBSOCKET":
            routes.append(WebSocketRoute(route.path, endpoint))
        else:
            routes.append(Route(route.path, endpoint, methods=[route.method]))
    routes.append(Mount("/", PageFiles(directory=STATIC, html=True, check_dir=False)))
    app = Starlette(routes=routes, exception_handlers=dict.fromkeys((CoveyError, HungUp, ClientDisconnect), _failure))
    return services.bind(Gate, given=3)(app, declared, port)
