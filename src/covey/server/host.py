"""The host's process: build its services, listen on its socket and its port, and shut down."""

import asyncio
import logging
import os
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import uvicorn
from starlette.types import ASGIApp

from covey import __version__, wire
from covey.access.activity import Activity
from covey.access.identity.identifier import Identifier
from covey.agents.delivery.queue import TypingQueue
from covey.api.lifecycle import HostLifecycle
from covey.base.file_watching import path_watch
from covey.base.signals import background
from covey.base.thread_pool import ThreadPool
from covey.home import DATABASE, Home
from covey.home_files import SocketAddress
from covey.server.build import build_host, read_settings
from covey.server.damage import link_to_keeper, recover_database, tell_of_damage
from covey.server.http import port
from covey.server.http.app import build_app
from covey.server.socket.server import SocketServer
from covey.server.state_folder_watch import StateFolderWatch
from covey.store.checkpoints import Checkpoints
from covey.store.database import Database, migrations
from covey.workspace import keeper_copy
from covey.workspace.panes import Panes

log = logging.getLogger(__name__)


class CommandSocket:
    """The socket at which commands arrive, which is another one after `host.sock` has been deleted."""

    def __init__(self, commands: SocketServer) -> None:
        self._commands = commands
        self._server: asyncio.Server | None = None

    async def listen(self, listener: int) -> None:
        """Take commands from this descriptor from now on. Those that are connected already carry on."""
        self.close()
        sock = socket.socket(fileno=listener)
        # A socket file that stays behind shows that its host has ended, and that it has not been deleted.
        self._server = await asyncio.start_unix_server(
            self._commands.serve, sock=sock, limit=wire.MAX_PAYLOAD, backlog=512, cleanup_socket=False
        )

    def close(self) -> None:
        if self._server:
            self._server.close()


class WebServer(uvicorn.Server):
    """The HTTP server, which leaves signals to the host and never wakes while it is idle."""

    def __init__(self, app: ASGIApp) -> None:
        config = uvicorn.Config(
            app,
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            ws="websockets-sansio",
            ws_per_message_deflate=False,
            timeout_keep_alive=3600,
        )
        super().__init__(config)

    def close(self) -> None:
        if self.started:
            for server in self.servers:
                server.close()

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield

    async def main_loop(self) -> None:
        """Wait for ever. The stock loop wakes ten times a second to update a header."""
        await asyncio.Event().wait()


async def run(
    home: Home, address: SocketAddress, listener: int, starter: int | None, ready: Callable[[], None]
) -> None:
    """Serve until the host ends, and then exit the process. `starter` is the pid of the command that asked for it."""
    asyncio.get_running_loop().set_default_executor(ThreadPool("work"))
    settings = read_settings(home)
    database = Database(DATABASE, migrations())
    keeper = link_to_keeper(home)
    adopted = recover_database(home, database, keeper)
    web_socket = keeper.listener(settings.current.port, lambda: port.listen(database, settings.current.port))
    number = web_socket.getsockname()[1]
    keeper.remember(keeper_copy.PORT, number)
    url = f"http://127.0.0.1:{number}"

    services = build_host(home, url, settings, database, keeper)
    keeper.revive_with(home.host_command(sys.executable))
    lifecycle = services[HostLifecycle]
    checkpoints = services[Checkpoints]
    state_watch = StateFolderWatch(home, address, keeper, checkpoints)
    tell_of_damage(services, state_watch, adopted)
    # The keeper then starts the next host, as after a crash.
    checkpoints.lost.connect(lifecycle.over.set)
    state_watch.displaced.connect(lifecycle.leave)
    if keeper.fresh:
        services[Identifier].record_starter(starter)

    for stop_signal in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(stop_signal, lifecycle.leave)

    commands = CommandSocket(services[SocketServer])
    await commands.listen(listener)
    state_watch.listening.connect(lambda listener: background(commands.listen(listener)))
    background(state_watch.follow())
    web = WebServer(build_app(services, number))
    background(web.serve([web_socket]))
    log.info("Covey %s serves %s", __version__, url)
    ready()
    with suppress(OSError):
        settings.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # The database can share the folder, and its every write need not be heard of.
    background(path_watch.follow([settings.path.absolute()], settings.reload, "saves"))
    await lifecycle.over.wait()
    await services[TypingQueue].finish_typing(services[Panes])
    commands.close()
    services[Activity].flush()
    checkpoints.checkpoint_last()
    # The kernel is slow to drop the watch on the settings, and the port would stay taken after `stop` has returned.
    web.close()
    log.info("The host ends")
    # Everything that was acknowledged is already on disk or with the keeper, so this is no different from a
    # crash, and there is only that one way to recover. Unwinding would end turns that are still running.
    os._exit(0)
