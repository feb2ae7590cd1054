"""Getting an entry ready for its turn: looking for what stands in its way, and committing its work.

The commit is on no branch, so a failure, a cancel or the host's end leaves the branch and the index as they were.
"""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Protocol

from covey.base.errors import BusyError, ChangedError
from covey.features.landing import merge_preview, outcomes
from covey.features.landing.check import MERGE_HOOK
from covey.features.landing.entry import Entry, Outcome, Work
from covey.features.landing.merge_preview import MergePreview
from covey.features.landing.scratch_folders import ScratchFolders
from covey.features.landing.scratch_tree import detach, scratch_tree
from covey.features.landing.screening import MergeFinding, screen
from covey.features.landing.working_files import WorkingFiles, read_files
from covey.features.worktrees.agents import WorktreeAgents
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git import committing, interruptible
from covey.git.committing import WorkCommit
from covey.git.program import off_loop
from covey.git.replayed import ReplayedCommits
from covey.git.snapshots.snapshots import Snapshots
from covey.git.strategies import own_commits
from covey.git.trial_merge import trial_merge
from covey.workspace.panes import Panes

COMMITS_AT_ONCE = 4
"""Commit hooks can be as heavy as a check, so twenty worktrees do not all run theirs at once."""


def default_message(worktree: Worktree) -> str:
    return worktree.title or f"Finish {worktree.name}"


class OtherUse(Protocol):
    """The extension point for other features that commit a worktree's files."""

    def check_free(self, worktree: Worktree) -> None:
        """Raise if a worktree is being committed there just now."""


@dataclass
class Preparer:
    """Takes an entry through `preview`, `obstacle` and `commit`, in that order."""

    worktrees: Worktrees
    replayed: ReplayedCommits
    snapshots: Snapshots
    folders: ScratchFolders
    agents: WorktreeAgents
    panes: Panes
    other_uses: list[OtherUse]
    _slots: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(COMMITS_AT_ONCE))

    async def preview(self, entry: Entry, approved: bool) -> MergePreview:
        """Work out the merge from the files as they are now. Merge drivers run only if it is `approved`."""
        worktree = self.worktrees.with_id(entry.worktree, entry.name)
        for use in self.other_uses:
            use.check_free(worktree)
        checkout = await self.worktrees.existing(worktree)
        replayed = self.replayed.all
        preview = await off_loop(
            merge_preview.preview_merge, worktree, checkout, self.snapshots, entry.options, replayed, approved
        )
        _check_seen(entry, preview)
        entry.target = preview.target
        entry.uncommitted = len(preview.uncommitted)
        entry.snapshot = entry.snapshot or preview.snapshot.commit
        return preview

    def turn_in_the_way(self, entry: Entry, preview: MergePreview) -> Outcome | None:
        """Return the outcome if the worktree's files may be half-written, unless the caller has forced it."""
        # An agent that asks for its own work to be finished is in a turn, but has said that these files are ready.
        is_as_asked = preview.snapshot.commit == entry.snapshot and not entry.hand_overs
        vouching = entry.asker.caller(self.panes).pane if is_as_asked else None
        working = self.agents.in_turn(self.worktrees.with_id(entry.worktree, entry.name))
        handles = [pane.handle for pane in working if pane is not vouching]
        return outcomes.in_a_turn(entry, handles) if handles and not entry.options.force else None

    async def obstacle(self, entry: Entry, preview: MergePreview) -> Outcome | None:
        """Return what ends the attempt, as far as can be told without running a hook or the check."""
        is_conflict = preview.trial.conflicts and not preview.brings_nothing
        if is_conflict:
            return outcomes.conflict(entry, preview.trial.conflicts)
        if in_a_turn := self.turn_in_the_way(entry, preview):
            return in_a_turn
        if preview.brings_nothing:
            return outcomes.nothing(entry)
        git = preview.snapshot.git
        found = await off_loop(screen, git, preview.ours, preview.head, preview.trial.tree, entry.options.allowed)
        # In a file whose merge driver was not run, the preview has written markers of its own.
        if found := [one for one in found if one.kind == "secret" or one.path not in preview.trial.undecided]:
            return outcomes.screened(entry, found)
        worktree = self.worktrees.with_id(entry.worktree, entry.name)
        await off_loop(merge_preview.check_clear, worktree, preview, entry.options)
        return None

    async def hooks_for(self, entry: Entry, preview: MergePreview) -> set[str]:
        """Return the hooks that could stop an entry."""
        hooks = {"merge": [MERGE_HOOK], "squash": [*committing.MESSAGE_HOOKS], "rebase": []}[entry.options.strategy]
        if preview.uncommitted:
            hooks += committing.HOOKS
        return await off_loop(interruptible.hooks_among, preview.checkout.git, hooks)

    async def commit(self, entry: Entry, preview: MergePreview) -> Work | Outcome:
        """Commit the work of a preview that has no obstacle. An outcome means that the commit has brought one."""
        worktree = self.worktrees.with_id(entry.worktree, entry.name)
        status = preview.snapshot.status
        async with self._slots, self.folders.make(worktree.origin) as folder:
            hooks = await self.hooks_for(entry, preview)
            commits = WorkCommit(preview.head, preview.head)
            if preview.uncommitted:
                commits = await self._commit_files(entry, worktree, preview, hooks, folder)
            if found := await off_loop(_screen_again, preview, commits, entry.options.allowed):
                return outcomes.screened(entry, found)
            message = f"Merge branch '{status.branch or worktree.branch}' into {entry.into}"
            if entry.options.strategy == "squash":
                message = await _squash_message(entry, worktree, preview, commits, hooks, folder)
        return Work(commits, status.branch, [one.path for one in status.entries], message, MERGE_HOOK in hooks)

    async def _commit_files(
        self, entry: Entry, worktree: Worktree, preview: MergePreview, hooks: set[str], folder: str
    ) -> WorkCommit:
        head = preview.head
        message = entry.options.message or default_message(worktree)
        staging = off_loop(committing.stage, preview.checkout, head, preview.uncommitted, preview.deleted, folder)
        git = await interruptible.completed(staging)
        if in_a_turn := self.turn_in_the_way(entry, preview):
            raise BusyError(in_a_turn.said)
        if entry.options.seen is not None:
            # Staging has read the files again, perhaps long after the preview.
            _check_seen(entry, await off_loop(read_files, worktree, preview.checkout, self.snapshots))
        if not entry.options.dry_run:
            return await committing.commit_staged(git, head, message, hooks, folder, signed=True)
        work = await committing.commit_staged(git, head, message, (), folder, signed=False)
        if hooks.isdisjoint(committing.HOOKS):
            return work
        # A hook may rewrite files, and a dry run must leave the worktree's alone.
        async with scratch_tree(self.folders, work.commit, worktree, preview.checkout) as tree:
            await off_loop(detach, tree.git, head)
            return await committing.commit_staged(tree.git, head, message, hooks, folder, signed=False)


def _check_seen(entry: Entry, files: WorkingFiles) -> None:
    if not entry.hand_overs and entry.options.seen not in (None, files.snapshot.commit):
        raise ChangedError(f"{entry.name} has changed since you looked, so nothing was landed.")


def _screen_again(preview: MergePreview, commits: WorkCommit, allowed: Collection[str]) -> list[MergeFinding]:
    """Return what a hook or a later save has brought, and the preview did not see."""
    git = preview.snapshot.git
    if commits.commit == commits.head or git.tree_of(commits.commit) == git.tree_of(preview.snapshot.commit):
        return []
    trial = trial_merge(git, preview.ours, commits.commit)
    found = screen(git, preview.ours, commits.commit, trial.tree, allowed)
    # The queue tells of a conflict as that.
    return [one for one in found if one.kind == "secret" or one.path not in trial.conflicts]


async def _squash_message(
    entry: Entry, worktree: Worktree, preview: MergePreview, commits: WorkCommit, hooks: set[str], folder: str
) -> str:
    """Return the given message, or else that of the only commit, or else the title above every commit's subject."""
    git = preview.snapshot.git
    given = entry.options.message
    own = await off_loop(own_commits, git, preview.ours, commits.commit)
    messages = await off_loop(lambda: [committing.message_of(git, commit) for commit in own])
    if messages and (commits.commit != commits.head if given else len(own) == 1):
        # That one has been through the hooks.
        return messages[-1]
    title = default_message(worktree)
    subjects = [subject for message in messages if (subject := message.partition("\n")[0]) != title]
    message = given or "\n".join([title, "", *(f"* {subject}" for subject in subjects)])
    return await committing.through_message_hooks(preview.checkout.git, message, hooks, folder)
