"""The extension point through which `diff` learns what one turn changed."""

from dataclasses import dataclass
from typing import Protocol

from covey.access.policy.policy import Risk
from covey.api.tool import Call
from covey.git.diff import StoredCommit


@dataclass(frozen=True)
class TurnComparison:
    """The files that a turn changed, before and after it."""

    top: str
    old: str | None
    new: StoredCommit | None
    """None if the turn changed nothing that was kept."""
    left_out: list[str]
    """The changed files whose contents were not kept."""
    cautions: list[str]
    """Why some of the changes may not be the turn's own."""


class TurnChanges(Protocol):
    """The record of what turns changed."""

    def risk(self, call: Call, turn: int, name: str | None) -> Risk:
        """Return the risk of showing a caller this turn, or raise unless it is of the named pane or worktree."""

    async def compare(self, turn: int) -> TurnComparison:
        """Return what a turn changed, or raise if that is not known."""
