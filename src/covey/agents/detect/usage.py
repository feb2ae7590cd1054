"""Which conversation a pane's agent is in, where it works and what it has used, from its own record."""

import asyncio
from contextlib import suppress

import psutil

from covey.agents import transcripts
from covey.agents.catalog.definition import Agent
from covey.agents.delivery.transcript_lag import TranscriptLag
from covey.agents.detect.running_agent import RunningAgent
from covey.agents.transcripts import Usage
from covey.base.signals import Signal, Throttle, background

# An agent's record follows its screen by a moment, and a quick run of turns needs only one reading.
DELAY = 0.3


def _conversation(agent: Agent, group: int, known: str | None) -> str | None:
    """Return the conversation that the agent's own records say it is in.

    Some hooks tell of a fresh conversation only at its first prompt. No guess replaces what they have said.
    """
    if known is None:
        return transcripts.current_conversation(agent, group)
    running = transcripts.running_at(agent, group)
    return next(running.open_conversations(), None) if running else None


class UsageTracker:
    """Reads an agent's own record again whenever its state suggests that the record has changed."""

    def __init__(self, running_agent: RunningAgent, lag: TranscriptLag) -> None:
        self.changed: Signal[()] = Signal()
        self.usage: Usage | None = None
        self._running_agent = running_agent
        self._lag = lag
        self._sign: object = None
        self._read_timer = Throttle(lambda: background(self.read()))
        self._reading = asyncio.Lock()

    @property
    def is_limited(self) -> bool:
        """Whether the agent has reached its usage limit."""
        return self.usage is not None and self.usage.limited

    def read_if_changed(self, sign: object) -> None:
        """Read the record soon if `sign`, which is whatever shows that it may have changed, is new."""
        if sign != self._sign:
            self._sign = sign
            self._read_timer.ask(DELAY)

    async def read(self) -> None:
        """Read the record now."""
        running_agent = self._running_agent
        usage = None
        async with self._reading:
            await self._lag.wait()
            agent = running_agent.agent
            group = running_agent.group
            known = running_agent.conversation
            if agent and agent.transcript and group:
                with suppress(psutil.Error, OSError):
                    found = await asyncio.to_thread(_conversation, agent, group, known)
                    if found and (group, known) == (running_agent.group, running_agent.conversation):
                        running_agent.set_conversation(found)
                    usage = await asyncio.to_thread(transcripts.usage_of, agent, group, running_agent.conversation)
                    if running_agent.launched:
                        folder = await asyncio.to_thread(
                            transcripts.working_folder, agent, group, running_agent.conversation
                        )
                        if folder:
                            await running_agent.follow_into(folder)
            if usage != self.usage:
                self.usage = usage
                self.changed.emit()
