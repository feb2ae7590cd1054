"""What hooks and transcripts say about turns, in no agent's own dialect. `key` is the agent's id for a turn."""

import re
from dataclasses import dataclass
from typing import Literal

from covey.agents.hooks.requests import HookRequest


@dataclass(frozen=True)
class Started:
    """A turn has begun."""

    key: str
    prompt: str
    automatic: bool = False
    """Whether the agent prompted itself, to carry on after background work."""


@dataclass(frozen=True)
class Ended:
    """A turn has ended."""

    key: str
    how: Literal["answered", "interrupted", "failed"]
    text: str = ""
    """The final answer, or the error."""
    left_running: Literal["helpers", "jobs"] | None = None
    """What still runs. With helpers the real answer comes after they report, while a job may never end."""


@dataclass(frozen=True)
class InConversation:
    """The agent has said which conversation it is in."""

    conversation: str
    """The id that resumes the conversation which the agent is in now."""


@dataclass(frozen=True)
class Subagent:
    """A subagent has begun, taken up a tool or ended. A field that is None is as it was. No id means all of them."""

    id: str
    kind: str | None = None
    tool: str | None = None
    ended: bool = False


def is_conversation(text: str) -> bool:
    """Whether a text can be a conversation's id, which must not pass for an option on a command line."""
    return re.fullmatch(r"\w[\w.:-]{0,199}", text, re.ASCII) is not None


Event = Started | Ended
HookNews = Event | InConversation | Subagent | HookRequest
