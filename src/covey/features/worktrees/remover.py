"""The service that removes worktrees. The git commands for that are in `remove.py`."""

from dataclasses import dataclass

from covey.base.errors import FileError
from covey.features.worktrees.create import RepositoryLocks
from covey.features.worktrees.remove import Consent, Removal, remove
from covey.features.worktrees.setup_runner import SetupRunner
from covey.features.worktrees.unsaved_work import UnsavedWork, find_unsaved_work
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.program import off_loop


@dataclass
class WorktreeRemover:
    """Finds what would be lost with a worktree, and removes it. Closing its panes is the caller's task."""

    worktrees: Worktrees
    setups: SetupRunner
    locks: RepositoryLocks

    async def unsaved_work(self, worktree: Worktree) -> UnsavedWork:
        try:
            return await off_loop(find_unsaved_work, worktree, await self.worktrees.checkout(worktree))
        except OSError as error:
            raise FileError(f"{error.filename} cannot be read: {error.strerror}.") from None

    async def remove(self, worktree: Worktree, consent: Consent) -> Removal:
        async with self.locks[worktree.repository]:
            worktree = self.worktrees.current(worktree)
            await self.setups.stop(worktree)
            try:
                removal = await off_loop(remove, worktree, await self.worktrees.checkout(worktree), consent)
            except OSError as error:
                raise FileError(f"Nothing was removed, as {error.filename} cannot be read: {error.strerror}.") from None
            self.worktrees.forget(worktree)
        return removal
