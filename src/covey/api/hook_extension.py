"""The extension point through which rooms reach an agent by its hooks."""

from typing import Protocol

from covey.agents.hooks.requests import ContextRequest, PreEdit
from covey.agents.json_access import Record
from covey.api.connection import Unconfirmed
from covey.workspace.pane import Pane


class HookExtension(Protocol):
    """What answers those of an agent's hooks that are not about its dialogs."""

    def heard(self, pane: Pane) -> None:
        """Note that one of the pane's hooks has run."""

    async def edit(self, pane: Pane, request: PreEdit) -> Record | None:
        """Return the reply that refuses an edit, if it is to be refused."""

    def context(self, pane: Pane, request: ContextRequest) -> tuple[Record | None, Unconfirmed | None]:
        """Return the reply that adds to the agent's context, if there is anything to add."""

    async def until_wake(self, pane: Pane) -> bool:
        """Wait until the agent should be woken. False means that this hook is no longer needed."""

    def wake_text(self, pane: Pane) -> tuple[str, Unconfirmed | None]:
        """Return what to wake the agent with."""
