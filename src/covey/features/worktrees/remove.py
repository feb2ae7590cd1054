"""Removing a worktree, and saving whatever in it exists nowhere else."""

import os
from collections.abc import Collection
from dataclasses import dataclass, replace

from covey.base.errors import FileError, WrongStateError
from covey.base.hints import advice, advised, for_others, option, use
from covey.base.ids import Sentence, joined
from covey.base.text import counted
from covey.features.worktrees import places, saved_work
from covey.features.worktrees.create import RepositoryLocks
from covey.features.worktrees.removed import RemovedWorktrees
from covey.features.worktrees.setup_runner import SetupRunner
from covey.features.worktrees.unsaved_work import UnsavedWork, find_unsaved_work
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.checkout import Checkout, heads
from covey.git.names import name_list, short_ref
from covey.git.program import Git, GitError, off_loop
from covey.git.replayed import Replayed, ReplayedCommits

_OR_FORCE = Sentence(advice(", or ", for_others("have the owner "), "remove it with ", option("force")), ".")


@dataclass(frozen=True)
class Consent:
    """What the caller has agreed to lose with a worktree."""

    force: bool
    """Whether uncommitted work may go, once it has been saved."""
    ignored: Collection[str]
    """The ignored files that the caller has been told of."""
    only_if_merged: bool = False


@dataclass(frozen=True)
class Removal:
    """What removing a worktree did."""

    saved: list[str]
    """The folder in which its work was saved, if it had any."""
    kept_branch: str | None
    sentence: str


@dataclass
class WorktreeRemover:
    """Finds what would be lost with a worktree, and removes it. Closing its panes is the caller's task."""

    worktrees: Worktrees
    setups: SetupRunner
    locks: RepositoryLocks
    replayed: ReplayedCommits
    removed: RemovedWorktrees

    async def unsaved_work(self, worktree: Worktree) -> UnsavedWork:
        try:
            return await off_loop(
                find_unsaved_work, worktree, await self.worktrees.checkout(worktree), self.replayed.all
            )
        except OSError as error:
            raise FileError(f"{error.filename} cannot be read: {error.strerror}.") from None

    async def remove(self, worktree: Worktree, consent: Consent) -> Removal:
        async with self.locks[worktree.repository]:
            worktree = self.worktrees.current(worktree)
            await self.setups.stop(worktree)
            with self.worktrees.removing(worktree):
                removal = await self._save_and_delete(self.worktrees.current(worktree), consent)
                self.worktrees.forget(worktree)
        return removal

    async def _save_and_delete(self, worktree: Worktree, consent: Consent) -> Removal:
        checkout = await self.worktrees.checkout(worktree)
        try:
            secured = await off_loop(_secure, worktree, checkout, consent, self.replayed.all)
        except OSError as error:
            raise FileError(f"Nothing was removed, as {error.filename} cannot be saved: {error.strerror}.") from None
        record = self.removed.add(*_as_last_seen(worktree, secured), secured.saved)
        await self.worktrees.synced()
        try:
            return await off_loop(_delete, worktree, checkout.git.in_git_folder(worktree.repository), secured)
        except GitError as error:
            if secured.saved is None:
                self.removed.forget(record)
                raise
            # It may have deleted half of the files.
            raise GitError(f"{error} Its work is saved in {secured.saved}.") from None


def check_removable(worktree: Worktree, found: UnsavedWork, consent: Consent) -> None:
    """Raise if removing a worktree would lose more than the caller has agreed to."""
    name = worktree.name
    if found.nested_worktrees:
        raise WrongStateError(f"{name} holds another worktree, {found.nested_worktrees[0]}; remove that first.")
    if consent.only_if_merged and not found.merged:
        raise WrongStateError(f"{name} has work that is not merged.")
    if found.unfinished and not consent.force:
        what = f"is in the middle of a {found.unfinished}"
        raise WrongStateError(Sentence(f"{name} {what}; finish or abort that", _OR_FORCE))
    if found.uncommitted and not consent.force:
        if set(found.uncommitted) <= {one.path for one in found.nested_repos if one.commits}:
            what = f"holds commits that may exist nowhere else, in {name_list(found.uncommitted)}"
            raise WrongStateError(Sentence(f"{name} {what}; move or delete that", _OR_FORCE))
        what = f"{counted(len(found.uncommitted), 'uncommitted file')} ({name_list(found.uncommitted)})"
        raise WrongStateError(Sentence(f"{name} has {what}; commit or delete them", _OR_FORCE))
    if unnamed := set(found.ignored) - set(consent.ignored):
        raise WrongStateError(
            Sentence(
                f"Ignored files would go with {name}: {name_list(unnamed, 50)}.",
                advice(" To let them, add ", option("ignored"), "."),
            )
        )


@dataclass(frozen=True)
class _Secured:
    """A worktree whose folder can now go."""

    found: UnsavedWork
    tip: str | None
    """The commit that its branch was at before the search for unsaved work. One made since then keeps the branch."""
    saved: str | None


def _secure(worktree: Worktree, checkout: Checkout, consent: Consent, replayed: Replayed) -> _Secured:
    tip = checkout.git.in_git_folder(worktree.repository).commit(f"refs/heads/{worktree.branch}")
    found = find_unsaved_work(worktree, checkout, replayed)
    check_removable(worktree, found, consent)
    if os.path.exists(f"{worktree.gitdir}/locked") and worktree.is_registered():
        raise WrongStateError(f"{worktree.name} is locked; `git worktree unlock {worktree.path}` lets it be removed.")
    return _Secured(found, tip, saved_work.save(worktree, checkout, found) if found.needs_saving else None)


def _as_last_seen(worktree: Worktree, secured: _Secured) -> tuple[Worktree, str | None]:
    """Return a worktree's record with the branch that it is on, and that branch's commit."""
    head = secured.found.head
    if head and head.branch and head.branch != f"refs/heads/{worktree.branch}":
        return replace(worktree, branch=short_ref(head.branch), owns_branch=False), head.commit
    return worktree, secured.tip or (head.commit if head else None)


def _delete(worktree: Worktree, repository: Git, secured: _Secured) -> Removal:
    """Delete a worktree's folder and branch. It never runs `git worktree prune`, which takes others too."""
    found = secured.found
    tip = secured.tip
    saved = [secured.saved] if secured.saved else []
    restore = use("covey worktree restore", worktree.name)
    in_page = "the Git panel can restore it"
    way_back = [advised(f"Its work is saved in {one}", restore, " brings it back", in_page=in_page) for one in saved]
    if found.present:
        # Unforced, git checks once more itself, but it will not for one with submodules or untracked copies.
        force = ["--force"] if found.uncommitted or found.nested_repos or found.has_loose_copies else []
        repository.run("worktree", "remove", *force, worktree.path)
    elif worktree.is_registered() and not os.path.lexists(worktree.path) and worktree.path in heads(repository):
        repository.run("worktree", "remove", worktree.path)
    elif worktree.is_registered() or os.path.lexists(worktree.path):
        left = f"{worktree.name} was moved or replaced outside Covey, which now leaves it alone."
        return Removal(saved, None, joined(" ", [left, *way_back]))
    ref = f"refs/heads/{worktree.branch}"
    kept = found.keeps_branch or (tip is not None and repository.maybe("update-ref", "-d", ref, tip) is None)
    places.tidy_after(worktree)

    branch_too = " and its branch" if tip and not kept else ""
    said = [f"Removed the worktree {worktree.name}{branch_too}."]
    if kept and tip:
        commits = f", with {counted(found.unmerged, 'unmerged commit')}" if found.unmerged else ""
        said.append(f"The branch {worktree.branch} is kept{commits}.")
    if found.ignored:
        said.append(f"These ignored files went with it: {name_list(found.ignored, 50)}.")
    return Removal(saved, worktree.branch if kept and tip else None, joined(" ", [*said, *way_back]))
