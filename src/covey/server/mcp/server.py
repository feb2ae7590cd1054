"""The MCP server, over Streamable HTTP and over the socket that `covey mcp` relays."""

import asyncio
from collections.abc import AsyncIterator, Callable
from dataclasses import replace
from typing import Any, cast

import anyio
import mcp_types as types
import psutil
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.models import InitializationOptions
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from covey import __version__
from covey.access.identity.callers import Caller, Guest, guest
from covey.agents.catalog import Catalog
from covey.api.command import Command
from covey.api.disconnects import HungUp, unless_gone
from covey.api.dispatch import Dispatch
from covey.api.schema import Schema
from covey.api.tool import Call
from covey.api.validation_errors import unknown_tool
from covey.base import processes
from covey.base.errors import CoveyError
from covey.base.readers import Door
from covey.base.signals import background
from covey.server.mcp.listing import INSTRUCTIONS, listed
from covey.server.mcp.sessions import LastingSessions
from covey.workspace.pane import running_agent

Context = ServerRequestContext[Any, Any]


class SocketLines:
    """A socket as the pair of text files that the SDK's stdio transport expects."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer

    async def __aiter__(self) -> AsyncIterator[str]:
        while line := await self._reader.readline():
            yield line.decode(errors="replace")

    async def write(self, text: str) -> None:
        self._writer.write(text.encode())

    async def flush(self) -> None:
        await self._writer.drain()


def _tool_result(text: str, failed: bool) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)


def _process_key(pid: int) -> str:
    """Return a key for a relay's process, which is the same for every host that the relay outlives."""
    try:
        return processes.identity(psutil.Process(pid))
    except psutil.Error:
        raise HungUp from None


class AnnouncingServer(Server[Any]):
    """A server that says it tells of changes to its tools. Over HTTP the SDK has no other place to put that."""

    def create_initialization_options(self, *_: Any, **__: Any) -> InitializationOptions:
        return super().create_initialization_options(NotificationOptions(tools_changed=True))


class McpServer:
    """Lists the tools to MCP clients, and passes their calls to the dispatch."""

    def __init__(self, dispatch: Dispatch, catalog: Catalog) -> None:
        self._dispatch = dispatch
        self._catalog = catalog
        self._bus = InMemorySubscriptionBus()
        dispatch.offer_changed.connect(lambda: background(self._bus.publish(ToolsListChanged())))
        self.sessions = StreamableHTTPSessionManager(
            self._server(lambda context: Call(cast(Request, context.request).scope["caller"], door=Door.MCP)),
            json_response=True,
            session_idle_timeout=None,
        )
        self._lasting = LastingSessions(self.sessions.handle_request)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._lasting(scope, receive, send)

    async def serve_stream(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, call: Call, pid: int
    ) -> None:
        def call_for(context: Context) -> Call:
            client = context.session.client_params
            caller = call.caller
            if client and isinstance(caller, Guest):
                caller = caller.named(client.client_info.name)
            return Call(caller, call.cwd, door=Door.MCP)

        # Whoever is at the keyboard, an MCP client is a program acting by itself.
        if call.caller.is_owner:
            call = replace(call, caller=guest(_process_key(pid), None, "it is an MCP client"))
        server = self._server(call_for)
        lines = cast(anyio.AsyncFile[str], SocketLines(reader, writer))
        try:
            async with stdio_server(lines, lines) as (incoming, outgoing):
                await server.run(incoming, outgoing, server.create_initialization_options())
        except* (OSError, ValueError, anyio.BrokenResourceError):
            pass  # The client has gone, or sent a line past the limit.
        raise HungUp

    def _server(self, call_for: Callable[[Context], Call]) -> Server[Any]:
        async def list_tools(context: Context, params: object) -> types.ListToolsResult:
            return types.ListToolsResult(tools=list(map(listed, self._shown_to(call_for(context).caller))))

        async def call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
            try:
                # As in the SDKs' own servers, this is the tool's error and not the protocol's: a model sees it.
                if self._schema(params.name) is None:
                    raise unknown_tool(params.name, (tool.name for tool in self._dispatch.offered()))
                work = self._dispatch.call(call_for(context), params.name, params.arguments or {})
                # The SDK does not cancel a call whose HTTP client has gone.
                answer = await (unless_gone(work, context.request.receive) if context.request else work)
                return _tool_result(answer.plain(), failed=False)
            except CoveyError as error:
                return _tool_result(str(error), failed=True)
            except HungUp:
                return _tool_result("The caller has gone.", failed=True)

        server = AnnouncingServer(
            "covey",
            version=__version__,
            instructions=INSTRUCTIONS,
            get_tool_input_schema=self._schema,
            on_list_tools=list_tools,
            on_call_tool=call_tool,
            on_subscriptions_listen=ListenHandler(self._bus),
        )
        server.add_notification_handler("notifications/initialized", types.NotificationParams, self._announce_changes)
        # The default makes a tracing span for every message.
        server.middleware.clear()
        return server

    def _shown_to(self, caller: Caller) -> list[Command]:
        """Return the tools to list for a caller. The policy is applied to each call, whatever was listed.

        An agent that keeps the first list it gets would otherwise never learn of a tool that is turned on later.
        """
        name = caller.agent if isinstance(caller, Guest) else None
        if caller.pane and not name:
            name = running_agent(caller.pane.record)
        agent = self._catalog.get(name)
        if agent is None or agent.follows_tool_list:
            return self._dispatch.offered()
        return [tool for tool in self._dispatch.commands.values() if tool.over_mcp]

    async def _announce_changes(self, context: Context, params: object) -> None:
        """Tell a client that shook hands of each change to the tools. Newer clients subscribe instead."""
        changed = asyncio.Event()
        with self._dispatch.offer_changed.listening(changed.set):
            while await changed.wait():
                changed.clear()
                await context.session.send_tool_list_changed()

    def _schema(self, name: str) -> Schema | None:
        tool = self._dispatch.commands.get(name)
        return tool.schema(for_mcp=True) if tool and tool.over_mcp else None
