"""Bringing a removed worktree back, with the work that was saved from it."""

import os
import shutil
import time
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial

from covey.base.errors import FileError, NotFoundError
from covey.features.worktrees import naming, populate, saved_work
from covey.features.worktrees.branches import Branches, checked_out_in
from covey.features.worktrees.create import RepositoryLocks, WorktreeCreator
from covey.features.worktrees.removed import RemovedWorktree, RemovedWorktrees
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.checkout import heads, locate
from covey.git.program import Git, off_loop
from covey.git.trust import RepositoryTrust
from covey.workspace.workspaces import Workspace


@dataclass
class WorktreeRestorer:
    """Restores removed worktrees. Running their set-up is the caller's task."""

    worktrees: Worktrees
    removed: RemovedWorktrees
    creator: WorktreeCreator
    locks: RepositoryLocks
    trust: RepositoryTrust

    async def restore(self, workspace: Workspace, removed: RemovedWorktree) -> Worktree:
        """Make a worktree again, under its old name, path and branch as far as those are free."""
        old = removed.worktree
        source = await off_loop(locate, old.origin, await self.worktrees.environment(workspace.id))
        async with self.locks[source.repository]:
            await self.trust.check_changing(source)
            if all(one.id != removed.id for one in self.removed):
                raise NotFoundError(f"The worktree {old.name} has been restored meanwhile.")
            folder = await self.creator.place(old.source_folder, source.repository)
            try:
                draft, from_ref = await off_loop(_draft, removed, source.git, folder, self.creator.names_in(workspace))
            except OSError as error:
                raise FileError(f"{error.filename} cannot be read: {error.strerror}.") from None
            draft = replace(draft, workspace=workspace.id, repository=source.repository)
            made = await self.creator.build(
                draft, partial(populate.build, source=source.git, within=".", from_ref=from_ref)
            )
            await self.discard(removed)
        return made

    async def discard(self, removed: RemovedWorktree) -> None:
        """Forget a worktree that has been restored, and delete the copy of its work if that could be put back."""
        self.removed.forget(removed)
        await self.worktrees.synced()
        if removed.saved:
            await off_loop(_delete_if_restorable, removed.saved)


def _delete_if_restorable(folder: str) -> None:
    if saved_work.is_saved(folder):
        shutil.rmtree(folder, ignore_errors=True)


def _draft(removed: RemovedWorktree, git: Git, folder: str, taken: Collection[str]) -> tuple[Worktree, str]:
    """Return the draft that restores a worktree, and the branch or commit to check out. It blocks."""
    old = removed.worktree
    saved = removed.saved if removed.saved and saved_work.is_saved(removed.saved) else None
    if saved:
        saved_work.bring_objects(saved, git)
    name, path = _free_place(old, git, folder, taken)
    earlier = [one for one in (*old.earlier_paths, old.path) if one != path]
    draft = replace(old, id=0, name=name, path=path, gitdir="", setup="none", earlier_paths=earlier, restoring=saved)
    draft = replace(draft, created=time.time())
    tip = git.commit(f"refs/heads/{old.branch}")
    from_commit = git.commit(removed.tip) or tip or git.commit(old.base) or old.start
    if tip is None:
        return replace(draft, owns_branch=True), from_commit
    # Put on a later commit, the saved files would undo that commit's changes.
    if checked_out_in(git, old.branch) or (saved and tip != removed.tip):
        return replace(draft, branch=Branches.of(git).free_name_for(name), owns_branch=True), from_commit
    return draft, f"refs/heads/{old.branch}"


def _free_place(old: Worktree, git: Git, folder: str, taken: Collection[str]) -> tuple[str, str]:
    """Return a name and a path. Agents find their conversations by the path, so the old one comes first."""
    listed = heads(git)

    def path_for(name: str) -> str | None:
        paths = [old.path, f"{folder}/{name}"]
        return next((path for path in paths if not os.path.lexists(path) and path not in listed), None)

    names = (name for name in naming.candidates(old.name) if name.casefold() not in taken)
    return next((name, path) for name in names if (path := path_for(name)))
