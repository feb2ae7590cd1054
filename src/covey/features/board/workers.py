"""Where an attempt's agent works: in the attempt's own worktree, or on a linked machine."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from covey.agents.delivery.turns import Turn
from covey.agents.detect.watchers import Watchers
from covey.base.ids import Sentence
from covey.base.signals import Throttle, background
from covey.features.board import attachments
from covey.features.board.agent_panes import AgentPanes, Prompt
from covey.features.board.attempt_machine import TurnEnded
from covey.features.board.attempts import Attempt, Attempts
from covey.features.board.handoffs import LimitHandoffs
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.checkout import operation_in_progress
from covey.git.program import off_loop
from covey.workspace.panes import Panes

# Every prompt is held for a moment while its agent starts, which is not worth saying.
_HELD_SECONDS = 3


def ending_of(turn: Turn) -> tuple[TurnEnded, float]:
    """Return how a turn ended, and the seconds that its agent worked on it."""
    seconds = turn.ended - turn.typed if turn.ended and turn.typed else 0
    return TurnEnded(turn.status, turn.reason and str(turn.reason), turn.reply, turn.id), seconds


class Worker(Protocol):
    """What the steps need of an attempt's agent. Turns and panes have the ids of the agent's own machine."""

    async def prompt(
        self, attempt: Attempt, worktree: Worktree, prompt: Prompt, files: Mapping[str, bytes]
    ) -> tuple[int, int]:
        """Give the agent a prompt and the task's files, unless it has had them. Return its pane and the turn."""

    async def turn_end(self, attempt: Attempt, turn: int) -> tuple[TurnEnded, float]:
        """Wait for a turn to end, and return what `ending_of` does."""

    async def next_turn(self, attempt: Attempt, pane: int, after: int) -> int:
        """Wait for a turn that someone else begins."""

    async def bring_work(self, attempt: Attempt, worktree: Worktree) -> str | None:
        """Wait until the agent is at rest and its work is in the worktree. Return the merge or rebase left open."""

    def base_name(self, attempt: Attempt, worktree: Worktree) -> str:
        """Return the name by which the agent knows the base."""


@dataclass
class LocalWorker(Worker):
    """An agent on this machine."""

    agent_panes: AgentPanes
    attempts: Attempts
    worktrees: Worktrees
    panes: Panes
    watchers: Watchers
    handoffs: LimitHandoffs

    async def prompt(
        self, attempt: Attempt, worktree: Worktree, prompt: Prompt, files: Mapping[str, bytes]
    ) -> tuple[int, int]:
        if files:
            await asyncio.to_thread(attachments.put_in_worktree, worktree.folder, files)
        caller = attempt.options.asker.caller(self.panes)
        turn = await self.agent_panes.prompt(caller, self.worktrees.current(worktree), prompt)
        return turn.pane, turn.id

    async def turn_end(self, attempt: Attempt, turn: int) -> tuple[TurnEnded, float]:
        held: str | None = None

        def note() -> None:
            pane = self.panes.get(attempt.pane)
            is_blocked = pane is not None and self.watchers[pane].judgement.state == "blocked"
            is_being_set_up = pane is not None and self.watchers[pane].prompts_wait_for is not None
            is_limited = pane is not None and self.handoffs.is_limited(pane)
            is_silent = not (is_blocked or is_being_set_up or is_limited)
            self.attempts.note(attempt, Sentence("It waits, because ", held or "", "."), is_silent)

        noting = Throttle(note)

        def on_wait(why: str | None) -> None:
            nonlocal held
            held = why
            if why:
                noting.ask(_HELD_SECONDS)
            else:
                noting.cancel()
                self.attempts.note(attempt, None)

        attending = background(self.handoffs.attend(attempt))
        try:
            ended = await self.agent_panes.turn_end(turn, on_wait)
            self.handoffs.follow_agent(attempt)
            return ending_of(ended)
        finally:
            attending.cancel()
            noting.cancel()

    async def next_turn(self, attempt: Attempt, pane: int, after: int) -> int:
        return await self.agent_panes.next_turn(pane, after)

    async def bring_work(self, attempt: Attempt, worktree: Worktree) -> str | None:
        await self.agent_panes.until_at_rest(worktree)
        return await off_loop(operation_in_progress, await self.worktrees.existing(worktree))

    def base_name(self, attempt: Attempt, worktree: Worktree) -> str:
        return worktree.base_name
