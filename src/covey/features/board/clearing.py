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


@dataclass(frozen=True)
class Cleared:
    """What has become of a worktree."""

    sentence: str
    is_kept: bool = False


@dataclass
class WorktreeClearer:
    """Clears worktrees away, in two steps, since an agent may write the last of its record only as it exits."""

    landed: LandedRemover
    remover: WorktreeRemover
    agents: WorktreeAgents
    closer: Closer

    async def close_panes(self, worktree: Worktree, has_landed: bool) -> Cleared | None:
        """Close a worktree's panes. After a landing, one that is in use keeps them all, and the worktree too."""
        try:
            if has_landed:
                await self.landed.close_idle_panes(worktree)
            else:
                await self.closer.close(self.agents.panes_in(worktree))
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
    return Cleared(f"The worktree {worktree.name} is kept: {error}", is_kept=True)
