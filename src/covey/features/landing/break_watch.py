"""The switch that looks for worktrees which break together whenever an agent comes to rest."""

import asyncio
from dataclasses import dataclass, field

from covey.access.approvals.queue import Approval, Approvals
from covey.agents.detect.attention import Attention, AttentionMoment
from covey.base.errors import CoveyError
from covey.base.signals import background
from covey.features.landing.breaks import Breaks
from covey.features.landing.entries import Entries
from covey.features.landing.entry import Entry
from covey.features.worktrees.agents import WorktreeAgents
from covey.features.worktrees.commands import FILE
from covey.features.worktrees.worktrees import Worktrees
from covey.workspace.pane import Pane

# Agents that were given one prompt come to rest within moments of each other.
SETTLE_SECONDS = 1.0


@dataclass
class BreakWatch:
    """Runs one search at a time, among the worktrees in which no agent is in a turn."""

    worktrees: Worktrees
    agents: WorktreeAgents
    breaks: Breaks
    attention: Attention
    entries: Entries
    approvals: Approvals
    _due: set[int] = field(default_factory=set)
    _watched: set[int] = field(default_factory=set)
    """The workspaces whose switch is on."""
    _task: asyncio.Task[None] | None = None

    def __post_init__(self) -> None:
        self.attention.happened.connect(self._on_state_changed)
        self.entries.ended.connect(self._on_landing_ended)
        self.approvals.progressed.connect(self._on_card)
        self.worktrees.changed.connect(self.follow_switches)

    def follow_switches(self) -> None:
        """Look at each workspace whose switch has just been turned on, as they all have for a new host."""
        workspaces = {worktree.workspace for worktree in self.worktrees}
        was_on = self._watched
        self._watched = {number for number in workspaces if self.worktrees.settings(number).checks_together}
        for number in was_on - self._watched:
            self.breaks.note_trouble(number, None)
        for number in self._watched - was_on:
            self._look_soon(number)

    def _on_state_changed(self, pane: Pane, moment: AttentionMoment | None) -> None:
        is_at_rest = self._watched and not pane.closed and self.attention[pane].state in ("idle", "exited")
        if is_at_rest and self.agents.watchers[pane].agent and (worktree := self.worktrees.holding(pane.record.cwd)):
            self._look_soon(worktree.workspace)

    def _on_landing_ended(self, entry: Entry) -> None:
        if entry.outcome and entry.outcome.verdict == "merged":
            self.breaks.forget(entry.path)
            self._look_soon(entry.workspace)

    def _on_card(self, approval: Approval) -> None:
        if approval.card.caller.key == FILE and approval.granted:
            for number in self._watched:
                self._look_soon(number)

    def _look_soon(self, workspace: int) -> None:
        if workspace in self._watched:
            self._due.add(workspace)
            self._task = self._task or background(self._work())

    async def _work(self) -> None:
        try:
            while self._due:
                await asyncio.sleep(SETTLE_SECONDS)
                due = self._due & self._watched
                self._due = set()
                for workspace in due:
                    await self._look(workspace)
        finally:
            self._task = None

    async def _look(self, workspace: int) -> None:
        own = [one for one in self.worktrees if one.workspace == workspace and not one.is_foreign]
        at_rest = [one for one in own if not self.agents.in_turn(one)]
        if len(at_rest) < 2:
            return
        try:
            trouble = " ".join((await self.breaks.check_now(at_rest, afresh=False)).unchecked)
        except (CoveyError, OSError) as error:
            trouble = f"The worktrees could not be checked together. {error}"
        self.breaks.note_trouble(workspace, trouble or None)
