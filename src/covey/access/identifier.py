"""Tell who is calling, by a token or by a process and its ancestors. When in doubt, it is not the owner."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cache
from itertools import takewhile

import psutil

from covey import system
from covey.access.callers import OWNER, SCRIPT, Caller, guest, in_pane
from covey.agents.catalog import Catalog
from covey.store.credentials import Credentials, digest
from covey.store.database import Database
from covey.workspace import processes
from covey.workspace.panes import Panes


@dataclass(frozen=True)
class Origin:
    """The signs that a command outside every pane was run by an agent."""

    agent: str | None
    process: str | None
    """The nearest agent among its ancestors. With the start time, since a pid is used again."""
    markers: dict[str, str]
    """Hashes of the variables that agents set, which a detached process still has."""

    def same_session(self, other: "Origin") -> bool:
        """Several sessions can share one server process, and then only their variables tell them apart."""
        shared = self.markers.keys() & other.markers.keys()
        return self.process == other.process and all(self.markers[name] == other.markers[name] for name in shared)


class Identifier:
    def __init__(
        self, panes: Panes, credentials: Credentials, catalog: Catalog, database: Database, keeper: int
    ) -> None:
        self._panes, self._credentials, self._catalog = panes, credentials, catalog
        self._database, self._keeper = database, keeper
        # The last is a token that this host does not know: its holder is in some other Covey's pane.
        self._markers = {name: agent.id for agent in catalog for name in agent.markers} | {"COVEY_TOKEN": "pane"}
        starter = database.fact("starter")
        self._starter = Origin(**starter) if starter else None
        self._starting: psutil.Process | None = None

    def record_starter(self, pid: int | None) -> None:
        """An agent that itself started this Covey owns it. One that finds it running does not.

        `pid` is the command that started this host, which therefore has that command's environment.
        """
        try:
            origin = self._trace(pid or 0, os.environ)
            self._starting = psutil.Process(pid)
        except psutil.Error:
            origin = None
        self._starter = origin if isinstance(origin, Origin) else None
        self._database.set_fact("starter", self._starter and asdict(self._starter))

    def by_token(self, token: str) -> Caller | None:
        found = self._credentials.find(token)
        if found and found.kind in ("browser", "rooms"):
            return OWNER if found.kind == "browser" else SCRIPT
        pane = self._panes.get(found.pane) if found else None
        return in_pane(pane) if pane else None

    def by_process(self, pid: int, env: Mapping[str, str]) -> Caller:
        """Identify the process at the other end of the socket."""
        # Before the token, which a linked program's panes inherit if it was started from one of Covey's.
        with suppress(psutil.Error):
            if seated := self._seated(pid, env):
                return seated
        holder = self.by_token(env["COVEY_TOKEN"]) if "COVEY_TOKEN" in env else None
        if holder and holder.pane:
            return holder
        try:
            origin = self._trace(pid, env)
        except psutil.Error:
            return guest(str(pid), None, "its parent processes could not be seen")
        if isinstance(origin, Caller):
            return origin
        starter = self._starter
        if origin.process:
            if starter and origin.same_session(starter):
                return OWNER
            key = " ".join([origin.process, *origin.markers.values()])
            return replace(guest(key, origin.agent, f"it runs under {origin.agent}"), agent=origin.agent)
        if origin.markers and not (starter and origin.markers == starter.markers):
            name = min(origin.markers)
            return guest(" ".join(origin.markers.values()), self._markers[name], f"{name} is set in its environment")
        return OWNER

    def _seated(self, pid: int, env: Mapping[str, str]) -> Caller | None:
        """Agents can type into a linked pane, so only the command that started Covey is the owner there."""
        if self._starting and self._starting.pid == pid and self._starting.is_running():
            return None

        @cache
        def ancestors() -> list[int]:
            return list(takewhile(self._keeper.__ne__, (process.pid for process in processes.ancestry(pid))))

        for prefix, source in self._panes.sources.items():
            if seat := source.seat(ancestors, env):
                stranger = guest(f"{prefix} {pid}", prefix, seat.why)
                return replace(in_pane(seat.pane), kind="guest", why=seat.why) if seat.pane else stranger
        return None

    def _trace(self, pid: int, env: Mapping[str, str]) -> Caller | Origin:
        if pid <= 0:
            raise psutil.NoSuchProcess(0)
        first_processes = {pane.pid: pane for pane in self._panes if pane.exit_code is None}
        agent = started = None
        child = pid
        for process in processes.ancestry(pid):
            if process.pid == self._keeper:
                pane = first_processes.get(child) or self._panes.get(system.process_label(child))
                return in_pane(pane) if pane else guest(str(child), None, "it was started from a pane")
            if agent is None and (agent := self._catalog.recognise(processes.command_line(process))):
                started = processes.identity(process)
            child = process.pid
        markers = {name: digest(env[name]).hex() for name in self._markers if env.get(name)}
        return Origin(agent.id if agent else None, started, markers)
