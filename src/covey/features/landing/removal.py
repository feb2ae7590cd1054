"""Removing a worktree whose work has landed, as `finish --remove` asks."""

from dataclasses import dataclass

from covey.access.policy.policy import Group, Policy, Risk
from covey.agents.detect.watchers import Watchers
from covey.base.errors import BusyError, CoveyError
from covey.base.ids import Sentence
from covey.features.landing.entry import Entry
from covey.features.worktrees.agents import WorktreeAgents
from covey.features.worktrees.remove import Consent, WorktreeRemover, check_removable
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.workspace.closing import Closer
from covey.workspace.pane import AnyPane, Pane
from covey.workspace.panes import Panes

_NOTHING_MAY_GO = Consent(force=False, ignored=())


@dataclass
class LandedRemover:
    """Removes a worktree and closes its idle panes, if nothing would be lost or cut short by that."""

    worktrees: Worktrees
    remover: WorktreeRemover
    agents: WorktreeAgents
    watchers: Watchers
    closer: Closer
    panes: Panes
    policy: Policy

    async def remove(self, entry: Entry) -> str:
        """Return a sentence that says what was removed, or why nothing was."""
        if all(one.id != entry.worktree for one in self.worktrees):
            return f"Removed the worktree {entry.name}."
        worktree = self.worktrees.with_id(entry.worktree, entry.name)
        try:
            self.policy.check(entry.asker.caller(self.panes), "finish", Group.HOST, Risk(amounts_to="worktree"))
            return await self.remove_if_unused(worktree)
        except CoveyError as error:
            return Sentence("The worktree is kept: ", error.sentence)

    async def remove_if_unused(self, worktree: Worktree) -> str:
        """Return a sentence that says what was removed, or raise why nothing was."""
        check_removable(worktree, await self.remover.unsaved_work(worktree), _NOTHING_MAY_GO)
        await self.close_idle_panes(worktree)
        return (await self.remover.remove(worktree, _NOTHING_MAY_GO)).sentence

    async def close_idle_panes(self, worktree: Worktree) -> None:
        """Close all of a worktree's panes, or raise and close none if one is in use."""
        panes = self.agents.panes_in(worktree)
        working = self.agents.in_turn(worktree)
        for pane in panes:
            if pane in working or self._is_in_use(pane):
                raise BusyError(f"{pane.handle} is in use there.")
        if panes:
            await self.closer.close(panes)

    def _is_in_use(self, pane: AnyPane) -> bool:
        if pane.record.draft is not None or pane.record.address:
            return True
        if not isinstance(pane, Pane):
            return False
        judgement = self.watchers[pane].judge_now()
        has_text = judgement.box == "draft" or bool(pane.composed) or bool(self.agents.queue.of(pane))
        return judgement.state != "idle" or has_text
