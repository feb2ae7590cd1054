"""Taking on a worktree that Covey did not make."""

import os
import time
from dataclasses import dataclass, replace

from covey.base.errors import AlreadyExistsError, FileError, NotFoundError, UnsupportedError
from covey.base.paths import inside
from covey.features.worktrees import naming
from covey.features.worktrees.branches import Branches, fork_point, starting_point
from covey.features.worktrees.create import RepositoryLocks, WorktreeCreator
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.checkout import locate
from covey.git.discovery import discover, other_worktrees
from covey.git.names import short_ref
from covey.git.program import Git, off_loop
from covey.workspace.workspaces import Workspace


@dataclass
class WorktreeAdopter:
    """Finds a repository's other worktrees, and adopts them. That changes none of their files, and runs no set-up."""

    worktrees: Worktrees
    creator: WorktreeCreator
    locks: RepositoryLocks

    async def adoptable(self, workspace: Workspace) -> list[str]:
        """Return the paths of the worktrees that git lists in a workspace's repository, and Covey does not."""
        known = {one.path for one in (*self.worktrees, *self.worktrees.drafts.values())}
        return [path for path in await off_loop(other_worktrees, workspace.folder) if path not in known]

    async def plan(self, workspace: Workspace, folder: str, name: str | None, base: str | None) -> Worktree:
        """Check that the worktree around a folder can be adopted, and return the record that it would have."""
        source = await off_loop(locate, workspace.folder, await self.worktrees.environment(workspace.id))
        checkout = await off_loop(locate, folder, source.git.env)
        if checkout.repository != source.repository:
            raise NotFoundError(f"{checkout.top} is no worktree of the repository in {workspace.name}.")
        if inside(workspace.folder, checkout.top) or checkout.gitdir == checkout.repository:
            raise UnsupportedError(f"{checkout.top} is your own working tree; only another can be adopted.")
        if not (await off_loop(discover, checkout.top)).is_linked:
            raise NotFoundError(f"Git does not list {checkout.top}; if it was moved, run `git worktree repair` in it.")
        names = [naming.checked(name)] if name else naming.candidates(naming.from_name(os.path.basename(checkout.top)))
        taken = self.creator.names_in(workspace)
        free_name = next((one for one in names if one.casefold() not in taken), None)
        if free_name is None:
            raise AlreadyExistsError(f"There is already a worktree {name}; choose another name.")
        base_ref, base_commit = await off_loop(starting_point, source.git, base)
        branch, start = await off_loop(_branch_and_start, checkout.git, free_name, base_ref, base_commit)
        origin, prefix = self.creator.origin_of(workspace, source)
        return Worktree(
            id=0,
            workspace=workspace.id,
            name=free_name,
            path=checkout.top,
            prefix=prefix,
            gitdir=checkout.gitdir,
            repository=checkout.repository,
            origin=origin,
            branch=branch,
            base=base_ref,
            start=start,
            port=0,
            created=time.time(),
            owns_branch=False,
        )

    async def adopt(self, workspace: Workspace, planned: Worktree) -> Worktree:
        async with self.locks[planned.repository]:
            if known := next((one for one in self.worktrees if one.gitdir == planned.gitdir), None):
                if await off_loop(known.is_registered):
                    raise AlreadyExistsError(f"Covey knows that worktree already, as {known.name}.")
                self.worktrees.forget(known)
            if planned.name.casefold() in self.creator.names_in(workspace):
                raise AlreadyExistsError(f"There is already a worktree {planned.name}; choose another name.")
            try:
                await off_loop(planned.mark)
            except OSError as error:
                raise FileError(f"{planned.path} cannot be adopted: {error.strerror}.") from None
            return self.worktrees.save(replace(planned, port=self.creator.free_port()))


def _branch_and_start(git: Git, name: str, base_ref: str | None, base_commit: str) -> tuple[str, str]:
    """Return a worktree's branch, and where it left its base. On a detached HEAD, that is a branch that is free."""
    if ref := git.maybe("symbolic-ref", "-q", "HEAD"):
        return short_ref(ref), fork_point(git, ref, base_ref, base_commit)
    return Branches.of(git).free_name_for(name), fork_point(git, "HEAD", base_ref, base_commit)
