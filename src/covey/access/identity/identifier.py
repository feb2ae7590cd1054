"""Tell who is calling, by a token or by a process and its ancestors. When in doubt, it is not the owner."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from functools import cache
from itertools import takewhile

import psutil

from covey import system
from covey.access.identity.callers import OWNER, SCRIPT, Caller, Guest, guest, in_pane, pane_key
from covey.access.identity.origin import Origin
from covey.agents.catalog import Catalog
from covey.agents.catalog.signs import AgentSigns
from covey.base import processes
from covey.base.errors import StorageError
from covey.store.credentials import Credentials, digest
from covey.store.database import Database
from covey.workspace.panes import Panes

_OWNING_AGENT = "owning agent"
# A token that this host does not know: its holder is in some other Covey's pane.
_TOKEN = "COVEY_TOKEN"


class Identifier:
    """Finds the caller behind a token, or behind the process at the other end of the socket."""

    def __init__(
        self, panes: Panes, credentials: Credentials, catalog: Catalog, database: Database, keeper: int
    ) -> None:
        self._panes = panes
        self._credentials = credentials
        self._signs = AgentSigns(catalog)
        self._database = database
        self._keeper = keeper
        stored = database.fact(_OWNING_AGENT)
        self._owning_agent = Origin(**stored) if stored else None
        self._starter: psutil.Process | None = None

    def record_starter(self, pid: int | None) -> None:
        """Note the command that has started Covey afresh. No agent is the owner of a Covey that has just started."""
        self.make_owner(None)
        with suppress(psutil.Error):
            self._starter = psutil.Process(pid) if pid else None

    def make_owner(self, origin: Origin | None) -> None:
        """Count an agent's session as the owner until Covey stops, in place of any other."""
        self._database.set_fact(_OWNING_AGENT, origin and asdict(origin))
        self._owning_agent = origin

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
            if linked := self._in_linked_pane(pid, env):
                return linked
        holder = self.by_token(env[_TOKEN]) if _TOKEN in env else None
        if holder and holder.pane:
            return holder
        try:
            origin = self._trace(pid, env)
        except psutil.Error:
            return guest(str(pid), None, "its parent processes could not be seen")
        if isinstance(origin, Caller):
            return origin
        if not (origin.process or origin.markers):
            if self._is_starter(pid):
                self._keep_pane_of(pid, env)
            return OWNER
        if self._owning_agent and origin.same_session(self._owning_agent):
            return OWNER
        return replace(self._guest_from(origin), origin=origin, started_covey=self._is_starter(pid))

    def _guest_from(self, origin: Origin) -> Guest:
        if origin.process:
            key = " ".join([origin.process, *origin.markers.values()])
            caller = guest(key, None, f"it runs under {origin.agent}").named(origin.agent or "")
            return replace(caller, agent=origin.agent)
        name = self._signs.agent_marked_by(origin.markers) or ("pane" if _TOKEN in origin.markers else None)
        why = f"{next(iter(origin.markers))} is set in its environment"
        return guest(" ".join(origin.markers.values()), name, why)

    def _keep_pane_of(self, pid: int, env: Mapping[str, str]) -> None:
        """Let the person who has started Covey from a linked pane stay the owner there."""
        for source in self._panes.sources.values():
            # A full disk must not keep Covey from starting.
            with suppress(StorageError):
                source.keep_for_owner(pid, env)

    def _is_starter(self, pid: int) -> bool:
        return self._starter is not None and self._starter.pid == pid and self._starter.is_running()

    def _in_linked_pane(self, pid: int, env: Mapping[str, str]) -> Caller | None:
        """Return the caller for a process in a linked pane, or None for any other process.

        Agents can type into a linked pane, so only the command that started Covey can be the owner there.
        """
        if self._is_starter(pid):
            return None

        @cache
        def ancestors() -> list[int]:
            pids = (process.pid for process in processes.ancestry(pid))
            return list(takewhile(lambda one: one != self._keeper, pids))

        for prefix, source in self._panes.sources.items():
            if seat := source.locate(ancestors, env):
                if seat.pane:
                    return Guest(pane_key(seat.pane.id), seat.pane.handle, seat.pane, seat.why)
                return guest(f"{prefix} {pid}", prefix, seat.why)
        return None

    def _trace(self, pid: int, env: Mapping[str, str]) -> Caller | Origin:
        """Return the caller if the process descends from a pane, and otherwise the signs of an agent above it."""
        if pid <= 0:
            raise psutil.NoSuchProcess(0)
        first_processes = {pane.pid: pane for pane in self._panes if pane.exit_code is None}
        agent = started = None
        child = pid
        for process in processes.ancestry(pid):
            if process.pid == self._keeper:
                pane = first_processes.get(child) or self._panes.get(system.process_label(child))
                return in_pane(pane) if pane else guest(str(child), None, "it was started from a pane")
            if agent is None:
                agent = self._signs.agent_running_as(processes.command_line(process), env)
                started = processes.identity(process) if agent else None
            child = process.pid
        names = self._signs.markers_in(env)
        if env.get(_TOKEN):
            names.append(_TOKEN)
        return Origin(agent, started, {name: digest(env[name]).hex() for name in names})
