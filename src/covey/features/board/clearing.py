"""Closing the panes of an attempt that is over, and removing its worktree. No work is lost by either."""

import asyncio
from dataclasses import dataclass

from covey.base.errors import CoveyError
from covey.features.board import attachments
from covey.features.landing.removal import LandedRemover
from covey.features.worktrees.agents import WorktreeAgents
from covey.features.worktrees.remove import Consent, WorktreeRemover
from covey.features.worktrees.worktrees import Worktree
from covey.workspace.closing import Closer
from covey.workspace.pane import Pane


@dataclass(frozen=True)
class Cleared:
    """What has become of a worktree."""

    sentence: str
    needs_person: bool = False
    """Whether something is left that the person has to clear away."""


@dataclass
class WorktreeClearer:
    """Clears worktrees away, in two steps, since an agent may write the last of its record only as it exits."""

    landed: LandedRemover
    remover: WorktreeRemover
    agents: WorktreeAgents
    closer: Closer

    async def close_panes(self, worktree: Worktree, has_landed: bool, own: int | None) -> Cleared | None:
        """Close a worktree's panes, unless one is in use. Agents whose work is given up are ended even so."""
        panes = [pane for pane in self.agents.panes_in(worktree) if isinstance(pane, Pane) and not pane.composed]
        try:
            if not has_landed:
                await self.closer.close([pane for pane in panes if pane.id == own or pane.record.answer_file])
            await self.landed.close_idle_panes(worktree)
        except CoveyError as error:
            return _kept(worktree, error)
        return None

    async def remove(self, worktree: Worktree, has_landed: bool) -> Cleared:
        """Remove a worktree. Work that has not landed is saved first, and ignored files that matter keep it."""
        await asyncio.to_thread(attachments.take_from_worktree, worktree.folder)
        try:
            if has_landed:
                return Cleared(await self.landed.remove_if_unused(worktree))
            return Cleared((await self.remover.remove(worktree, Consent(force=True, ignored=()))).sentence)
        except CoveyError as error:
            return _kept(worktree, error)


def _kept(worktree: Worktree, error: CoveyError) -> Cleared:
    return Cleared(f"The worktree {worktree.name} is kept: {error}", needs_person=True)
