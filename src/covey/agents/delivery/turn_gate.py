"""The moments at which a turn waits, so that a feature can look at its folder while the agent leaves that alone."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from covey.workspace.pane import Pane, PaneRecord

if TYPE_CHECKING:
    from covey.agents.delivery.turns import Turn


class TurnGate:
    """A gate that holds nothing up. No method of a subclass raises, and none takes more than a few seconds."""

    async def before_typing(self, pane: Pane, turn: "Turn") -> None:
        """Wait before a prompt is pasted. This comes again if the paste has to be put off."""

    async def before_launch(self, record: PaneRecord) -> Callable[["Turn"], None]:
        """Wait before an agent is started with its prompt as an argument. Return what is to be given that turn."""
        return lambda turn: None

    async def before_hook_reply(self, pane: Pane) -> None:
        """Wait before an agent's hook is answered."""

    async def before_outcome(self, turn: "Turn") -> None:
        """Wait between the end of the agent's work and the moment at which callers hear of it."""
