"""All linked tmux servers: the source of the panes whose addresses begin with `tmux:`."""

import asyncio
import itertools
import os
import re
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace

import psutil
from pydantic import BaseModel

from covey.agents.detect.watchers import Watchers
from covey.base.errors import AmbiguousError, CoveyError, LimitError, NotFoundError, ProgramError, UsageError
from covey.base.hints import advice, advised, for_others, option, use
from covey.base.ids import Sentence
from covey.base.processes import ancestry
from covey.base.signals import Signal
from covey.features.tmux.client import CONNECTION_LOST
from covey.features.tmux.kept_panes import KeptPanes, first_process
from covey.features.tmux.link import LinkRecord, TmuxLink
from covey.features.tmux.listing import PREFIX, ListedPane
from covey.features.tmux.opening import Placement
from covey.features.tmux.pane import TmuxPane
from covey.features.tmux.pane_registry import PaneRegistry
from covey.features.tmux.server import TmuxServer
from covey.store.database import Database
from covey.workspace.linked_panes import CallerLocation
from covey.workspace.pane import AnyPane, Pane, PaneRecord
from covey.workspace.panes import Panes
from covey.workspace.programs import Program
from covey.workspace.tabs import Place
from covey.workspace.workspaces import Workspaces

MAX_LINKS = 16
# A server that is stopped holds a call, or the host's start, no longer than this. What was known of it then counts.
LOOK_SECONDS = 2.0


class TmuxView(BaseModel):
    socket: str
    suffix: str
    """The text that follows the names of this server's sessions in addresses."""
    version: str | None
    """tmux's version, or None while no server is there."""
    sessions: int
    panes: int
    kept: list[str]
    """The addresses of the panes that the owner keeps out of the link."""
    problem: str | None


class TmuxLinks:
    """The links to tmux servers. To the workspace it is a `PaneSource`."""

    def __init__(self, database: Database, panes: Panes, workspaces: Workspaces, watchers: Watchers) -> None:
        self.changed: Signal[()] = Signal()
        self._database = database
        self._panes = panes
        self._workspaces = workspaces
        self._watchers = watchers
        self._kept = KeptPanes(database)
        self._links: dict[str, TmuxLink] = {}
        for row in database.load("tmux_links"):
            self._add(LinkRecord(**row))
        self.has_looked = not self._links
        workspaces.changed.connect(self._assign_workspaces)

    def _assign_workspaces(self) -> None:
        for link in self._links.values():
            link.registry.assign_workspaces()

    def _add(self, record: LinkRecord) -> TmuxLink:
        registry = PaneRegistry(record.id, self._database, self._panes, self._workspaces, self._watchers, self._kept)
        link = self._links[record.socket] = TmuxLink(record, self._database, registry)
        link.changed.connect(self.changed.emit)
        link.start()
        return link

    def views(self) -> list[TmuxView]:
        return [self.view(socket) for socket in self._links]

    def view(self, socket: str) -> TmuxView:
        link = self._linked(socket)
        panes = link.registry.adopted()
        return TmuxView(
            socket=socket,
            suffix=link.record.suffix,
            version=link.version,
            sessions=len({one.session_id for pane in panes for one in pane.listed}),
            panes=len(panes),
            kept=[listed[0].address for listed in link.registry.left_out],
            problem=link.problem,
        )

    def _linked(self, socket: str) -> TmuxLink:
        if link := self._links.get(socket):
            return link
        raise NotFoundError(
            advised(f"No tmux server at {socket} is linked", use("covey tmux list"), " shows those that are")
        )

    async def link(self, socket: str, owners_command: int | None = None) -> TmuxView:
        """Link a server. If the owner's command with that pid runs in one of its panes, that pane is kept."""
        server = None if socket in self._links else await asyncio.to_thread(TmuxServer.at, socket)
        # Another call may have linked it meanwhile.
        if server is None or socket in self._links:
            link = self._linked(socket)
            await link.within_time(link.look())
            return self.view(socket)
        if len(self._links) >= MAX_LINKS:
            raise LimitError(f"{MAX_LINKS} tmux servers are linked, which is the limit.")
        if owners_command and (first := first_process(owners_command, server.pid)):
            self._kept.add(first)
        record = LinkRecord(0, socket, self._free_suffix(socket), server.pid, server.started)
        link = self._add(replace(record, id=self._database.insert("tmux_links", **asdict(record) | {"id": None})))
        await link.within_time(link.look())
        if link.version is None and (problem := link.problem):
            await self.unlink(socket)
            raise ProgramError(problem)
        return self.view(socket)

    def _free_suffix(self, socket: str) -> str:
        name = re.sub(r"[^\w-]", "_", os.path.basename(socket))
        taken = {link.record.suffix for link in self._links.values()}
        suffixes = itertools.chain(["", f"@{name}"], (f"@{name}-{n}" for n in itertools.count(2)))
        return next(suffix for suffix in suffixes if suffix not in taken)

    async def unlink(self, socket: str) -> None:
        link = self._linked(socket)
        self._database.execute("DELETE FROM tmux_links WHERE id = ?", link.record.id)
        del self._links[socket]
        self._kept.remove(listed[0].pid for listed in link.registry.left_out)
        await asyncio.shield(link.close())
        self.changed.emit()

    def keep(self, pid: int) -> None:
        """Take the pane with this first process out of its link, at once."""
        self._kept.add(pid)
        for link in self._links.values():
            link.registry.drop_kept()
            link.wake()

    def kept_at(self, address: str | None, command: int | None) -> ListedPane:
        """Return the kept pane at an address, or without one the kept pane that a command runs in."""
        for link in self._links.values():
            own = None if address or not command else first_process(command, link.record.pid)
            for listed in itertools.chain(*link.registry.left_out):
                if listed.pid == own or address in (listed.address, f"{PREFIX}:{listed.id}{link.record.suffix}"):
                    return listed
        raise NotFoundError(
            advised(f"{address or 'This'} is no kept pane", use("covey tmux list"), " shows those that are")
        )

    async def share(self, pid: int) -> None:
        """Link the kept pane with this first process."""
        self._kept.remove([pid])
        await self.look()

    # As a source of panes

    def keep_for_owner(self, command: int, env: Mapping[str, str]) -> None:
        # The server may be one that has started since the link last looked, so it is known by its socket.
        socket, server, _ = ["", "", *env.get("TMUX", "").rsplit(",", 2)][-3:]
        is_linked = self._links and server.isdecimal() and os.path.realpath(socket) in self._links
        if is_linked and (first := first_process(command, int(server))) and first not in self._kept:
            self.keep(first)

    def revive(self, number: int, record: PaneRecord) -> TmuxPane | None:
        revived = (link.registry.revive(link, number, record) for link in self._links.values() if link.server_runs)
        return next(filter(None, revived), None)

    async def look(self) -> None:
        if self._links:
            with suppress(TimeoutError, CoveyError):
                async with asyncio.timeout(LOOK_SECONDS):
                    await asyncio.gather(*(link.within_time(link.look()) for link in self._links.values()))
        self.has_looked = True

    def find(self, address: str) -> TmuxPane:
        self._check_linked()
        wanted = address.partition(":")[2]
        linked = [(link, pane) for link in self._links.values() for pane in link.registry.adopted()]
        found = [
            pane
            for link, pane in linked
            if wanted == pane.tmux_id + link.record.suffix
            or pane.record.address == f"{PREFIX}:{wanted}"
            or any(one.address == f"{PREFIX}:{wanted}" for one in pane.listed)
        ]
        if not found:
            found = [pane for _, pane in linked if any(one.answers_to(wanted) for one in pane.listed)]
        if len(found) > 1:
            raise AmbiguousError(f"{address} means {len(found)} panes; give the window and the pane, as `panes` does.")
        if not found and any(
            one.answers_to(wanted) or wanted == one.id + link.record.suffix
            for link in self._links.values()
            for one in itertools.chain(*link.registry.left_out)
        ):
            raise NotFoundError(f"The owner keeps {address} out of the link, so Covey cannot reach it.")
        if not found:
            problems = "".join(f" {link.problem}" for link in self._links.values() if link.problem)
            raise NotFoundError(
                Sentence(advised(f"There is no pane {address!r}", use("panes"), " lists them"), problems)
            )
        return found[0]

    def _check_linked(self) -> None:
        if not self._links:
            raise NotFoundError(
                advised(
                    "No tmux server is linked", for_others("the owner can "), "link one with ", use("covey tmux link")
                )
            )

    def check_place(self, place: Place) -> None:
        self._placement(place)

    def _placement(self, place: Place) -> Placement:
        self._check_linked()
        if place.anchor:
            anchor = self._panes.get(place.anchor)
            if not (isinstance(anchor, TmuxPane) and isinstance(anchor.link, TmuxLink)):
                raise NotFoundError("The pane to split has closed.")
            return Placement.beside(anchor.link, anchor, place.side or "right")
        name = (place.address or "").partition(":")[2]
        if place.side or not re.fullmatch(r"[^][:.\\$]+", name) or not name.isprintable():
            raise UsageError(
                Sentence(
                    "Give ",
                    option("tab"),
                    f" as {PREFIX}:SESSION, with none of : . [ ] \\ $ in it; to split, give ",
                    option("beside"),
                    ".",
                )
            )
        for link in self._links.values():
            for listed in link.registry.listed():
                if listed.session == name:
                    return Placement.in_session(link, listed.session_id)
        fitting = [link for link in self._links.values() if name.endswith(link.record.suffix)]
        if not fitting:
            raise NotFoundError(
                Sentence(
                    "End the session's name with its server's suffix",
                    advice(", as ", use("covey tmux list"), " shows it"),
                    ".",
                )
            )
        link = max(fitting, key=lambda link: len(link.record.suffix))
        if not link.connected:
            raise ProgramError(link.problem or CONNECTION_LOST)
        return Placement.new_session(link, name.removesuffix(link.record.suffix))

    async def open(self, record: PaneRecord, program: Callable[[AnyPane], Program], place: Place) -> TmuxPane:
        placement = self._placement(place)
        pane = await placement.link.within_time(placement.open(record, program))
        pane.terminal.opened = time.monotonic()
        return pane

    def locate(self, ancestors: Callable[[], Sequence[int]], env: Mapping[str, str]) -> CallerLocation | None:
        links = []
        for link in self._links.values():
            if not self._is_in_kept_pane(link, ancestors()):
                links.append(link)
            elif pane := self._pane_attached_to(link):
                return CallerLocation(
                    None, f"a tmux client runs in {pane.handle}, through which agents could type here"
                )
        for link in links:
            lineage = ancestors()
            if link.record.pid in lineage and link.server_runs:
                pane = next((pane for pane in link.registry.adopted() if pane.pid in lineage and not pane.ended), None)
                return CallerLocation(pane, "it runs under a linked tmux server")
        # A process that has detached still has its pane's variables.
        for link in links:
            if env.get("TMUX", "").split(",")[-2:-1] == [str(link.record.pid)]:
                pane = next((pane for pane in link.registry.adopted() if pane.tmux_id == env.get("TMUX_PANE")), None)
                return CallerLocation(pane, "TMUX in its environment names a linked server")
        return None

    def _is_in_kept_pane(self, link: TmuxLink, lineage: Sequence[int]) -> bool:
        """Return whether a process descends from a kept pane of a link. No variable can show that."""
        return any(parent == link.record.pid and pid in self._kept for pid, parent in itertools.pairwise(lineage))

    def _pane_attached_to(self, link: TmuxLink) -> Pane | None:
        """Return a pane in which a client of a server runs. What is typed into that pane can reach the kept ones."""
        by_pid = {pane.pid: pane for pane in self._panes if not pane.ended}
        for client in link.attached_clients:
            with suppress(psutil.Error):
                # The host's own clients do not count, wherever the host was started from.
                lineage = itertools.takewhile(lambda one: one.pid != os.getpid(), ancestry(client))
                if pane := next((by_pid[one.pid] for one in lineage if one.pid in by_pid), None):
                    return pane
        return None
