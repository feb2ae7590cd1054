"""What hooks and transcripts say about turns, in no agent's own dialect. `key` is the agent's id for a turn."""

import re
from dataclasses import dataclass
from typing import Literal

from covey.agents.hooks.requests import Opening


@dataclass(frozen=True)
class Started:
    key: str
    prompt: str
    automatic: bool = False
    """The agent prompted itself, to carry on after background work."""


@dataclass(frozen=True)
class Ended:
    key: str
    how: Literal["answered", "interrupted", "failed"]
    text: str = ""
    """The final answer, or the error."""
    left_running: Literal["helpers", "jobs"] | None = None
    """With helpers, the real answer comes after they report. A job, such as a server, may never end."""


@dataclass(frozen=True)
class Conversing:
    conversation: str
    """The id that resumes the conversation which the agent is in now."""


@dataclass(frozen=True)
class Subagent:
    """One has begun, has taken up a tool, or has ended. What is None is as it was. With no id, all have ended."""

    id: str
    kind: str | None = None
    tool: str | None = None
    ended: bool = False


def is_conversation(text: str) -> bool:
    """An id goes on a command line, where it must not pass for an option."""
    return re.fullmatch(r"\w[\w.:-]{0,199}", text, re.ASCII) is not None


Event = Started | Ended
News = Event | Conversing | Subagent | Opening
