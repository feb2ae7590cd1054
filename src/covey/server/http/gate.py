"""What every HTTP and WebSocket request must show before it reaches anything."""

from starlette.datastructures import Headers
from starlette.routing import compile_path
from starlette.types import ASGIApp, Receive, Scope, Send

from covey.access.identity.callers import SCRIPT, on_device
from covey.access.identity.device_rights import Needs
from covey.access.identity.devices import Devices
from covey.access.identity.identifier import Identifier
from covey.api.device_guard import DeviceGuard
from covey.api.http import HttpRoute, refuse
from covey.base.errors import CoveyError, NotAllowedError, NotSignedInError

SIGN_IN = "/api/sign-in"


class Gate:
    """The middleware that checks a request's host and origin, and identifies its caller."""

    def __init__(
        self,
        app: ASGIApp,
        routes: list[HttpRoute],
        port: int,
        identifier: Identifier,
        devices: Devices,
        guard: DeviceGuard,
    ) -> None:
        self._app = app
        self._identifier = identifier
        self._devices = devices
        self._guard = guard
        self._routes = [(compile_path(route.path)[0], route) for route in routes]
        paths = {route.path for route in routes if route.scripts}
        self._script_paths = sorted(path for path in paths if not any(path.startswith(f"{top}/") for top in paths))
        # A fixed list: after DNS rebinding, a foreign page's Origin and Host would agree with each other.
        self._hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if refusal := self._admit(scope):
            await refuse(refusal, 401 if isinstance(refusal, NotSignedInError) else 403, scope, receive, send)
        elif "caller" in scope and scope["caller"].device:
            device = scope["caller"].device
            await self._guard.serve(self._app, device, self._device_needs(scope), scope, receive, send)
        else:
            await self._app(scope, receive, send)

    def _device_needs(self, scope: Scope) -> Needs | None:
        method = scope.get("method", "WEBSOCKET")
        found = (route for path, route in self._routes if route.method == method and path.fullmatch(scope["path"]))
        return next((route.device for route in found), None)

    def _is_for_scripts(self, path: str) -> bool:
        return any(path == top or path.startswith(f"{top}/") for top in self._script_paths)

    def _admit(self, scope: Scope) -> CoveyError | None:
        """Put the caller in the scope, or return the failure that refuses the request."""
        headers = Headers(scope=scope)
        path = scope["path"]
        socket = scope["type"] == "websocket"
        host = headers.get("host")
        origin = headers.get("origin")
        url = self._devices.url
        if host not in self._hosts and not (url and url in (f"https://{host}", f"https://{host}".removesuffix(":443"))):
            return NotAllowedError("Covey answers only as 127.0.0.1, localhost, or the public_url in its settings.")
        # Some proxies put Covey's own address in Host.
        public = scope["public"] = host not in self._hosts or (url is not None and origin == url)
        if origin != (url if public else f"http://{host}") and (origin is not None or socket):
            return NotAllowedError("Only Covey's own page may call it from a browser.")
        # The page's own files hold no data, and a browser must load them before it can sign in with its code.
        if not socket and (path == SIGN_IN or (scope["method"] in ("GET", "HEAD") and _is_page_file(path))):
            return None
        if socket:
            token = scope["subprotocols"][-1] if scope["subprotocols"] else ""
        else:
            scheme, _, token = headers.get("authorization", "").partition(" ")
            token = token if scheme.lower() == "bearer" else ""
        if device := self._devices.by_token(token):
            scope["caller"] = on_device(device)
            return None
        if public:
            return NotSignedInError("This address takes only a paired device's token; `covey pair` pairs one.")
        if (caller := self._identifier.by_token(token)) is None:
            return NotSignedInError("The request has no valid token; `covey url` signs a browser in.")
        if caller is SCRIPT and (socket or not self._is_for_scripts(path)):
            return NotAllowedError(f"That token is for {' and '.join(self._script_paths)} alone.")
        if socket and not caller.acts_for_owner:
            return NotAllowedError("Only the owner's browser may watch the panes.")
        if path == "/mcp" and caller.acts_for_owner:
            return NotAllowedError("MCP takes a pane's token; other clients run `covey mcp`.")
        scope["caller"] = caller
        return None


def _is_page_file(path: str) -> bool:
    return path in ("/", "/index.html", "/favicon.svg") or path.startswith("/assets/")
