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
    """A chance to add text to what the model reads next."""

    add: Callable[[str], Record]


@dataclass(frozen=True)
class PreEdit:
    """A notice that the agent is about to change these files. It can be refused, with a reason for the model."""

    paths: tuple[str, ...]
    refuse: Callable[[str], Record]


@dataclass(frozen=True)
class PermissionRequest:
    """A request for the person's decision on a tool call. With no reply, the agent's own dialog decides."""

    use: AgentToolCall
    dialog: DialogMode
    allow: Callable[[list[list[str]]], Record]
    """The maker of the reply that allows the call, from the answers to any questions."""
    deny: Callable[[str], Record]


Showing = Literal["whole", "start", "unsure", "another"]
"""What a dialog shows of a call: all that names it, the start of that, too little to tell, or another call."""


@dataclass(frozen=True, eq=False)
class ToolCallNotice:
    """A hook's report that a tool call is starting, or is over. A dialog for that call cannot be answered by a hook."""

    use: AgentToolCall
    over: bool = False
    showing: Callable[[str], Showing] | None = None
    """A reader of the screen. A dialect that knows its dialog this well can have a key pressed unwatched."""


@dataclass(frozen=True)
class GateQuery:
    """A request from an agent with no dialogs of its own, to learn whether Covey's gate will ask in its place."""

    tell: Callable[[float | None], Record]
    """Makes the reply, from the seconds that the person gets to decide, or from None if there is no gate."""


HookRequest = ContextRequest | PreEdit | PermissionRequest | ToolCallNotice | GateQuery
