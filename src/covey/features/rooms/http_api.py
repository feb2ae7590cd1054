"""The rooms' HTTP API, for scripts and CI. What is posted here always bears a label."""

from collections.abc import Mapping

from starlette.requests import Request
from starlette.responses import Response

from covey.api.dispatch import Dispatch
from covey.api.http import HttpRoute, read_object, response
from covey.api.tool import Call
from covey.base.errors import UsageError

_READ_FIELDS = {"after", "before", "limit", "search"}
_POST_FIELDS = {"text", "from", "key"}


def _checked(given: Mapping[str, object], known: set[str]) -> dict[str, object]:
    if unknown := given.keys() - known:
        raise UsageError(f"There is no field {min(unknown)[:40]!r} here; use {', '.join(sorted(known)) or 'none'}.")
    return dict(given)


async def _call(request: Request, dispatch: Dispatch, action: str, given: dict[str, object]) -> Response:
    arguments = {**given, **request.path_params, "action": action}
    return response(await dispatch.call(Call(request.scope["caller"]), "room", arguments))


async def _list(request: Request, dispatch: Dispatch) -> Response:
    return await _call(request, dispatch, "list", _checked(request.query_params, set()))


async def _read(request: Request, dispatch: Dispatch) -> Response:
    return await _call(request, dispatch, "read", _checked(request.query_params, _READ_FIELDS))


async def _post(request: Request, dispatch: Dispatch) -> Response:
    given = _checked(await read_object(request), _POST_FIELDS)
    given["words"] = given.pop("text", [])
    given["from"] = given.get("from") or "script"
    return await _call(request, dispatch, "post", given)


ROUTES = [
    HttpRoute("GET", "/api/rooms", _list, scripts=True),
    HttpRoute("GET", "/api/rooms/{name}", _read, scripts=True),
    HttpRoute("POST", "/api/rooms/{name}", _post, scripts=True),
]
