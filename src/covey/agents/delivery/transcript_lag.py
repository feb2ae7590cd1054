"""Wait for an agent's transcript to catch up with its hooks.

Some agents report the end of a turn before they write that turn down. Until then, the transcript ends with the turn
before, or is not there at all.
"""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import psutil

from covey.agents import transcripts
from covey.agents.detect.running_agent import RunningAgent
from covey.agents.hooks.events import Ended, Event, Started
from covey.agents.transcripts.conclusions import events_since
from covey.base.backoff import Backoff

# Claude Code takes up to about a tenth of a second. The rest is for a busy machine.
MAX_LAG = 5.0
# A transcript's file and its folder may not be there yet, so it is read again rather than watched.
FIRST_PAUSE = 0.01
LONGEST_PAUSE = 0.2


@dataclass(frozen=True)
class _AnsweredTurn:
    """A turn whose end a hook has reported."""

    started: float
    deadline: float
    """When to stop waiting for it, by `time.monotonic`."""
    group: int
    """The process group of the agent that answered."""
    conversation: str | None


class TranscriptLag:
    """Knows whether the latest turn that a pane's agent answered may still be missing from its transcript."""

    def __init__(self, running_agent: RunningAgent) -> None:
        self._running_agent = running_agent
        self._turn_started: float | None = None
        self._missing: _AnsweredTurn | None = None
        self._group_without_transcript: int | None = None
        """An agent whose transcript never came, as when the person has turned transcripts off."""

    def hear(self, event: Event) -> None:
        group = self._running_agent.group
        if isinstance(event, Started):
            self._turn_started = time.time()
        elif event.how == "answered" and self._turn_started and group:
            deadline = time.monotonic() + MAX_LAG
            self._missing = _AnsweredTurn(self._turn_started, deadline, group, self._running_agent.conversation)

    async def wait(self) -> None:
        """Return once the transcript holds the latest answered turn, or once the agent has had ample time for that."""
        turn = self._missing
        if turn is None:
            return
        pauses = Backoff(FIRST_PAUSE, LONGEST_PAUSE)
        lack = None
        while time.monotonic() < turn.deadline:
            lack = await asyncio.to_thread(self._lack_of, turn)
            if lack is None or (lack == "transcript" and turn.group == self._group_without_transcript):
                break
            await pauses.wait()
        if lack == "transcript":
            self._group_without_transcript = turn.group
        if self._missing is turn:
            self._missing = None

    def _lack_of(self, turn: _AnsweredTurn) -> Literal["transcript", "turn"] | None:
        """Return what is yet to be written. Nothing is, once the agent has ended or gone to another conversation."""
        running_agent = self._running_agent
        agent = running_agent.agent
        conversation = running_agent.conversation
        has_moved_on = running_agent.group != turn.group or turn.conversation not in (None, conversation)
        if agent is None or has_moved_on or not transcripts.writes_late(agent):
            return None
        with suppress(psutil.Error, OSError):
            if psutil.Process(turn.group).status() == psutil.STATUS_ZOMBIE:
                return None
            transcript = transcripts.transcript_of(agent, turn.group, conversation)
            if transcript is None:
                return "transcript"
            if not any(isinstance(event, Ended) for event in events_since(transcript.rows(), turn.started)):
                return "turn"
        return None
