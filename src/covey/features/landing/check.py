"""Checking one commit's tree. Nothing here changes a branch or a working tree."""

import os
from dataclasses import dataclass, field, replace

from covey.base.errors import ChangedError
from covey.base.signals import Signal
from covey.base.subprocesses import ProgramResult
from covey.features.landing.check_run import CheckLogs, CheckRun
from covey.features.landing.scratch_folders import ScratchFolders
from covey.features.landing.scratch_tree import ScratchTree, detach, scratch_tree
from covey.features.worktrees.commands import WorktreeCommand
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git import interruptible
from covey.git.names import name_list
from covey.git.program import off_loop
from covey.store.settings_file import SettingsFile

MERGE_HOOK = "pre-merge-commit"


@dataclass
class Checks:
    """Runs checks and merge hooks, each on exactly the tree of a commit and with one worktree's dependencies."""

    worktrees: Worktrees
    folders: ScratchFolders
    logs: CheckLogs
    settings: SettingsFile
    wrote: Signal[()] = field(default_factory=Signal[()])
    """A run has more output, or has ended."""

    def new_run(self, heading: str) -> CheckRun:
        return CheckRun(self.logs, heading, self.wrote)

    async def run(self, run: CheckRun, check: WorktreeCommand, commit: str, worktree: Worktree) -> ProgramResult | None:
        """Run a check, and return how it ended if it failed. Raise if it passes but has changed a tracked file."""
        try:
            checkout = await self.worktrees.existing(worktree)
            async with scratch_tree(self.folders, commit, worktree, checkout, check.text) as tree:
                # The folder is about to go, so the paths in it are of use only as relative ones.
                prefix = tree.git.folder + os.sep

                async def take(data: bytes) -> None:
                    await run.take(data.replace(os.fsencode(prefix), b""))

                ran = await check.run(tree.folder, tree.git.env, self.settings.current.limits.check_seconds, take)
                if ran.code != 0:
                    return replace(ran, output=ran.output.replace(prefix, ""))
                await _refuse_edits(tree, "the check", worktree)
        finally:
            await run.end()
        return None

    async def run_merge_hook(self, commit: str, worktree: Worktree) -> None:
        """Raise if `pre-merge-commit` refuses a merge commit, or changes a tracked file."""
        checkout = await self.worktrees.existing(worktree)
        async with scratch_tree(self.folders, commit, worktree, checkout) as tree:
            # As in `git merge`, the hook finds the merge staged on top of its first parent.
            await off_loop(detach, tree.git, f"{commit}^")
            await interruptible.run_hook(tree.git.using(GIT_EDITOR=":"), MERGE_HOOK)
            await _refuse_edits(tree, f"the {MERGE_HOOK} hook", worktree)


async def _refuse_edits(tree: ScratchTree, author: str, worktree: Worktree) -> None:
    """Raise if tracked files have been edited, since what passed is then some other tree."""
    if edited := await off_loop(tree.edited):
        names = name_list(edited)
        raise ChangedError(
            f"{names} changed while {author} ran, so what passed is not what was committed, and nothing was "
            f"done. Make those changes in {worktree.name} first, or have {author} leave tracked files alone."
        )
