"""The link to one tmux server: a client on each session, kept up as sessions and the server come and go."""

import asyncio
import itertools
import logging
import re
import time
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from covey.base.backoff import Backoff
from covey.base.errors import CoveyError, ProgramError, TimedOutError, WrongStateError
from covey.base.file_watching import path_watch
from covey.base.processes import still_runs
from covey.base.signals import Signal, background
from covey.features.tmux import capture, listing
from covey.features.tmux.client import CONNECTION_LOST, GONE, ControlClient
from covey.features.tmux.pane import TmuxPane
from covey.features.tmux.pane_registry import PaneRegistry
from covey.features.tmux.protocol import Notification, Output, TmuxCommand
from covey.features.tmux.server import ANSWER_SECONDS, TmuxServer
from covey.store.database import Database
from covey.workspace.pane import PaneRecord

T = TypeVar("T")
# A socket is there a moment before its server listens. And nothing announces a server's first session, since a client
# needs one, so a server that has none is asked again for as long as it runs.
FIRST_RETRY = 0.05
SLOWEST_RETRY = 5.0
RETRIES = 5
# A hook may detach each client as it comes. A session is attached no more than this often in this long.
ATTACHES = 5
ATTACH_SECONDS = 30.0
_CHANGES = re.compile(r"(?:unlinked-)?window-(?:add|close|renamed)|sessions-changed|session-renamed|subscription-.*")
_ATTACHED = "client-session-changed"
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LinkRecord:
    """A link as the database has it."""

    id: int
    socket: str
    suffix: str
    """The text that follows its sessions' names, to tell them from another server's."""
    pid: int
    """The pid of the server that was there last."""
    started: float


class TmuxLink:
    """The connection to one tmux server, which keeps that server's panes in the registry up to date."""

    def __init__(self, record: LinkRecord, database: Database, registry: PaneRegistry) -> None:
        self.record = record
        self.registry = registry
        self.changed: Signal[()] = Signal()
        self.problem: str | None = None
        self.version: str | None = None
        self.paste_flags: tuple[str, ...] = ()
        self.attached_clients: list[int] = []
        """The pids of tmux's clients. They are followed only while a pane is kept."""
        self.expected: dict[str, PaneRecord] = {}
        """The records for panes that Covey has just opened."""
        # One thing at a time. tmux can crash if it has news for a control client that is still connecting.
        self.lock = asyncio.Lock()
        self._database = database
        self._server = TmuxServer(record.socket, record.pid, record.started, "tmux")
        self._clients: dict[str, ControlClient] = {}
        self._stale = asyncio.Event()
        self._retry_now = asyncio.Event()
        self._tasks: list[asyncio.Task[None]] = []
        self._attached: list[tuple[str, float]] = []
        self._closed = False

    @property
    def server_runs(self) -> bool:
        return still_runs(self.record.pid, self.record.started)

    @property
    def connected(self) -> bool:
        return any(not client.lost for client in self._clients.values())

    def start(self) -> None:
        watch = path_watch.follow([Path(self.record.socket)], self.wake)
        self._tasks = [background(self._follow()), background(watch)]

    async def close(self) -> None:
        self._closed = True
        for task in self._tasks:
            task.cancel()
        self.registry.clear()
        while self._clients:
            await self._clients.popitem()[1].close()

    async def within_time(self, work: Coroutine[Any, Any, T]) -> T:
        """Await some work, for a limited time. It goes on after that, since half of it would leave disorder."""
        task = asyncio.create_task(work)
        holder = background(_keep_alive(task))
        self._tasks.append(holder)
        holder.add_done_callback(self._tasks.remove)
        try:
            return await asyncio.wait_for(asyncio.shield(task), ANSWER_SECONDS)
        except TimeoutError:
            raise TimedOutError(
                f"tmux at {self.record.socket} does not answer; it may yet do what was asked."
            ) from None

    async def look(self) -> None:
        """Refresh the link, once the lock is free."""
        async with self.lock:
            await self.refresh()

    async def ask(self, *commands: TmuxCommand) -> list[list[bytes]]:
        async with self.lock:
            if not self.connected:
                await self.refresh()
            return await self.client.ask(*commands)

    async def change(self, *commands: TmuxCommand) -> None:
        """Run commands, and return once the panes show the change."""

        async def work() -> None:
            try:
                await self.ask(*commands)
            finally:
                await self.look()

        await self.within_time(work())

    @property
    def client(self) -> ControlClient:
        """A client that is attached. Any one can speak for the whole server."""
        if client := next((client for client in self._clients.values() if not client.lost), None):
            return client
        raise ProgramError(self.problem or CONNECTION_LOST)

    def wake(self) -> None:
        """Have the link look at its server soon."""
        self._retry_now.set()
        self._stale.set()

    async def _follow(self) -> None:
        backoff = Backoff(FIRST_RETRY, SLOWEST_RETRY)
        while True:
            self._retry_now.clear()
            await self.look()
            if not self.problem:
                backoff.reset()
                await self._stale.wait()
                continue
            # With some sessions attached, their news cannot wait.
            news = self._stale if self.connected else self._retry_now
            if backoff.pauses >= RETRIES and not (self.connected or self.server_runs):
                await news.wait()
            if await backoff.wait(news) and not self.connected:
                backoff.reset()

    def _on_event(self, client: ControlClient, event: Output | Notification) -> None:
        if isinstance(event, Output):
            if (pane := self.registry.panes.get(event.pane)) and pane.terminal.client is client:
                pane.terminal.receive(event.data)
        elif event.name == "pause":
            if (pane := self.registry.panes.get(event.subject)) and pane.terminal.client is client:
                pane.terminal.client = None
                self._stale.set()
        elif event.name == "layout-change":
            # What a program draws next is for its new size.
            for pane in self.registry.panes.values():
                pane.terminal.hold()
            self._stale.set()
        elif event is GONE or _CHANGES.fullmatch(event.name) or (event.name == _ATTACHED and self.registry.left_out):
            self._stale.set()

    async def refresh(self) -> None:
        """Bring the clients and the panes into line with the server. The caller holds the lock."""
        if self._closed:
            return
        self._stale.clear()
        before = self.problem
        try:
            try:
                self.problem = await self._refresh()
            except CoveyError:
                if not any(client.lost for client in self._clients.values()):
                    raise
                # The session that was asked has just ended.
                self.problem = await self._refresh()
        except CoveyError as error:
            self.problem = str(error)
        finally:
            for pane in self.registry.panes.values():
                pane.terminal.release()
        if self.problem and self.problem != before:
            log.info("The link to tmux at %s has a problem: %s", self.record.socket, self.problem)
        if bool(self.problem) != bool(before):
            # Whoever asked, `_follow` now has something else to wait for.
            self.wake()
        self.changed.emit()

    async def _refresh(self) -> str | None:
        """Do the work of `refresh`, and return any problem that leaves the link usable."""
        for session in [session for session, client in self._clients.items() if client.lost]:
            await self._clients.pop(session).close()
        if not self._clients:
            await self._connect()
        (lines,) = await self.client.ask(listing.LIST)
        if self._closed:
            return None
        problem = self.registry.update(self, listing.parse(lines, self.record.suffix), self.expected)
        for pane in self.registry.panes.values():
            pane.terminal.release()
        refused: set[str] = set()
        # Attaching counts as using a session, and plain `tmux attach` should still go to the one that was used last.
        for pane in sorted(self.registry.panes.values(), key=lambda pane: pane.listed[0].used):
            sessions = [one.session_id for one in pane.listed]
            client = pane.terminal.client
            if (client is None or client.lost or client.session not in sessions) and sessions[0] not in refused:
                known = next(filter(None, map(self._clients.get, sessions)), None)
                try:
                    await self._draw(pane, known or await self._attach(sessions[0]))
                except CoveyError as error:
                    problem = str(error)
                    if sessions[0] not in self._clients:
                        refused.add(sessions[0])
            pane.note_exit()
        try:
            await self._pass_over_kept()
        except CoveyError as error:
            problem = str(error)
        for pane in self.registry.adopted():
            # Nothing may be typed on the strength of a screen that has stopped.
            if pane.listed[0].session_id in refused:
                self.registry.drop(pane)
        return problem

    async def _pass_over_kept(self) -> None:
        """Follow the sessions that the kept panes are in, without those panes' output, and learn who can type there."""
        for listed in itertools.chain(*self.registry.left_out):
            client = self._clients.get(listed.session_id) or await self._attach(listed.session_id)
            # With `off`, tmux would stop reading the pane while the person is detached.
            await client.ask(("refresh-client", "-A", f"{listed.id}:pause"))
        if self.registry.left_out:
            (lines,) = await self.client.ask(("list-clients", "-F", "#{client_pid}"))
            self.attached_clients = [int(line) for line in lines if line.isdigit()]

    async def _connect(self) -> None:
        try:
            self._server = server = await asyncio.to_thread(TmuxServer.at, self.record.socket)
            self._check_linked()
            if server.pid != self.record.pid or not self.server_runs:
                self.registry.clear()
                self._attached.clear()
                self.record = replace(self.record, pid=server.pid, started=server.started)
                self._database.insert("tmux_links", **asdict(self.record))
            if not (sessions := await server.sessions()):
                raise WrongStateError(f"The tmux server at {server.socket} has no session.")
            client = await self._attach(sessions[0])
        except CoveyError:
            self.version = None
            self.registry.clear()
            raise
        version, usage = await client.ask(("display-message", "-p", "#{version}"), ("list-commands", "paste-buffer"))
        self.version = b"".join(version).decode(errors="replace")
        # A tmux that has this flag spells out control characters without it.
        self.paste_flags = ("-S",) if re.search(rb"\[-\w*S", b"".join(usage)) else ()

    def _check_linked(self) -> None:
        if self._closed:
            raise WrongStateError(f"The tmux server at {self.record.socket} has been unlinked.")

    async def _attach(self, session: str) -> ControlClient:
        client = ControlClient(session, self._on_event)
        now = time.monotonic()
        self._attached = [(name, when) for name, when in self._attached if when > now - ATTACH_SECONDS]
        if sum(name == session for name, _ in self._attached) >= ATTACHES:
            raise ProgramError(f"tmux keeps detaching Covey from the session {session}, so its panes are left out.")
        await client.start(self._server)
        self._attached.append((session, now))
        try:
            await client.await_attached()
            self._check_linked()
            await client.ask(listing.SUBSCRIBE)
        except BaseException:
            await client.close()
            raise
        self._clients[session] = client
        return client

    async def _draw(self, pane: TmuxPane, client: ControlClient) -> None:
        """Draw a pane from a capture. Its output is paused meanwhile, so that none is lost or drawn twice."""
        terminal = pane.terminal
        flow = ("refresh-client", "-A")
        terminal.client = None
        await client.ask((*flow, f"{pane.tmux_id}:pause"))
        terminal.start_over(client)
        try:
            *replies, _ = await client.ask(*capture.commands(pane.tmux_id), (*flow, f"{pane.tmux_id}:continue"))
        except CoveyError:
            terminal.client = None
            raise
        if self.registry.panes.get(pane.tmux_id) is pane:
            terminal.show(capture.PaneCapture.of(replies))
            self.registry.drawn(pane)


async def _keep_alive(task: asyncio.Task[Any]) -> None:
    """Keep a task alive. Its caller, if it is still there, is the one to hear of a refusal."""
    with suppress(CoveyError):
        await asyncio.shield(task)
