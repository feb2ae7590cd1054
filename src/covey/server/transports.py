"""The services behind the host's socket, its HTTP port and its pages. None of them listens until the host says so."""

from covey.api.feature import Feature
from covey.api.topic_values import TopicValues
from covey.server.cli.completion_values import CompletionValues
from covey.server.mcp.loader import McpLoader
from covey.server.page.pages import Pages
from covey.server.page.state import StateSender
from covey.server.socket.hooks import HookHandler
from covey.server.socket.server import SocketServer

TRANSPORTS = Feature(
    services=[
        TopicValues,
        StateSender,
        Pages,
        HookHandler,
        McpLoader,
        CompletionValues,
        SocketServer,
    ],
)
