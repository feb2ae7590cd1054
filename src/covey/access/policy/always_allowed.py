"""The agents' own tools that the owner has said to always allow. They are never saved."""

from dataclasses import dataclass, field
from functools import partial

from covey.access.approvals.cards import Choice, spelled_out
from covey.access.approvals.remembered import Remembered
from covey.agents.detect.watcher import Watcher
from covey.agents.hooks.tool_call import AgentToolCall


@dataclass(frozen=True)
class Grant:
    """The owner's word that one agent may always use one of its own tools."""

    agent: str
    tool: str
    pane: int | None
    """The pane that the grant holds in. None is every pane of that agent."""
    words: str = field(compare=False, repr=False)

    @property
    def name(self) -> str:
        return f"{self.agent}:{spelled_out(self.tool)}:{self.pane or 'all'}"


def _possible_grants(watcher: Watcher, use: AgentToolCall) -> list[Grant]:
    """Return the grants that would cover a call, the narrower first."""
    agent = watcher.agent
    pane = watcher.pane
    if agent is None or not use.tool or use.questions:
        return []
    return [
        Grant(agent.id, use.tool, pane.id, f"Always allow {use.tool} in {pane.handle}"),
        Grant(agent.id, use.tool, None, f"Always allow {use.tool} in every {agent.name} pane"),
    ]


class Grants(Remembered[Grant]):
    """The grants in force."""

    def choices(self, watcher: Watcher, use: AgentToolCall) -> list[Choice]:
        """Return the lasting choices that a card for this call can offer."""
        return [
            Choice("here" if one.pane else "always", one.words, "allowed", repr(one), partial(self.remember, one))
            for one in _possible_grants(watcher, use)
        ]

    def covering(self, watcher: Watcher, use: AgentToolCall) -> str | None:
        """Return the words of the grant that allows this call, if one does."""
        return next((grant.words for grant in _possible_grants(watcher, use) if grant in self.all), None)
