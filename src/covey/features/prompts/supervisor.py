"""The extension point through which rooms limit and record prompts."""

from typing import Protocol

from covey.access.identity.callers import Caller
from covey.workspace.pane import Pane


class PromptSupervisor(Protocol):
    """What has a say in who may prompt, and hears of each prompt."""

    def check_may_prompt(self, caller: Caller) -> None:
        """Refuse a caller that may not hand out work."""

    def prompted(self, caller: Caller, pane: Pane, text: str, record: bool) -> None:
        """Hear of a prompt that has been queued. With `record`, even the owner's is to be shown to others."""
