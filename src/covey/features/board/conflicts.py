"""What the board tells the conflict radar of its worktrees."""

from collections.abc import Collection
from dataclasses import dataclass

from covey.features.board.attempts import Attempt, Attempts
from covey.features.worktrees.conflict_radar import ConflictHandler
from covey.features.worktrees.worktrees import Worktree


@dataclass
class BoardConflicts(ConflictHandler):
    """The board hands its worktrees' conflicts to their agents, and only one entry of a race ever lands."""

    attempts: Attempts

    def _attempts_in(self, worktrees: Collection[Worktree]) -> list[Attempt]:
        numbers = {one.id for one in worktrees}
        return [one for one in self.attempts if one.worktree in numbers and one.state.ending != "released"]

    def are_alternatives(self, worktrees: Collection[Worktree]) -> bool:
        holds = [one.hold for one in self._attempts_in(worktrees)]
        return len(holds) > len(set(holds))

    def resolves(self, worktrees: Collection[Worktree]) -> bool:
        return len(self._attempts_in(worktrees)) == len(worktrees)
