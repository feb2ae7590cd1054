"""Checking one commit's tree. Nothing here changes a branch or a working tree."""

import os
from dataclasses import replace

from covey.base.errors import ChangedError
from covey.base.subprocesses import ProgramResult
from covey.features.landing.scratch_folders import ScratchFolders
from covey.features.landing.scratch_tree import ScratchTree, detach, scratch_tree
from covey.features.worktrees.commands import WorktreeCommand
from covey.features.worktrees.worktrees import Worktree
from covey.git import interruptible
from covey.git.checkout import Checkout
from covey.git.names import name_list
from covey.git.program import off_loop

MERGE_HOOK = "pre-merge-commit"


async def check_commit(
    folders: ScratchFolders,
    worktree: Worktree,
    checkout: Checkout,
    commit: str,
    check: WorktreeCommand | None,
    merge_hook: bool,
) -> ProgramResult | None:
    """Run a check on exactly the tree of a commit, with the worktree's dependencies. Returns the run if it failed.

    With `merge_hook`, the commit is a merge that `pre-merge-commit` must allow first. It raises if that refuses, or if
    either of the two changes a tracked file.
    """
    if not check and not merge_hook:
        return None
    async with scratch_tree(folders, commit, worktree, checkout, check.text if check else "") as tree:
        if merge_hook:
            # As in `git merge`, the hook finds the merge staged on top of its first parent.
            await off_loop(detach, tree.git, f"{commit}^")
            await interruptible.run_hook(tree.git.using(GIT_EDITOR=":"), MERGE_HOOK)
            await off_loop(detach, tree.git, commit)
            await _refuse_edits(tree, f"the {MERGE_HOOK} hook", worktree)
        if check:
            ran = await check.run(tree.folder, tree.git.env)
            if ran.code:
                # The folder is about to go, so the paths in it are of use only as relative ones.
                return replace(ran, output=ran.output.replace(tree.git.folder + os.sep, ""))
            await _refuse_edits(tree, "the check", worktree)
    return None


async def _refuse_edits(tree: ScratchTree, author: str, worktree: Worktree) -> None:
    """Raise if tracked files have been edited, since what passed is then some other tree."""
    if edited := await off_loop(tree.edited):
        names = name_list(edited)
        raise ChangedError(
            f"{names} changed while {author} ran, so what passed is not what would be merged, and nothing was "
            f"merged. Make those changes in {worktree.name} first, or have {author} leave tracked files alone."
        )
