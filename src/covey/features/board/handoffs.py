"""Handing an attempt to another agent when its own is at a usage limit, if the run has asked for that."""

from collections.abc import Sequence
from dataclasses import dataclass

from covey.access.policy.policy import Group, Policy, Risk
from covey.agents.catalog import Catalog
from covey.agents.delivery.accounts import AccountLimits
from covey.agents.delivery.queue import TypingQueue
from covey.agents.delivery.turns import Turns
from covey.agents.detect.watchers import Watchers
from covey.base.errors import CoveyError
from covey.base.signals import until
from covey.features.board.attempts import Attempt, Attempts
from covey.features.limits.stops import Stops
from covey.features.panes.handoff import Handoffs
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes


def not_limited(agents: Sequence[str], limits: AccountLimits) -> list[str]:
    """Return those of some agents that have no account at a limit."""
    limited = {one.agent for one in limits.reached.values()}
    return [agent for agent in agents if agent not in limited]


@dataclass
class LimitHandoffs:
    """Moves the work of attempts on this machine, in their own panes and worktrees."""

    handoffs: Handoffs
    limits: AccountLimits
    stops: Stops
    attempts: Attempts
    panes: Panes
    watchers: Watchers
    queue: TypingQueue
    turns: Turns
    catalog: Catalog
    policy: Policy

    async def attend(self, attempt: Attempt) -> None:
        """Hand an attempt over each time that a limit holds it up, until this is cancelled or a handoff fails."""
        changes = self.limits.changed, self.stops.changed, self.turns.changed
        while attempt.options.handoff:
            await until(lambda: self._due(attempt), *changes, timeout=None)
            if (due := self._due(attempt)) is None:
                continue
            pane, agent = due
            caller = attempt.options.asker.caller(self.panes)
            try:
                self.policy.check(caller, "task", Group.HOST, Risk(amounts_to="new"))
                handoff = await self.handoffs.plan(caller, pane, self.catalog.named(agent))
                if self._due(attempt) != due:
                    continue
                await self.handoffs.make(handoff)
            except CoveyError as error:
                attempt.record(f"It could not be handed to {agent}, and waits for its own agent. {error}")
                self.attempts.save(attempt)
                return
            self.follow_agent(attempt)

    def is_limited(self, pane: Pane) -> bool:
        """Whether a pane waits for a limit's end, which is listed as a need of its own."""
        return pane.id in self.stops.by_pane or self.limits.on(self.watchers[pane]) is not None

    def follow_agent(self, attempt: Attempt) -> None:
        """Take note if an attempt's pane has come to run another agent, whoever handed it over."""
        pane = self.panes.get(attempt.pane)
        if pane and pane.record.agent and pane.record.agent != attempt.agent:
            attempt.record(f"It was handed from {attempt.agent} to {pane.record.agent}.")
            attempt.agent = pane.record.agent
            self.attempts.save(attempt)

    def _due(self, attempt: Attempt) -> tuple[Pane, str] | None:
        """Return an attempt's pane and the agent that should have it, if a limit holds up its work."""
        if not (attempt.options.handoff and self.limits.reached) or (pane := self.panes.get(attempt.pane)) is None:
            return None
        is_held_up = pane.id in self.stops.by_pane or any(one.is_parked for one in self.queue.of(pane)[:1])
        if not is_held_up or self.queue.is_carrying(pane.id) or not self.limits.on(self.watchers[pane]):
            return None
        free = not_limited(attempt.options.handoff, self.limits)
        return (pane, free[0]) if free else None
