"""MCP sessions over HTTP that last as long as their client, because an agent may never open another.

The SDK's sessions end with the process, and an agent that dies leaves its own open. So a client is given a longer id,
which also says whose session it is. Only the latest idle sessions are kept, and none of a closed pane. When its holder
brings an id that is not among them, as after a restart, the handshake is made again on the client's behalf.
"""

import asyncio
import hashlib
import json
from dataclasses import dataclass

from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from covey.access.identity.callers import Caller

SESSION = "mcp-session-id"
REVISION = "mcp-protocol-version"
# The last revision whose clients did not name it in a header.
UNNAMED_REVISION = "2025-03-26"
# Each takes about 50 kB, and opening one again takes a millisecond or two.
IDLE_SESSIONS = 64
_NOT_FOUND = {"jsonrpc": "2.0", "id": None, "error": {"code": -32600, "message": "Session not found"}}


@dataclass
class _Session:
    """One client's session."""

    inner: str
    """The SDK's id for it."""
    caller: Caller
    requests: int = 0
    """How many of its requests are under way, a stream of notifications included."""

    @property
    def orphaned(self) -> bool:
        return bool(self.caller.pane and self.caller.pane.closed)


def _user(caller: Caller) -> AuthenticatedUser:
    """Return a caller as the SDK's user, who alone may go on with a session that it opened."""
    return AuthenticatedUser(AccessToken(token="", client_id=caller.key, scopes=[]))


class LastingSessions:
    """The middleware that gives each client a lasting id for the SDK's session."""

    def __init__(self, sessions: ASGIApp) -> None:
        self._sessions = sessions
        # By the client's id. The one used last comes last.
        self._open: dict[str, _Session] = {}
        # An agent's first requests to a new host come at once, and must all join one session.
        self._reopening = asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        caller = scope["caller"]
        scope["user"] = _user(caller)
        holder = hashlib.sha256(caller.key.encode()).hexdigest()[:16]
        given = Headers(scope=scope).get(SESSION)

        async def send_renamed(message: Message) -> None:
            inner = Headers(scope=message).get(SESSION) if message["type"] == "http.response.start" else None
            if inner:
                name = given or f"{holder}-{inner}"
                MutableHeaders(scope=message)[SESSION] = name
                self._open.setdefault(name, _Session(inner, caller))
            await send(message)

        session = await self._find(scope, given) if given and given.startswith(f"{holder}-") else None
        if not given:
            await self._sessions(scope, receive, send_renamed)
        elif session:
            MutableHeaders(scope=scope)[SESSION] = session.inner
            session.requests += 1
            try:
                await self._sessions(scope, receive, send_renamed)
            finally:
                session.requests -= 1
        else:
            await JSONResponse(_NOT_FOUND, 404)(scope, receive, send)
        await self._end_idle(scope)

    async def _find(self, scope: Scope, given: str) -> _Session | None:
        if given not in self._open:
            async with self._reopening:
                inner = None if given in self._open else await self._shake_hands(scope)
                if inner:
                    self._open[given] = _Session(inner, scope["caller"])
        if session := self._open.pop(given, None):
            self._open[given] = session
        return session

    async def _end_idle(self, scope: Scope) -> None:
        idle = [name for name, session in self._open.items() if not session.requests]
        unwanted = {*idle[:-IDLE_SESSIONS], *(name for name in idle if self._open[name].orphaned)}
        for session in [self._open.pop(name) for name in unwanted]:
            await self._ask({**scope, "user": _user(session.caller)}, "DELETE", session.inner)

    async def _shake_hands(self, scope: Scope) -> str | None:
        revision = Headers(scope=scope).get(REVISION, UNNAMED_REVISION)
        params = {"protocolVersion": revision, "capabilities": {}, "clientInfo": {"name": "resumed", "version": ""}}
        if inner := await self._ask(scope, "POST", None, id=0, method="initialize", params=params):
            await self._ask(scope, "POST", inner, method="notifications/initialized")
        return inner

    async def _ask(self, scope: Scope, verb: str, inner: str | None, **message: object) -> str | None:
        """Make a request as the user of `scope`, and return the session that the answer names."""
        headers = MutableHeaders({"content-type": "application/json", "accept": "application/json, text/event-stream"})
        if inner:
            headers[SESSION] = inner
        body: asyncio.Queue[Message] = asyncio.Queue()
        body.put_nowait({"type": "http.request", "body": json.dumps({"jsonrpc": "2.0"} | message).encode()})
        answer: list[Message] = []

        async def keep(part: Message) -> None:
            answer.append(part)

        await self._sessions({**scope, "method": verb, "headers": headers.raw}, body.get, keep)
        return Headers(scope=answer[0]).get(SESSION) if answer[0]["status"] < 400 else None
