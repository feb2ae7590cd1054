"""The rooms' HTTP API, for scripts and CI. What is posted here always bears a label."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from covey.api.dispatch import Dispatch
from covey.api.tool import Call
from covey.base.errors import UsageError
from covey.server.http.bodies import read_object, response
from covey.server.http.gate import ROOMS

_READ, _POST = {"after", "before", "limit", "search"}, {"text", "from", "key"}


def room_routes(dispatch: Dispatch) -> list[Route]:
    async def call(request: Request, action: str, given: dict[str, object], known: set[str]) -> Response:
        if unknown := given.keys() - known:
            raise UsageError(f"There is no field {min(unknown)[:40]!r} here; use {', '.join(sorted(known)) or 'none'}.")
        if action == "post":
            given = {"words": given.pop("text", []), **given, "from": given.get("from") or "script"}
        arguments = {**given, **request.path_params, "action": action}
        return response(await dispatch.call(Call(request.scope["caller"]), "room", arguments))

    async def rooms(request: Request) -> Response:
        return await call(request, "list", dict(request.query_params), set())

    async def room(request: Request) -> Response:
        if request.method == "POST":
            return await call(request, "post", await read_object(request), _POST)
        return await call(request, "read", dict(request.query_params), _READ)

    return [Route(ROOMS, rooms), Route(f"{ROOMS}/{{name}}", room, methods=["GET", "POST"])]
