"""Open the host's doors, serve, and shut down."""

import asyncio
import logging
import os
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

import uvicorn

from covey import __version__, wire
from covey.access.activity import Activity
from covey.access.approvals.notices import Notices
from covey.access.approvals.queue import Approvals
from covey.access.identity.devices import Devices
from covey.access.identity.identifier import Identifier
from covey.access.policy.policy import Policy
from covey.access.policy.rules import GROUPS
from covey.agents.catalog import Catalog
from covey.agents.delivery.queue import TypingQueue
from covey.agents.detect.watchers import Watchers
from covey.api.dispatch import Dispatch
from covey.api.scope import WorkspaceResolver
from covey.base import processes
from covey.base.errors import CoveyError
from covey.base.file_watching import path_watch
from covey.base.signals import background
from covey.features import registry
from covey.features.devices.middleware import DeviceMiddleware
from covey.features.machines.machines import Machines
from covey.features.machines.remote_state import RemoteState
from covey.features.machines.routing import Router
from covey.features.panes.starter import PaneStarter
from covey.home import DATABASE, Home
from covey.home_files import SocketAddress
from covey.keeper.link import KeeperLink, out_of_reach_message
from covey.server.cli.completion_values import CompletionValues
from covey.server.http import port
from covey.server.http.app import build_app
from covey.server.http.gate import Gate
from covey.server.http.uploads import Uploads
from covey.server.mcp.loader import McpLoader
from covey.server.page.pages import Pages
from covey.server.socket.attach import Attachments
from covey.server.socket.hooks import HookHandler
from covey.server.socket.server import SocketServer
from covey.server.state_folder_watch import StateFolderWatch
from covey.server.wiring.agents import assemble_agents
from covey.server.wiring.core import assemble
from covey.server.wiring.damage import assemble_damage, link_to_keeper, recover_database
from covey.server.wiring.remote import open_links
from covey.store.checkpoints import Checkpoints
from covey.store.credentials import Credentials
from covey.store.database import Database, migrations
from covey.store.settings_file import SettingsFile
from covey.workspace import keeper_copy, stray_processes
from covey.workspace.closing import Closer
from covey.workspace.panes import Panes

# The answer to `stop` or `restart` takes several passes of the loop to be written. A busy machine can use up any one
# pause between two passes, so the host takes many short ones before it ends.
FAREWELL_PAUSES = 20
FAREWELL_PAUSE_SECONDS = 0.001
log = logging.getLogger(__name__)


class HostLifecycle:
    """The ways in which a host ends."""

    def __init__(self, home: Home, url: str, keeper: KeeperLink, panes: Panes, closer: Closer) -> None:
        self.url = url
        self.over = asyncio.Event()
        self._home, self._keeper, self._panes, self._closer = home, keeper, panes, closer
        keeper.revive_with(home.host_command(sys.executable))
        keeper.lost.connect(self._end_soon)

    async def stop(self) -> None:
        self._keeper.revive_with(None)
        await asyncio.shield(self._stop())

    async def _stop(self) -> None:
        await asyncio.gather(self._panes.shut_down(), self._closer.finish())
        await processes.end_all(partial(stray_processes.find, self._home.state))
        await self._keeper.quit()

    def restart(self, python: str | None) -> None:
        if self._keeper.is_out_of_reach:
            raise CoveyError(out_of_reach_message(self._keeper.pid))
        self._keeper.revive_with(self._home.host_command(python or sys.executable))
        self._end_soon()

    def leave(self) -> None:
        """Exit, and leave the panes running for whichever command comes next."""
        self._keeper.revive_with(None)
        self.over.set()

    def _end_soon(self) -> None:
        background(self._end_after_answering())

    async def _end_after_answering(self) -> None:
        for _ in range(FAREWELL_PAUSES):
            await asyncio.sleep(FAREWELL_PAUSE_SECONDS)
        self.over.set()


class CommandSocket:
    """The socket at which commands arrive, which is another one after `host.sock` has been deleted."""

    def __init__(self, door: SocketServer) -> None:
        self._door = door
        self._server: asyncio.Server | None = None

    async def listen(self, listener: int) -> None:
        """Take commands from this descriptor from now on. Those that are connected already carry on."""
        self.close()
        sock = socket.socket(fileno=listener)
        # A socket file that stays behind shows that its host has ended, and that it has not been deleted.
        self._server = await asyncio.start_unix_server(
            self._door.serve, sock=sock, limit=wire.MAX_PAYLOAD, backlog=512, cleanup_socket=False
        )

    def close(self) -> None:
        if self._server:
            self._server.close()


class WebServer(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield

    async def main_loop(self) -> None:
        """The stock loop wakes ten times a second to update a header."""
        await asyncio.Event().wait()


async def run(
    home: Home, address: SocketAddress, listener: int, starter: int | None, ready: Callable[[], None]
) -> None:
    settings = SettingsFile(home.settings, registry.GOVERNED, GROUPS)
    database = Database(DATABASE, migrations())
    keeper = link_to_keeper(home)
    adopted = recover_database(home, database, keeper)
    web_socket = keeper.listener(settings.current.port, lambda: port.listen(database, settings.current.port))
    number = web_socket.getsockname()[1]
    keeper.remember(keeper_copy.PORT, number)
    url = f"http://127.0.0.1:{number}"

    parts = assemble(home, url, settings, database, keeper)
    life = parts.provide("lifecycle", HostLifecycle(home, url, keeper, parts.get(Panes), parts.get(Closer)))
    assemble_agents(parts, home)
    assemble_damage(parts, home, keeper, address, adopted)
    upkeep, state_watch = parts.get(Checkpoints), parts.get(StateFolderWatch)
    # The keeper then starts the next host, as after a crash.
    upkeep.lost.connect(life.over.set)
    state_watch.displaced.connect(life.leave)
    identifier, pages = parts.get(Identifier), parts.get(Pages)
    if keeper.fresh:
        identifier.record_starter(starter)
    else:
        background(parts.get(Closer).wake_dormant(parts.get(PaneStarter).relaunch))

    tools, activity = registry.build(parts.named), parts.get(Activity)
    dispatch = Dispatch(
        tools,
        parts.get(Policy),
        parts.get(Approvals),
        activity,
        parts.get(WorkspaceResolver),
        parts.get(Watchers),
        parts.get(Router),
    )
    mcp, uploads = McpLoader(dispatch, parts.get(Catalog)), Uploads(home.state, parts.get(Machines))
    links = open_links(parts, dispatch, uploads)
    app = build_app(dispatch, parts.get(Credentials), parts.get(Devices), pages, uploads, mcp)
    config = uvicorn.Config(
        Gate(app, identifier, parts.get(DeviceMiddleware), number),
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        ws="websockets-sansio",
        ws_per_message_deflate=False,
        timeout_keep_alive=3600,
    )
    for stop_signal in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(stop_signal, life.leave)

    naming = CompletionValues(
        parts.get(WorkspaceResolver), parts.get(Catalog), parts.get(Policy), parts.get(RemoteState)
    )
    door = SocketServer(
        dispatch, identifier, parts.get(HookHandler), mcp, parts.get(Attachments), naming, links, parts.get(Notices)
    )
    commands = CommandSocket(door)
    await commands.listen(listener)
    state_watch.listening.connect(lambda listener: background(commands.listen(listener)))
    background(state_watch.follow())
    web = WebServer(config)
    background(web.serve([web_socket]))
    log.info("Covey %s serves %s", __version__, url)
    ready()
    with suppress(OSError):
        settings.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # The database can share the folder, and its every write need not be heard of.
    background(path_watch.follow([settings.path.absolute()], settings.reload, "saves"))
    await life.over.wait()
    await parts.get(TypingQueue).finish_typing(parts.get(Panes))
    commands.close()
    activity.flush()
    upkeep.checkpoint(last=True)
    # The kernel is slow to drop the watch on the settings, and the port would stay taken after `stop` has returned.
    for server in web.servers if web.started else []:
        server.close()
    log.info("The host ends")
    # Everything that was acknowledged is already on disk or with the keeper, so this is no different from a
    # crash, and there is only that one way to recover. Unwinding would end turns that are still running.
    os._exit(0)
