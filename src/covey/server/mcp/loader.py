"""Open the MCP door when the first client comes. Loading the SDK would be half of the host's start-up."""

import asyncio
import importlib
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

from starlette.types import Receive, Scope, Send

from covey.agents.catalog import Catalog
from covey.api.dispatch import Dispatch
from covey.base.retry import patiently
from covey.base.signals import background

if TYPE_CHECKING:
    from covey.server.mcp.server import McpDoor


class McpLoader:
    def __init__(self, dispatch: Dispatch, catalog: Catalog) -> None:
        self._dispatch = dispatch
        self._catalog = catalog
        self._loading: asyncio.Future[McpDoor] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (await self.door())(scope, receive, send)

    async def door(self) -> "McpDoor":
        if self._loading is None:
            self._loading = asyncio.get_running_loop().create_future()
            background(self._keep_open(self._loading))
        return await asyncio.shield(self._loading)

    async def _keep_open(self, loading: "asyncio.Future[McpDoor]") -> None:
        async with AsyncExitStack() as running:
            try:
                loading.set_result(await patiently(lambda: self._open(running)))
            except Exception as error:
                self._loading = None
                loading.set_exception(error)
                raise
            await asyncio.Event().wait()

    async def _open(self, running: AsyncExitStack) -> "McpDoor":
        """Each step imports something, and so needs a descriptor."""
        module = await asyncio.to_thread(importlib.import_module, "covey.server.mcp.server")
        door: McpDoor = module.McpDoor(self._dispatch, self._catalog)
        await running.enter_async_context(door.sessions.run())
        return door
