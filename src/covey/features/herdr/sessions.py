"""Every herdr server of this user's, whether it starts before Covey or after."""

import asyncio
import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from covey.base.errors import AmbiguousError, NotFoundError, NotInstalledError, ProgramError
from covey.base.file_watching import path_watch
from covey.base.hints import advised, use
from covey.base.signals import Signal, background
from covey.features.herdr.session import HerdrAgent, HerdrSession
from covey.workspace.workspaces import Workspaces

_SOCKET = "herdr.sock"


def socket_paths(env: Mapping[str, str]) -> set[Path]:
    """Return where the default session and the named ones listen, and any other socket that the environment names."""
    settings = env.get("XDG_CONFIG_HOME") or os.path.join(env.get("HOME") or os.path.expanduser("~"), ".config")
    folder = Path(settings, "herdr")
    paths = {folder / _SOCKET, folder / "sessions" / path_watch.ANY / _SOCKET, Path(env.get("HERDR_SOCKET_PATH", ""))}
    return {Path(os.path.realpath(path)) for path in paths if path.is_absolute() and path.name}


def _prefix(socket: Path) -> str:
    if socket.name != _SOCKET:
        return f"{socket.stem}/"
    return "" if socket.parent.name == "herdr" else f"{socket.parent.name}/"


class HerdrSessions:
    """The herdr servers whose sockets exist now."""

    def __init__(self, workspaces: Workspaces) -> None:
        self.changed: Signal[()] = Signal()
        self._workspaces = workspaces
        self._sessions: dict[Path, HerdrSession] = {}
        self._paths: set[Path] = set()
        self._watch: asyncio.Task[None] | None = None
        workspaces.changed.connect(self._watch_sockets)
        self._watch_sockets()

    def _watch_sockets(self) -> None:
        """Watch for sockets. Paths are only added, so that rows do not come and go with the workspace in view."""
        paths = self._paths | socket_paths(self._workspaces.latest_environment())
        if paths != self._paths:
            if self._watch:
                self._watch.cancel()
            self._paths = paths
            self._watch = background(path_watch.follow(paths, self._update_sessions))

    def _update_sessions(self) -> None:
        found = path_watch.existing(self._paths)
        for gone in self._sessions.keys() - found:
            self._sessions.pop(gone).close()
        for socket in sorted(found):
            if session := self._sessions.get(socket):
                session.retry()
            else:
                self._sessions[socket] = HerdrSession(str(socket), _prefix(socket), self.changed.emit)

    def agents(self) -> list[HerdrAgent]:
        return [agent for session in self._sessions.values() for agent in session.agents]

    def find(self, wanted: str) -> tuple[HerdrSession, HerdrAgent]:
        """Return an agent and its session, by the agent's id or by a name that only one has."""
        every = [(session, agent) for session in self._sessions.values() for agent in session.agents]
        by_id = [(session, agent) for session, agent in every if agent.id == wanted]
        found = by_id or [(session, agent) for session, agent in every if agent.name == wanted]
        if len(found) != 1:
            error = AmbiguousError if found else NotFoundError
            raise error(
                advised(f"herdr has {len(found) or 'no'} agents {wanted!r}", use("covey herdr"), " lists their ids")
            )
        return found[0]


def attach_command(session: HerdrSession, agent: HerdrAgent, env: Mapping[str, str]) -> list[str]:
    """Return the command that shows an agent's terminal. It searches PATH, so call it on a thread."""
    if (program := shutil.which("herdr", path=env.get("PATH", os.defpath))) is None:
        raise NotInstalledError("herdr is not on this workspace's PATH, so its agents can be seen here but not opened.")
    if not re.fullmatch(r"\w[\w:.-]*", agent.terminal):
        raise ProgramError(f"herdr gave {agent.name} a terminal id that Covey cannot pass on.")
    return ["/usr/bin/env", f"HERDR_SOCKET_PATH={session.socket}", program, "terminal", "attach", agent.terminal]
