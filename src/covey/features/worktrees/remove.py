"""Removing a worktree, and saving whatever in it exists nowhere else."""

import os
import shlex
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from covey.base.errors import FileError, UnsupportedError, WrongStateError
from covey.base.text import counted, first_few
from covey.features.worktrees.create import RepositoryLocks
from covey.features.worktrees.nested_repos import NestedRepo
from covey.features.worktrees.setup_runner import SetupRunner
from covey.features.worktrees.unsaved_work import UnsavedWork, find_unsaved_work
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.checkout import Checkout, heads
from covey.git.commit_working_tree import commit_edits, working_tree_edits
from covey.git.names import name_list
from covey.git.program import Git, GitError, off_loop
from covey.git.status import GitStatus

SAVED = "refs/covey/saved"


@dataclass(frozen=True)
class Consent:
    """What the caller has agreed to lose with a worktree."""

    force: bool
    """Whether uncommitted work may go, once it has been saved under a ref."""
    ignored: Collection[str]
    """The ignored files that the caller has been told of."""


@dataclass(frozen=True)
class Removal:
    """What removing a worktree did."""

    saved: list[str]
    """The refs under which its work was saved."""
    kept_branch: str | None
    sentence: str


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
                removal = await off_loop(_remove, worktree, await self.worktrees.checkout(worktree), consent)
            except OSError as error:
                raise FileError(f"Nothing was removed, as {error.filename} cannot be read: {error.strerror}.") from None
            self.worktrees.forget(worktree)
        return removal


def check_removable(worktree: Worktree, found: UnsavedWork, consent: Consent) -> None:
    """Raise if removing a worktree would lose more than the caller has agreed to."""
    name = worktree.name
    if found.nested_worktrees:
        raise WrongStateError(f"{name} holds another worktree, {found.nested_worktrees[0]}; remove that first.")
    if found.unsavable_repos:
        raise UnsupportedError(
            f"The work in {name_list(found.unsavable_repos)} cannot be saved, since git does not mix SHA-1 and SHA-256 "
            f"repositories; move it out of {name}, or delete it."
        )
    if found.unfinished and not consent.force:
        what = f"is in the middle of a {found.unfinished}"
        raise WrongStateError(f"{name} {what}; finish or abort that, or have the owner remove it with --force.")
    if found.uncommitted and not consent.force:
        if set(found.uncommitted) <= {one.path for one in found.nested_repos if one.commits}:
            what = f"holds commits that may exist nowhere else, in {name_list(found.uncommitted)}"
            raise WrongStateError(f"{name} {what}; move or delete that, or have the owner remove it with --force.")
        what = f"{counted(len(found.uncommitted), 'uncommitted file')} ({name_list(found.uncommitted)})"
        raise WrongStateError(f"{name} has {what}; commit or delete them, or have the owner remove it with --force.")
    if unnamed := set(found.ignored) - set(consent.ignored):
        raise WrongStateError(
            f"Ignored files would go with {name}: {name_list(unnamed, 50)}. To let them, add --ignored."
        )


def _commit_work(git: Git, status: GitStatus, message: str) -> str:
    """Commit the uncommitted files. A staged version that differs from its file gets a commit below that."""
    now = int(time.time())
    parent = status.head
    if staged := {one.path: one.staged for one in status.entries if not set(one.code) & set(".?U")}:
        parent = commit_edits(git, parent, staged, f"{message}, as staged\n", now)
    return commit_edits(git, parent, working_tree_edits(git, status.entries, None, {}), f"{message}\n", now)


def _save_nested(repository: Git, inner: NestedRepo, ref: str) -> list[str]:
    """Fetch a nested repository's work into the outer one, and return the refs that hold it."""
    git = inner.checkout.git
    tips = [_commit_work(git, inner.status, f"Work in {inner.path}")]
    # As commits, since an annotated tag is an object of its own. The HEADs of its worktrees are among them.
    named = git.text("rev-list", "--no-walk", "--all").split()
    only_there = set(inner.commits)
    tips += [tip for tip in named if tip in only_there] + git.stashes()
    refs = {tip: f"{ref}.{number}" if number else ref for number, tip in enumerate(dict.fromkeys(tips))}
    options = ["-q", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-maintenance"]
    # Its settings may name a working tree that has gone.
    options.append("--upload-pack=GIT_WORK_TREE=. git upload-pack")
    fetching = repository.using("protocol.file.allow=always", "protocol.version=2")
    # A mirror can have more refs than a command line takes.
    wanted = [f"{tip}:{name}" for tip, name in refs.items()]
    fetching.run("fetch", *options, "--stdin", inner.checkout.gitdir, stdin="\n".join(wanted).encode())
    stored = repository.text("for-each-ref", "--format=%(objectname):%(refname)", SAVED).split("\n")
    # Git declines the history of a shallow clone with no more than a warning.
    if not set(wanted) <= set(stored):
        raise UnsupportedError(f"The work in {inner.path} cannot be saved, so nothing was removed; push or copy it.")
    return list(refs.values())


def _save(worktree: Worktree, checkout: Checkout, repository: Git, found: UnsavedWork) -> dict[str, str]:
    """Save all unsaved work, and return each new ref with a sentence that says how to get its work back."""
    ref = f"{SAVED}/{worktree.name}-{time.strftime('%Y%m%d-%H%M%S')}"
    while repository.commit(ref):
        ref += "x"
    commit = found.detached_commit
    saved = {}
    if found.status.entries or (found.present and found.uncommitted):
        commit = _commit_work(checkout.git if found.present else repository, found.status, f"Work in {worktree.name}")
    for number, one in enumerate(filter(None, (commit, *found.private, *found.stashes))):
        name = f"{ref}.{number}" if number else ref
        repository.run("update-ref", name, one, "")
        if one in found.stashes:
            what = f"What its {found.unfinished} had stashed"
            back = "git stash apply"
        else:
            what = "Its work"
            back = f"git worktree add --detach {shlex.quote(f'../{worktree.name}')}"
        saved[name] = f"{what} is saved; `{back} {shlex.quote(name)}` brings it back."
    for number, inner in enumerate((one for one in found.nested_repos if one.has_work), 1):
        names = _save_nested(repository, inner, f"{ref}-inner-{number}")
        saved |= dict.fromkeys(names, f"The work in {inner.path} is saved as {first_few(names, 3)}.")
    return saved


def _remove(worktree: Worktree, checkout: Checkout, consent: Consent) -> Removal:
    """Save a worktree's work and remove it. It blocks, and never runs `git worktree prune`, which takes others too."""
    repository = checkout.git.in_git_folder(worktree.repository)
    ref = f"refs/heads/{worktree.branch}"
    # Before the search for unsaved work, so that a commit made after it keeps the branch.
    tip = repository.commit(ref)
    found = find_unsaved_work(worktree, checkout)
    check_removable(worktree, found, consent)
    saved = _save(worktree, checkout, repository, found)
    ways_back = list(dict.fromkeys(saved.values()))
    if found.present:
        # Unforced, git checks once more itself, but it will not for one with submodules or untracked copies.
        force = ["--force"] if found.uncommitted or found.nested_repos or found.has_loose_copies else []
        try:
            repository.run("worktree", "remove", *force, worktree.path)
        except GitError as error:
            # It may have deleted half of the files.
            raise GitError(" ".join([str(error), *ways_back])) from None
    elif worktree.is_registered() and not os.path.lexists(worktree.path) and worktree.path in heads(repository):
        repository.run("worktree", "remove", worktree.path)
    elif worktree.is_registered() or os.path.lexists(worktree.path):
        left = f"{worktree.name} was moved or replaced outside Covey, which now leaves it alone."
        return Removal(list(saved), None, " ".join([left, *ways_back]))
    kept = found.keeps_branch or (tip is not None and repository.maybe("update-ref", "-d", ref, tip) is None)
    _remove_if_empty(os.path.dirname(worktree.path))

    branch_too = " and its branch" if tip and not kept else ""
    said = [f"Removed the worktree {worktree.name}{branch_too}."]
    if kept and tip:
        said.append(f"The branch {worktree.branch} is kept, with {counted(found.unmerged, 'unmerged commit')}.")
    if found.ignored:
        said.append(f"These ignored files went with it: {name_list(found.ignored, 50)}.")
    said += ways_back
    return Removal(list(saved), worktree.branch if kept and tip else None, " ".join(said))


def _remove_if_empty(home: str) -> None:
    with suppress(OSError):
        if os.listdir(home) == [".gitignore"]:
            os.unlink(f"{home}/.gitignore")
            os.rmdir(home)
            os.rmdir(os.path.dirname(home))
