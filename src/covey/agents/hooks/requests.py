"""The moments at which an agent waits for its hook and acts on the reply. Each knows how its dialect puts that."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from covey.agents.hooks.tool_call import AgentToolCall
from covey.agents.json_access import Record

DialogMode = Literal["shown", "hidden", "gate"]
"""Whether an agent's dialog is up while its hook waits. A gate's is too, but it is Covey's, and denies on expiry."""


@dataclass(frozen=True)
class ContextRequest:
    """Text can be added to what the model reads next."""

    add: Callable[[str], Record]


@dataclass(frozen=True)
class PreEdit:
    """It is about to change these files, and can be stopped with a reason that the model reads."""

    paths: tuple[str, ...]
    refuse: Callable[[str], Record]


@dataclass(frozen=True)
class PermissionRequest:
    """It wants the person's word, and takes it from the hook. With no reply, its own dialog has the last word."""

    use: AgentToolCall
    dialog: DialogMode
    allow: Callable[[list[list[str]]], Record]
    """It is given the answers, if there are questions."""
    deny: Callable[[str], Record]


Showing = Literal["whole", "start", "unsure", "another"]
"""What a dialog shows of a call: all that names it, the start of that, too little to tell, or another call."""


@dataclass(frozen=True, eq=False)
class ToolCallNotice:
    """A call may come to a dialog that no hook can answer, or is over. This takes no reply."""

    use: AgentToolCall
    over: bool = False
    showing: Callable[[str], Showing] | None = None
    """It is given the screen. A dialect that knows its dialog this well can have a key pressed with nobody looking."""


@dataclass(frozen=True)
class GateQuery:
    """An agent that never asks wants to know how many seconds a gate gives the person. None means no gate."""

    tell: Callable[[float | None], Record]


Opening = ContextRequest | PreEdit | PermissionRequest | ToolCallNotice | GateQuery
