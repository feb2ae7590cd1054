"""Load the MCP server when the first client comes. Loading the SDK would be half of the host's start-up."""

import asyncio
import importlib
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

from starlette.types import Receive, Scope, Send

from covey import wire
from covey.agents.catalog import Catalog
from covey.api.dispatch import Dispatch
from covey.api.socket_commands import CommandRun, SocketCommand
from covey.base.retry import retry_on_fd_limit
from covey.base.signals import background

if TYPE_CHECKING:
    from covey.server.mcp.server import McpServer


class McpLoader(SocketCommand):
    """Passes each MCP client to the server, over HTTP or from `covey mcp`, and loads that server for the first."""

    name = "mcp"

    def __init__(self, dispatch: Dispatch, catalog: Catalog) -> None:
        self._dispatch = dispatch
        self._catalog = catalog
        self._loading: asyncio.Future[McpServer] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        server = await self.server()
        await server(scope, receive, send)

    async def serve(self, run: CommandRun) -> None:
        connection = run.connection
        connection.send(wire.RELAY)
        server = await self.server()
        await server.serve_stream(connection.reader, connection.writer, run.call, connection.peer)

    async def server(self) -> "McpServer":
        if self._loading is None:
            self._loading = asyncio.get_running_loop().create_future()
            background(self._keep_open(self._loading))
        return await asyncio.shield(self._loading)

    async def _keep_open(self, loading: "asyncio.Future[McpServer]") -> None:
        async with AsyncExitStack() as running:
            try:
                loading.set_result(await retry_on_fd_limit(lambda: self._open(running)))
            except Exception as error:
                self._loading = None
                loading.set_exception(error)
                raise
            await asyncio.Event().wait()

    async def _open(self, running: AsyncExitStack) -> "McpServer":
        """Load and start the server. Each step imports something, and so needs a descriptor."""
        module = await asyncio.to_thread(importlib.import_module, "covey.server.mcp.server")
        server: McpServer = module.McpServer(self._dispatch, self._catalog)
        await running.enter_async_context(server.sessions.run())
        return server
