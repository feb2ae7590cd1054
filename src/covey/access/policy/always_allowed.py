"""The agents' own tools that the owner has said to always allow. They are never saved."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from covey.access.approvals.cards import Choice, spelled_out
from covey.agents.detect.watcher import Watcher
from covey.agents.hooks.tool_call import AgentToolCall
from covey.base.signals import Signal


class Grant(NamedTuple):
    """The owner's word that one agent may always use one of its own tools."""

    agent: str
    tool: str
    pane: int | None
    """The pane that the grant holds in. None is every pane of that agent."""

    @property
    def name(self) -> str:
        return f"{self.agent}:{spelled_out(self.tool)}:{self.pane or 'all'}"


def _scopes(watcher: Watcher, use: AgentToolCall) -> dict[Grant, str]:
    """Return the grants that would cover a call, the narrower first, with what each says."""
    agent = watcher.agent
    pane = watcher.pane
    if agent is None or not use.tool or use.questions:
        return {}
    return {
        Grant(agent.id, use.tool, pane.id): f"Always allow {use.tool} in {pane.handle}",
        Grant(agent.id, use.tool, None): f"Always allow {use.tool} in every {agent.name} pane",
    }


class Grants:
    """The grants in force."""

    def __init__(self) -> None:
        self.changed: Signal[()] = Signal()
        self.all: dict[Grant, str] = {}

    def choices(self, watcher: Watcher, use: AgentToolCall) -> list[Choice]:
        """Return the lasting choices that a card for this call can offer."""
        return [
            Choice("here" if one.pane else "always", words, "allowed", repr(one), partial(self._remember, one, words))
            for one, words in _scopes(watcher, use).items()
        ]

    def covering(self, watcher: Watcher, use: AgentToolCall) -> str | None:
        """Return the words of the grant that allows this call, if one does."""
        return next((words for grant, words in _scopes(watcher, use).items() if grant in self.all), None)

    def _remember(self, grant: Grant, words: str) -> None:
        self.all[grant] = spelled_out(words)
        self.changed.emit()

    def forget(self, unwanted: Callable[[Grant], bool]) -> None:
        kept = {grant: words for grant, words in self.all.items() if not unwanted(grant)}
        if kept != self.all:
            self.all = kept
            self.changed.emit()
