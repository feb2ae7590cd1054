"""The services behind the host's socket, its HTTP port and its pages. None of them listens until the host says so."""

from covey.api.feature import Feature
from covey.features.machines.link_server import LinkServer
from covey.features.machines.machines import Machines
from covey.features.machines.page_proxy import RemotePageServer
from covey.home import Home
from covey.server.cli.completion_values import CompletionValues
from covey.server.http.uploads import Uploads
from covey.server.mcp.loader import McpLoader
from covey.server.page.overview import Overviews
from covey.server.page.pages import Pages
from covey.server.socket.attach import Attachments
from covey.server.socket.hooks import HookHandler
from covey.server.socket.server import SocketServer


def _uploads(home: Home, machines: Machines) -> Uploads:
    return Uploads(home.state, machines)


TRANSPORTS = Feature(
    services=[
        Overviews,
        Pages,
        Attachments,
        HookHandler,
        McpLoader,
        _uploads,
        RemotePageServer,
        LinkServer,
        CompletionValues,
        SocketServer,
    ],
)
