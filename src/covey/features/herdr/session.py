"""The agents of one herdr server, kept current from its events."""

import asyncio
import logging
import time
from collections.abc import Callable
from typing import Literal

from pydantic import BaseModel

from covey.base.backoff import Backoff
from covey.base.signals import background
from covey.features.herdr import api

HerdrState = Literal["idle", "working", "blocked", "done", "unknown", "exited"]
_STATES: dict[str, HerdrState] = {"idle": "idle", "working": "working", "blocked": "blocked", "done": "done"}
# A socket is there before its server listens. After these, only another change to the socket brings another try.
FIRST_RETRY = 1 / 16
SLOWEST_RETRY = 8.0
RETRIES = 8
# A connection that lasted this long earns its retries back.
STEADY_SECONDS = 1.0
# Events come in bursts, and each snapshot is of the whole server.
BURST_SECONDS = 0.05
log = logging.getLogger(__name__)


class HerdrAgent(BaseModel):
    id: str
    """herdr's id for its pane, after the name of its session and a slash unless that is the default one."""
    terminal: str
    """herdr's id for its terminal, which stays the same when the pane moves."""
    name: str
    agent: str | None
    title: str | None
    workspace: str
    cwd: str | None
    state: HerdrState
    since: float


def _safe_text(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text[:200])


def agents_in(snapshot: api.HerdrSnapshot, prefix: str, before: list[HerdrAgent], now: float) -> list[HerdrAgent]:
    """Return the agents in a snapshot. One that has exited stays for as long as its pane does."""
    known = {one.terminal: one for one in before}
    labels = {one.workspace_id: one.label for one in snapshot.workspaces}
    running = {one.terminal_id: one for one in snapshot.agents}
    left = {one.terminal_id: one for one in snapshot.panes if one.terminal_id in known}
    found = []
    for terminal, one in (left | running).items():
        old = known.get(terminal)
        state = _STATES.get(one.agent_status, "unknown") if terminal in running else "exited"
        kind = one.display_agent or one.agent or (old.agent if old else None)
        name = old.name if old and state == "exited" else one.name or kind or "agent"
        found.append(
            HerdrAgent(
                id=_safe_text(prefix + one.pane_id),
                terminal=terminal,
                name=_safe_text(name),
                agent=kind and _safe_text(kind),
                title=one.title and _safe_text(one.title),
                workspace=_safe_text(labels.get(one.workspace_id, "")),
                cwd=one.cwd and _safe_text(one.cwd),
                state=state,
                since=old.since if old and old.state == state else now,
            )
        )
    return found


class HerdrSession:
    """One herdr server, whose agents are followed for as long as it answers."""

    def __init__(self, socket: str, prefix: str, changed: Callable[[], None]) -> None:
        self.socket = socket
        self.agents: list[HerdrAgent] = []
        self.opening = asyncio.Lock()
        """The lock that is held while a pane is opened on an agent, so that a double click opens one."""
        self._prefix = prefix
        self._changed = changed
        self._retry_now = asyncio.Event()
        self._last_event = 0.0
        self._task = background(self._follow())

    def retry(self) -> None:
        """Connect again without delay, since there may be a new server at the socket."""
        self._retry_now.set()

    def close(self) -> None:
        self._task.cancel()
        self._set_agents([])

    def _set_agents(self, agents: list[HerdrAgent]) -> None:
        if agents != self.agents:
            self.agents = agents
            self._changed()

    async def _follow(self) -> None:
        backoff = Backoff(FIRST_RETRY, SLOWEST_RETRY)
        while True:
            self._retry_now.clear()
            began = time.monotonic()
            problem = "it ended its events"
            try:
                await self._listen()
            except (OSError, ValueError) as error:
                problem = str(error)
                self._set_agents([])
            if self._last_event - began > STEADY_SECONDS:
                backoff.reset()
            if backoff.pauses >= RETRIES:
                log.info("herdr at %s is not followed: %s", self.socket, problem)
                self._set_agents([])
                await self._retry_now.wait()
            if await backoff.wait(self._retry_now):
                backoff.reset()

    async def _listen(self) -> None:
        """Take a snapshot after each burst of events. herdr promises no order between events and snapshots."""
        panes = await self._refresh()
        while True:
            async with api.events(self.socket, panes) as stream:
                subscribed = panes
                while (panes := await self._refresh()) == subscribed:
                    await asyncio.sleep(BURST_SECONDS)
                    news = await stream.read(api.MAX_LINE)
                    self._last_event = time.monotonic()
                    if not news:
                        return

    async def _refresh(self) -> set[str]:
        """Take a snapshot, and return the ids of the panes that have agents."""
        snapshot = await api.snapshot(self.socket)
        self._set_agents(agents_in(snapshot, self._prefix, self.agents, time.time()))
        return {one.pane_id for one in snapshot.agents}
