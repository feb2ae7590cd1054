"""The extension point through which the landing queue's check finds worktrees that break together."""

from dataclasses import dataclass, field
from typing import Protocol, Self

from pydantic import BaseModel

from covey.base.signals import Signal
from covey.features.worktrees.worktrees import Worktree


class Break(BaseModel):
    """Worktrees whose merge fails the check, although it passes with any one of them left out."""

    worktrees: list[str]
    paths: list[str]
    output: str
    """The end of what the check wrote."""

    @classmethod
    def of(cls, worktrees: list[Worktree], output: str) -> Self:
        ordered = sorted(worktrees, key=lambda one: one.id)
        return cls(worktrees=[one.name for one in ordered], paths=[one.path for one in ordered], output=output)

    def names(self) -> str:
        return " and ".join(self.worktrees)


@dataclass
class BreakReport:
    """What one search found."""

    breaks: list[Break] = field(default_factory=list)
    failing: list[Break] = field(default_factory=list)
    """The worktrees that fail the check by themselves."""
    unchecked: list[str] = field(default_factory=list)
    """The reasons why the search may have missed something."""


class BreakFinder(Protocol):
    """What worktrees need of the check."""

    changed: Signal[()]

    def known(self, among: list[Worktree]) -> list[Break]:
        """Return what the last search found of some worktrees."""

    def trouble(self, workspace: int) -> str | None:
        """Return why the last search that a workspace's switch began was not complete."""

    async def check_now(self, among: list[Worktree]) -> BreakReport:
        """Run the check on the trial merge of some worktrees, and on parts of it if that fails."""
