"""Clients that call a tool and time the call: MCP through the official SDK, and the browser's API."""

import json
import os
import select
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractAsyncContextManager, AbstractContextManager, asynccontextmanager, closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from typing import Any, Protocol
from urllib.parse import urlsplit

import httpx2
from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from benchmarks import peers
from benchmarks.hosts import PATIENCE, CoveyHost, TmuxHost
from benchmarks.sampling import expect
from covey.server.http.gate import SIGN_IN


@dataclass(frozen=True)
class Answer:
    text: str
    milliseconds: float


class Door(Protocol):
    def call(self, tool: str, **arguments: object) -> Answer: ...


@dataclass
class McpDoor:
    portal: BlockingPortal
    session: ClientSession

    def call(self, tool: str, **arguments: object) -> Answer:
        return self.portal.call(self._call, tool, arguments)

    async def _call(self, tool: str, arguments: dict[str, object]) -> Answer:
        # Timed on the session's own thread, so that getting there is not counted.
        start = time.perf_counter()
        result = await self.session.call_tool(tool, arguments)
        elapsed = time.perf_counter() - start
        text = "".join(block.text for block in result.content)
        expect(not result.is_error, f"`{tool}` failed: {text}")
        return Answer(text, elapsed * 1000)


@contextmanager
def _mcp(transport: AbstractAsyncContextManager[Any]) -> Iterator[Door]:
    @asynccontextmanager
    async def connect() -> AsyncIterator[ClientSession]:
        async with transport as streams, ClientSession(*streams) as session:
            await session.initialize()
            await session.list_tools()
            yield session

    with start_blocking_portal() as portal, portal.wrap_async_context_manager(connect()) as session:
        yield McpDoor(portal, session)


def covey_stdio(covey: CoveyHost, **env: str) -> AbstractContextManager[Door]:
    server = StdioServerParameters(command=str(covey.exe), args=["mcp"], env=covey.env | env, cwd=covey.folder)
    return _mcp(stdio_client(server))


def covey_http(covey: CoveyHost, pane: str) -> AbstractContextManager[Door]:
    """Streamable HTTP, with the credentials that this pane's program was given."""
    env = covey.environment(pane)

    @asynccontextmanager
    async def transport() -> AsyncIterator[Any]:
        headers = {"Authorization": f"Bearer {env['COVEY_TOKEN']}"}
        async with (
            httpx2.AsyncClient(headers=headers, timeout=PATIENCE, trust_env=False) as client,
            streamable_http_client(env["COVEY_MCP_URL"], http_client=client) as streams,
        ):
            yield streams

    return _mcp(transport())


@contextmanager
def mcp_tmux(tmux: TmuxHost) -> Iterator[Door]:
    settings = tmux.root / "mcp-tmux.toml"
    settings.write_text(f'[defaults]\nsocket_path = "{tmux.socket}"\n')
    env = tmux.env | {"MCP_TMUX_CONFIG": str(settings)}
    server = StdioServerParameters(command=str(peers.mcp_tmux()), env=env, cwd=tmux.root)
    # It logs a line for every request.
    with open(os.devnull, "w") as log, _mcp(stdio_client(server, errlog=log)) as door:
        yield door


class BrowserDoor:
    """What the page does, on one kept connection. The answer's text is JSON."""

    def __init__(self, link: str, address: str | None = None) -> None:
        """`link` signs it in. One that pairs a device names the proxy, so `address` says where the host is."""
        url = urlsplit(link)
        self.address, self.origin = address or url.netloc, f"{url.scheme}://{url.netloc}"
        self._connection = HTTPConnection(self.address, timeout=PATIENCE)
        self._headers = {"Origin": self.origin, "Content-Type": "application/json"}
        self.token = json.loads(self._post(SIGN_IN, {"code": url.fragment.rpartition("=")[2]}).text)["token"]
        self._headers["Authorization"] = f"Bearer {self.token}"

    def call(self, tool: str, **arguments: object) -> Answer:
        return self._post(f"/api/tools/{tool}", arguments)

    def _post(self, path: str, body: dict[str, object]) -> Answer:
        # The host drops a connection that has been idle, which makes it readable. Closing it opens another.
        if (sock := self._connection.sock) and select.select([sock], [], [], 0)[0]:
            self._connection.close()
        start = time.perf_counter()
        self._connection.request("POST", path, json.dumps(body).encode(), self._headers)
        response = self._connection.getresponse()
        text = response.read().decode()
        elapsed = time.perf_counter() - start
        expect(response.status == 200, f"{path} answered {response.status}: {text}")
        return Answer(text, elapsed * 1000)

    def close(self) -> None:
        self._connection.close()


def browser(covey: CoveyHost) -> AbstractContextManager[BrowserDoor]:
    return closing(BrowserDoor(covey.json("url")["url"]))
