"""What would be lost with a worktree's folder. Git is asked afresh each time, and nothing here is remembered."""

import os
from dataclasses import dataclass, field, replace

from covey.base.paths import inside
from covey.features.worktrees import disposable, worktreeinclude
from covey.features.worktrees.nested_repos import NestedRepo, seen_by_git, unseen_by_git
from covey.features.worktrees.worktrees import Worktree
from covey.git.checkout import Checkout, Head, autostashes, heads, operation_in_progress
from covey.git.merged import has_only_caught_up, is_merged
from covey.git.names import parent_folders, short_ref
from covey.git.program import Git
from covey.git.replayed import Replayed, landed_commits
from covey.git.status import GitStatus, StatusEntry
from covey.git.strict_status import strict_status


@dataclass
class UnsavedWork:
    """All that would be lost with a worktree's folder."""

    present: bool
    status: GitStatus = field(default_factory=GitStatus)
    """The status, in which changed copies of included files are entries, and no copy counts as ignored."""
    nested_repos: list[NestedRepo] = field(default_factory=list)
    disposable: set[str] = field(default_factory=set)
    """The ignored files that are caches, or are as the set-up made them."""
    head: Head | None = None
    unmerged: int = 0
    merged: bool = False
    """Whether the worktree has commits of its own, and its base has all their changes."""
    keeps_branch: bool = False
    detached_commit: str | None = None
    """A detached HEAD that no branch or tag leads to."""
    unfinished: str | None = None
    """The operation that git is in the middle of there."""
    stashes: list[str] = field(default_factory=list)
    """The changes that this operation has stashed."""
    private: list[str] = field(default_factory=list)
    """Commits that only its own `refs/worktree/` lead to."""
    nested_worktrees: list[str] = field(default_factory=list)
    has_loose_copies: bool = False
    """Whether an included file is not ignored. Git takes such a file for work, even if it is unchanged."""

    @property
    def uncommitted(self) -> list[str]:
        paths = {entry.path for entry in self.status.entries}
        for one in self.nested_repos:
            paths |= {f"{one.path}/{entry.path}" for entry in one.status.entries}
            if one.commits:
                paths.add(one.path)
        return sorted(paths)

    @property
    def needs_saving(self) -> bool:
        return bool(self.uncommitted or self.unfinished or self.detached_commit or self.private)

    @property
    def ignored(self) -> list[str]:
        """The ignored files that somebody may miss."""
        return [name for name in self.all_ignored if name not in self.disposable]

    @property
    def all_ignored(self) -> list[str]:
        names = {
            *self.status.ignored,
            *(f"{one.path}/{name}" for one in self.nested_repos for name in one.status.ignored),
        }
        return sorted(
            name for name in names if all(f"{above}/" not in names for above in parent_folders(name.rstrip("/")))
        )


def _left_staged(own: Checkout, head: str) -> GitStatus:
    """Return what is staged in a worktree whose folder has gone. The index outlives the folder."""
    status = GitStatus(head)
    if os.path.exists(f"{own.gitdir}/index"):
        fields = own.git.names("diff-index", "--cached", "-z", "--no-renames", "--diff-filter=AMT", head, "--")
        for facts, path in zip(fields[::2], fields[1::2], strict=True):
            _, mode, _, blob, letter = facts.split()
            status.entries.append(StatusEntry(path, f"{letter}.", mode, (mode, blob)))
    return status


def _listed(worktree: Worktree, git: Git) -> set[str]:
    # The list itself may be untracked, and so only in the person's own folder.
    if os.path.isfile(outer := f"{worktree.origin}/{worktreeinclude.LIST}"):
        return set(worktreeinclude.matching(git, f"--exclude-from={outer}"))
    return set(worktreeinclude.matching(git) if worktreeinclude.lists(git.folder, worktree.prefix) else ())


def _count_changed_copies(worktree: Worktree, git: Git, status: GitStatus) -> None:
    """Correct a status for `.worktreeinclude`: a changed copy or a new listed file is work, and no other is."""
    copies = worktree.included
    ignored = set(status.ignored)
    same = {name for name, digest in copies.items() if worktreeinclude.digest(f"{worktree.path}/{name}") == digest}
    listed = _listed(worktree, git) if ignored else set()
    opened = set[str]()
    for folder in [name for name in ignored if name.endswith("/")]:
        if any(name.startswith(folder) for name in (*copies, *listed)):
            files = set(git.names("--literal-pathspecs", "ls-files", "-z", "--others", "--", folder))
            # A package's own `.env`, among thousands of installed files, is nobody's work.
            if files <= listed or not files.isdisjoint(copies):
                ignored.remove(folder)
                opened |= files
    ignored |= opened
    work = (ignored & {*copies, *listed}) - same
    work = {name for name in work if not name.endswith("/")}
    status.entries = [entry for entry in status.entries if entry.code != "??" or entry.path not in same]
    status.entries += [StatusEntry(name, "??") for name in sorted(work)]
    spared = {folder for name in same | work for folder in parent_folders(name)}

    def outermost(name: str) -> str:
        """Return the outermost folder above a file that has no copy in it, or else the file."""
        return next((f"{folder}/" for folder in parent_folders(name) if folder not in spared), name)

    status.ignored = sorted({outermost(name) if name in opened else name for name in ignored - same - work})


def unpushed_nested_repos(worktree: Worktree, checkout: Checkout) -> list[str]:
    """Return the repositories that a commit of the worktree would point into, and whose work is nowhere else."""
    return [one.path for one in seen_by_git(worktree, checkout.git, strict_status(checkout)[1]) if one.has_work]


def _count(git: Git, *revisions: str) -> int:
    return int(git.text("rev-list", "--count", *revisions, "--"))


def _count_unmerged(worktree: Worktree, git: Git, found: UnsavedWork, replayed: Replayed) -> None:
    """Work out how much of a worktree's branch and HEAD its base lacks, and whether the branch must be kept."""
    tip = git.commit(f"refs/heads/{worktree.branch}")
    tips = {one for one in (tip, found.head.commit if found.head else None) if one}
    base = git.commit(worktree.base)
    # A forge merges into the remote's branch, and the person's own may be behind.
    upstream = git.commit(f"{short_ref(worktree.base)}@{{upstream}}") if worktree.base and base else None
    on_forge = git.commit(worktree.merged_on_forge)
    bases = [one for one in dict.fromkeys([base or git.commit("HEAD"), upstream, on_forge]) if one]

    def has_landed(work: str, base: str) -> bool:
        if on_forge and git.is_ancestor(work, on_forge):
            return True
        return work in landed_commits(git, base, work, replayed) or is_merged(git, work, base, worktree.start)

    merged = {one for one in tips if any(has_landed(one, other) for other in bases)}
    found.unmerged = _count(git, *tips - merged, "--not", *bases) if tips - merged else 0
    if tip and not base and not found.unmerged:
        # What stands for its base may be a detached HEAD, which keeps no commit for long.
        others = (worktree.start, f"--exclude={worktree.branch}", "--branches", "--tags", "--remotes")
        is_on_branch = tip in merged and git.maybe("symbolic-ref", "-q", "HEAD") is not None
        found.unmerged = 0 if is_on_branch else _count(git, tip, "--not", "--ignore-missing", *others)
        found.keeps_branch = found.unmerged > 0
    elif tip and tip not in merged:
        found.keeps_branch = _count(git, tip, "--not", *bases) > 0
    found.merged = bool(merged) and not found.unmerged
    if found.merged and merged == {tip} and not on_forge:
        found.merged = not has_only_caught_up(git, worktree.branch, worktree.start)


def find_unsaved_work(worktree: Worktree, checkout: Checkout, replayed: Replayed) -> UnsavedWork:
    found = UnsavedWork(worktree.is_present())
    git = checkout.git.at(worktree.origin)
    if not os.path.isdir(worktree.repository):
        return UnsavedWork(False, keeps_branch=True)
    if not os.path.exists(f"{worktree.origin}/.git"):
        git = git.in_git_folder(worktree.repository)
    if found.present:
        found.status, paths = strict_status(checkout)
        found.nested_repos = seen_by_git(worktree, git, paths)
        found.nested_repos += unseen_by_git(worktree, git, found.nested_repos, found.all_ignored)
        found.has_loose_copies = any(entry.path in worktree.included for entry in found.status.entries)
        _count_changed_copies(worktree, checkout.git, found.status)
        found.disposable = disposable.among(worktree, found.all_ignored)
    else:
        found.nested_repos = seen_by_git(worktree, git, ())
    known = heads(git)
    found.nested_worktrees = [path for path in known if path != worktree.path and inside(path, worktree.path)]
    head = found.head = known.get(worktree.path) if worktree.is_registered() else None
    _count_unmerged(worktree, git, found, replayed)
    elsewhere = any(one.branch == f"refs/heads/{worktree.branch}" for one in known.values() if one is not head)
    found.keeps_branch |= elsewhere or not worktree.owns_branch
    if head and head.commit:
        if not head.branch and _count(git, head.commit, "--not", "--branches", "--tags"):
            found.detached_commit = head.commit
        own = replace(checkout, git=checkout.git.in_git_folder(worktree.gitdir))
        if not os.path.lexists(worktree.path):
            found.status = _left_staged(own, head.commit)
        found.unfinished = operation_in_progress(own)
        found.stashes = autostashes(own) if found.unfinished else []
        private = own.git.text("for-each-ref", "--format=%(objectname)", "refs/worktree").split()
        found.private = [one for one in private if _count(git, one, "--not", "--branches", "--tags")]
    return found
