"""Finishing a worktree: commit it, build the merge, check that commit, and move the base to it.

The base only ever moves to a commit whose exact tree has passed the check. No ref moves before that, so until then a
failure, a cancel or the host's end leaves the base, the branch and the index as they were.
"""

import asyncio
from collections.abc import Callable, Collection
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field, replace
from typing import Literal
from weakref import WeakValueDictionary

from covey.base.errors import BusyError, NotFoundError
from covey.base.subprocesses import ProgramResult
from covey.features.landing import merge_preview
from covey.features.landing.check import MERGE_HOOK, check_commit
from covey.features.landing.merge_preview import MergePreview
from covey.features.landing.scratch_folders import ScratchFolders
from covey.features.landing.scratch_tree import detach, scratch_tree
from covey.features.landing.screening import MergeFinding, screen
from covey.features.worktrees.commands import WorktreeCommand
from covey.features.worktrees.create import RepositoryLocks
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git import base_branch, committing, interruptible
from covey.git.base_branch import BaseMoved
from covey.git.committing import WorkCommit
from covey.git.names import short_ref
from covey.git.program import GitError, off_loop
from covey.git.snapshots.snapshots import Snapshots
from covey.git.trial_merge import trial_merge

MAX_ATTEMPTS = 5
"""How often the merge is built and checked while the base keeps moving."""
FinishVerdict = Literal["merged", "ready", "nothing", "conflict", "conflict markers", "secret", "check failed"]


@dataclass(frozen=True)
class FinishRequest:
    """What is to be finished, and how."""

    worktree: Worktree
    into: str | None
    message: str
    check: WorktreeCommand | None
    allowed: Collection[str]
    """The files that may hold conflict markers or secrets."""
    dry_run: bool


@dataclass(frozen=True)
class FinishOutcome:
    """How a finish ended, or would end."""

    verdict: FinishVerdict
    conflicts: list[str] = field(default_factory=list)
    findings: list[MergeFinding] = field(default_factory=list)
    failure: ProgramResult | None = None
    """The run of the check that failed."""
    commit: str | None = None
    """The commit that was checked. After a merge, the base is at it."""
    is_merge: bool = False
    """Whether the commit holds changes of the base that the worktree lacks."""
    cancelled_late: bool = False
    """Whether a cancel came when the base was already moving."""


@dataclass
class _FinishRun:
    """One finish on its way."""

    request: FinishRequest
    preview: MergePreview
    hooks: set[str]
    work: WorkCommit
    is_on_branch: bool = False
    """Whether the commit of `work` is on the worktree's branch."""


@dataclass
class Finisher:
    """Finishes worktrees. A caller holds `lock_for`, and calls `preview`, `predict` and `finish` in turn."""

    worktrees: Worktrees
    snapshots: Snapshots
    repository_locks: RepositoryLocks
    folders: ScratchFolders
    _locks: WeakValueDictionary[object, asyncio.Lock] = field(default_factory=WeakValueDictionary)

    def lock_for(self, worktree: Worktree) -> asyncio.Lock:
        """Return the lock to hold from the preview to the end, so that one worktree is not finished twice at once."""
        return self._locks.setdefault(worktree.id, asyncio.Lock())

    async def preview(self, request: FinishRequest, approved: bool) -> MergePreview:
        """Work out the merge from the files as they are now. Merge drivers run only if it is `approved`."""
        checkout = await self.worktrees.existing(request.worktree)
        return await off_loop(
            merge_preview.preview_merge, request.worktree, checkout, self.snapshots, request.into, approved
        )

    async def findings(self, request: FinishRequest, preview: MergePreview) -> list[MergeFinding]:
        """Return the conflict markers and secrets that the merge would bring."""
        found = await off_loop(
            screen, preview.snapshot.git, preview.tip, preview.head, preview.trial.tree, request.allowed
        )
        # In a file whose merge driver was not run, the preview has written markers of its own.
        return [one for one in found if one.kind == "secret" or one.path not in preview.trial.undecided]

    async def predict(self, request: FinishRequest, preview: MergePreview) -> FinishOutcome:
        """Return the outcome as far as it can be told without running a hook or the check."""
        if preview.trial.conflicts:
            return FinishOutcome("conflict", preview.trial.conflicts)
        if preview.brings_nothing:
            return FinishOutcome("nothing")
        if findings := await self.findings(request, preview):
            return _outcome_for(findings)
        await off_loop(merge_preview.check_clear, request.worktree, preview)
        return FinishOutcome("ready")

    async def hooks_for(self, preview: MergePreview) -> set[str]:
        """Return the hooks that could stop this finish."""
        hooks = [MERGE_HOOK, *committing.HOOKS] if preview.uncommitted else [MERGE_HOOK]
        return await off_loop(interruptible.hooks_among, preview.checkout.git, hooks)

    async def finish(self, request: FinishRequest, preview: MergePreview, admit: Callable[[], None]) -> FinishOutcome:
        """Carry out a preview for which `predict` found no obstacle.

        `admit` is called once the worktree's files have been read for the last time, and may raise.
        """
        run = _FinishRun(request, preview, await self.hooks_for(preview), WorkCommit(preview.head, preview.head))
        if preview.uncommitted:
            run.work = await self._commit(run, admit)
        return await self._merge(run)

    async def _commit(self, run: _FinishRun, admit: Callable[[], None]) -> WorkCommit:
        request = run.request
        preview = run.preview
        async with self.folders.make(request.worktree.origin) as folder:
            staging = off_loop(
                committing.stage, preview.checkout, preview.head, preview.uncommitted, preview.deleted, folder
            )
            git = await interruptible.completed(staging)
            admit()
            if not request.dry_run:
                return await committing.commit_staged(
                    git, preview.head, request.message, run.hooks, folder, signed=True
                )
            work = await committing.commit_staged(git, preview.head, request.message, (), folder, signed=False)
            if run.hooks.isdisjoint(committing.HOOKS):
                return work
            # A hook may rewrite files, and a dry run must leave the worktree's alone.
            async with scratch_tree(self.folders, work.commit, request.worktree, preview.checkout) as tree:
                await off_loop(detach, tree.git, preview.head)
                return await committing.commit_staged(tree.git, preview.head, request.message, run.hooks, folder, False)

    async def _merge(self, run: _FinishRun) -> FinishOutcome:
        async with AsyncExitStack() as held:
            for attempt in range(MAX_ATTEMPTS):
                if attempt == 1:
                    # Those that have lost a race take turns, so that they do not go on overtaking each other.
                    key = (run.preview.checkout.repository, run.preview.target)
                    await held.enter_async_context(self._locks.setdefault(key, asyncio.Lock()))
                try:
                    return await self._attempt(run)
                except BaseMoved:
                    continue
        raise BusyError(
            f"{short_ref(run.preview.target)} moved during each of {MAX_ATTEMPTS} checks, so nothing was merged; "
            "finish again when it is quieter."
        )

    async def _attempt(self, run: _FinishRun) -> FinishOutcome:
        request = run.request
        tip, built = await off_loop(_build_merge, run)
        if built.commit is None:
            return built
        merge_hook = built.is_merge and MERGE_HOOK in run.hooks
        checkout = run.preview.checkout
        failure = await check_commit(self.folders, request.worktree, checkout, built.commit, request.check, merge_hook)
        if failure:
            return replace(built, verdict="check failed", failure=failure)
        if request.dry_run:
            return built
        async with self.repository_locks[checkout.repository]:
            # The worktree, or the trust in its repository, may have gone during the check or the wait for the lock.
            await self.worktrees.existing(request.worktree)
            await off_loop(_check_unmoved, run, tip, built.commit)
            _, cancelled_late = await interruptible.despite_cancel(off_loop(_land, run, tip, built.commit))
        self.worktrees.update(request.worktree, base=run.preview.target)
        return replace(built, verdict="merged", cancelled_late=cancelled_late)


def _outcome_for(findings: list[MergeFinding]) -> FinishOutcome:
    has_markers = any(finding.kind == "conflict markers" for finding in findings)
    return FinishOutcome("conflict markers" if has_markers else "secret", findings=findings)


def _build_merge(run: _FinishRun) -> tuple[str, FinishOutcome]:
    """Return the base's tip, and the merge on top of it. The outcome has no commit if there can be none."""
    git = run.preview.checkout.git
    request = run.request
    head = run.work.commit
    base = short_ref(run.preview.target)
    tip = base_branch.tip_of(git, run.preview.target)
    if not tip:
        raise NotFoundError(f"The branch {base} has been deleted, so nothing was merged.")
    if git.is_ancestor(head, tip):
        return tip, FinishOutcome("nothing")
    trial = trial_merge(git, tip, head)
    if trial.conflicts:
        return tip, FinishOutcome("conflict", trial.conflicts)
    # A hook or a later save may have brought what the preview did not see.
    findings = screen(git, tip, head, trial.tree, request.allowed) if trial.tree != run.preview.trial.tree else []
    if findings:
        return tip, _outcome_for(findings)
    message = f"Merge branch '{run.preview.snapshot.status.branch or request.worktree.branch}' into {base}"
    commit = merge_preview.merge_commit(git, tip, head, trial, message, signed=not request.dry_run)
    return tip, FinishOutcome("ready", commit=commit, is_merge=commit != head)


def _check_unmoved(run: _FinishRun, tip: str, commit: str) -> None:
    git = run.preview.checkout.git
    base_branch.expect_at(git, run.preview.target, tip)
    base_branch.check_can_move(run.preview.checkout, run.preview.target, git.differing(tip, commit))


def _land(run: _FinishRun, tip: str, commit: str) -> None:
    """Move the worktree's branch and then the base. If the host ends in between, the work is committed and unmerged."""
    git = run.preview.checkout.git
    worktree = run.request.worktree
    status = run.preview.snapshot.status
    commits_now = not run.is_on_branch and run.work.commit != run.work.head
    if commits_now:
        committing.put_on_branch(
            run.preview.checkout, run.work, status.branch, [entry.path for entry in status.entries]
        )
        run.is_on_branch = True
    try:
        base_branch.move_base(git, run.preview.target, tip, commit, f"merge {worktree.branch}")
    except GitError as error:
        raise GitError(
            f"{worktree.name} is committed, but {short_ref(run.preview.target)} is unchanged. {error}"
        ) from None
    finally:
        # It runs after the move, so that a slow one cannot come between a cancel and the merge.
        if commits_now:
            with suppress(GitError):
                git.using(GIT_EDITOR=":").run("hook", "run", "--ignore-missing", "post-commit")
