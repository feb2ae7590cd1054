"""Making a worktree that is ready to use, as for a pane that is about to start."""

import os
from dataclasses import dataclass
from functools import partial

from covey.api.worktree_names import WorktreeNames
from covey.base.paths import inside
from covey.base.redact import redact
from covey.base.signals import background, until
from covey.features.panes.isolation import Isolation, MakeWorktree, NewWorktree, PaneIsolator
from covey.features.worktrees import naming
from covey.features.worktrees.create import WorktreeCreator, WorktreeSpec
from covey.features.worktrees.removed import RemovedWorktrees
from covey.features.worktrees.restore import WorktreeRestorer
from covey.features.worktrees.setup_runner import UNDER_WAY, SetupRunner, unready_file
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.trust import RepositoryTrust, UntrustedError
from covey.workspace.workspaces import Workspace


@dataclass
class Isolator(PaneIsolator, WorktreeNames):
    """Makes worktrees and runs their set-up."""

    worktrees: Worktrees
    creator: WorktreeCreator
    setups: SetupRunner
    trust: RepositoryTrust
    removed: RemovedWorktrees
    restorer: WorktreeRestorer

    async def plan(self, workspace: Workspace, cwd: str, agent: bool, asked: Isolation) -> MakeWorktree | None:
        wanted = asked.wanted
        if wanted is None:
            wanted = asked.base is not None or (agent and self.worktrees.settings(workspace.id).isolates)
        if not wanted:
            return None
        hint = naming.from_name(redact(asked.name or "")) or naming.from_task(redact(asked.hint or ""))
        spec = await self.creator.plan(workspace, cwd, asked.base, hint=hint)
        await self.trust.check_changing(spec.source)
        return partial(self._make_for_pane, spec)

    async def _make_for_pane(self, spec: WorktreeSpec) -> NewWorktree:
        made = await self.make(spec)
        cwd = os.path.normpath(os.path.join(made.path, spec.within))
        return NewWorktree(made.name, made.path, made.branch, cwd, self.setups.trouble(made))

    async def make(self, spec: WorktreeSpec) -> Worktree:
        return await self.setups.run(await self.creator.make(spec))

    def resume(self) -> None:
        """Go on with the worktrees that an earlier host was making."""
        for draft in self.worktrees.drafts.values():
            background(self._complete(draft))

    async def _complete(self, draft: Worktree) -> None:
        try:
            await self.worktrees.checkout(draft)
        except UntrustedError:
            await until(lambda: draft.repository in self.trust, self.trust.changed, timeout=None)
        if worktree := await self.creator.complete(draft):
            for restored in [one for one in self.removed if one.saved and one.saved == draft.restoring]:
                await self.restorer.discard(restored)
            await self.setups.run(worktree)

    async def folder_of(self, workspace: Workspace, name: str) -> str:
        return (await self.worktrees.find(workspace, name)).path

    def branches_by_name(self, workspace: int | None) -> dict[str, str]:
        return {one.name: one.branch for one in self.worktrees if workspace in (None, one.workspace)}

    def is_in_worktree(self, cwd: str) -> bool:
        return self.worktrees.holding(cwd) is not None

    def unready_file(self, cwd: str) -> str | None:
        worktree = self.worktrees.holding(cwd)
        return str(unready_file(worktree)) if worktree and worktree.setup in UNDER_WAY else None

    def removed_worktree(self, cwd: str) -> str | None:
        removed = self.removed.holding(cwd)
        return removed.worktree.name if removed else None

    def counterparts(self, folder: str) -> dict[str, str]:
        found: dict[str, str] = {}
        for one in (*self.worktrees, *(removed.worktree for removed in self.removed)):
            if inside(folder, one.origin) and not inside(folder, one.path):
                for top in (one.path, *one.earlier_paths):
                    found.setdefault(top + folder.removeprefix(one.origin), one.name)
        return found

    def variables(self, cwd: str) -> dict[str, str]:
        worktree = self.worktrees.holding(cwd)
        return worktree.variables if worktree else {}
