"""The choices that a run or a race is made with."""

from dataclasses import dataclass
from typing import Literal

from covey.access.identity.callers import OWNER, Caller, Guest
from covey.features.landing.entry import Asker

Land = Literal["ask", "merge", "pr"]
DEFAULT_PARALLEL = 3
MAX_PARALLEL = 50
DEFAULT_TRIES = 3
MAX_TRIES = 10
DEFAULT_WAITING = 10
MAX_WAITING = 200
MAX_BUDGET = 1_000_000


@dataclass(frozen=True)
class WorkOptions:
    """How one attempt is taken from its start to its base."""

    asker: Asker
    """The caller with whose rights the board acts."""
    workspace: int
    base: str
    """The whole ref of the local branch that the work is for."""
    land: Land = "ask"
    reviewers: tuple[str, ...] = ()
    """The agent that reviews, and then those that stand in for it where it has done the work itself."""
    check: str | None = None
    """The check that was given in place of the workspace's."""
    no_check: bool = False
    tries: int = DEFAULT_TRIES
    """How often a failed check, review notes or a conflict go back to the agent."""
    handoff: tuple[str, ...] = ()
    """The agents that take over, in this order, from one that is at a usage limit."""
    depth: int = 0
    """How many starters stand between the board's agents and the owner."""

    def speaker(self, task: int) -> Caller:
        """Return who asks a reviewer or a judge. An agent would be mailed the answer, and have them as its helpers."""
        return OWNER if self.asker.is_owner else Guest(f"board task {task}", f"the board, for task {task}")

    def reviewer_for(self, agent: str) -> str | None:
        others = (one for one in self.reviewers if one != agent)
        return next(others, self.reviewers[0] if self.reviewers else None)


@dataclass(frozen=True)
class RunOptions:
    """Which agents a run starts, where, and how many."""

    work: WorkOptions
    agents: tuple[str, ...]
    parallel: int = DEFAULT_PARALLEL
    max_waiting: int = DEFAULT_WAITING
    """The most tasks that may wait for the person's decision, or in pull requests."""
    machines: tuple[str | None, ...] = (None,)
    """The names of the machines that the agents work on. None stands for this one."""
    budget: float | None = None
    """The US dollars, at list prices, after which nothing new is started."""
