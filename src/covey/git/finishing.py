"""Committing a worktree and merging it into its base. All here blocks, and nothing here reaches a remote."""

import os
from dataclasses import dataclass, replace

from covey.errors import CoveyError
from covey.git.checkout import Checkout, being_rebased, folders_of, heads, locate, unfinished
from covey.git.drivers import merge_drivers, merge_without, with_owners_filters
from covey.git.merging import Trial, trial_merge
from covey.git.program import Git, GitError, short_ref, some, terminated
from covey.git.snapshots import Snapshot, Snapshots
from covey.git.status import Status, read_status
from covey.git.survey import stranded
from covey.git.worktree import Worktree


@dataclass(frozen=True)
class Rehearsal:
    """How a merge would go. Working it out changes nothing."""

    snapshot: Snapshot
    target: str
    """The whole ref."""
    tip: str
    trial: Trial
    holder: Git | None
    """Where the target is checked out."""
    uncommitted: set[str]
    deleted: set[str]
    """Those of them that the snapshot lacks. One may still be on the disk, and ignored."""
    brings_nothing: bool


def _target(git: Git, worktree: Worktree, into: str | None) -> tuple[str, str]:
    ref = f"refs/heads/{into}" if into else worktree.base or ""
    if ref.startswith("refs/heads/") and (tip := git.maybe("show-ref", "--verify", "--hash", ref)):
        return ref, tip
    why = f"There is no branch {into[:80]!r}" if into else f"{worktree.name}'s base, {worktree.base_name}, is no branch"
    raise CoveyError(f"{why}; name the one to merge into with --into.")


def rehearse(
    worktree: Worktree, checkout: Checkout, snapshots: Snapshots, into: str | None, approved: bool
) -> Rehearsal:
    """Merge drivers run only if it is `approved`."""
    target, tip = _target(checkout.git, worktree, into)
    snapshot = snapshots.take(checkout, worktree.included)
    status, git = snapshot.status, snapshot.git
    if (what := unfinished(checkout)) or any(entry.code == "UU" for entry in status.entries):
        raise CoveyError(f"{worktree.name} is in the middle of a {what or 'merge'}; finish or abort that first.")
    if status.head is None or target == f"refs/heads/{status.branch}":
        raise CoveyError(f"{worktree.name} is not on a branch that can be merged into {short_ref(target)}.")
    holder = next(iter(_holders(checkout.git, target)), None)
    uncommitted = git.differing(status.head, snapshot.commit)
    merged = git.maybe("merge-base", "--is-ancestor", status.head, tip) is not None
    trial = merge_without(() if approved else merge_drivers(git), git, tip, snapshot.commit)
    deleted = git.differing(status.head, snapshot.commit, "D")
    return Rehearsal(snapshot, target, tip, trial, holder, uncommitted, deleted, merged and not uncommitted)


def _holders(git: Git, target: str) -> list[Git]:
    found = [path for path, head in heads(git).items() if head.branch == target and os.path.isdir(path)]
    # For a repository that is itself a submodule, git lists its git folder in place of its working tree.
    return [git.at(path).at(git.at(path).maybe("config", "core.worktree") or ".") for path in found]


def _overwritten(top: str, status: Status, coming: set[str]) -> set[str]:
    """Also a file where a folder is to come, a folder where a file is to, and a file in an ignored folder."""
    ignored = {name.removesuffix("/") for name in status.ignored if name.endswith("/")}
    local = {*(entry.path for entry in status.entries), *status.ignored}
    needed = coming.union(*map(folders_of, coming))
    found = {path for path in local if path in needed or coming.intersection(folders_of(path))}
    hidden = (path for path in coming if ignored.intersection(folders_of(path)))
    return found | {path for path in hidden if os.path.lexists(f"{top}/{path}")}


def check_clear(worktree: Worktree, checkout: Checkout, plan: Rehearsal) -> None:
    """Refuse now what git would refuse after the commit, and what would leave the base pointing at nothing."""
    if inner := stranded(worktree, checkout):
        raise CoveyError(f"The work in {some(inner)} exists only in {worktree.name}; commit and push it first.")
    if being_rebased(checkout.repository, plan.target):
        # `rebase --abort` would put the branch back, and the merge would be gone.
        raise CoveyError(f"{short_ref(plan.target)} is in the middle of a rebase; finish or abort that first.")
    if plan.holder:
        holder, name = locate(os.path.normpath(plan.holder.folder), checkout.git.env), short_ref(plan.target)
        if what := unfinished(holder):
            raise CoveyError(f"{name} is in the middle of a {what} in {holder.top}; finish or abort that first.")
        status = read_status(with_owners_filters(holder), ignored=True)
        coming = plan.snapshot.git.differing(plan.tip, plan.trial.tree)
        if in_the_way := _overwritten(holder.top, status, coming):
            raise CoveyError(
                f"The merge would overwrite uncommitted changes in {holder.top} ({some(in_the_way)}); "
                "commit or stash them first."
            )


def as_checked(worktree: Worktree, checked: Rehearsal, now: Rehearsal) -> Rehearsal:
    """What is merged is what was checked, so files that the check added are left out. The base may have moved on."""
    before, after = checked.snapshot, now.snapshot
    comparable = before.store is after.store and before.status.head == after.status.head
    if not comparable or after.git.differing(before.commit, after.commit, "MDT"):
        raise CoveyError(f"{worktree.name} changed while the check ran, so nothing was merged; look, and finish again.")
    return replace(checked, tip=now.tip, holder=now.holder, trial=trial_merge(after.git, now.tip, before.commit))


def _commit(git: Git, plan: Rehearsal, message: str) -> None:
    """With the person's own name, hooks and signature. If it fails, what was staged is as it was."""
    staged = git.text("write-tree")
    try:
        git.run("read-tree", "--reset", "HEAD")
        git.run("update-index", "--force-remove", "-z", "--stdin", stdin=terminated(plan.deleted))
        git.run("update-index", "--add", "-z", "--stdin", stdin=terminated(plan.uncommitted - plan.deleted))
        git.run("commit", "-q", "--file=-", stdin=message.encode())
    except GitError:
        git.attempt("read-tree", "--reset", staged)
        raise


def merge(worktree: Worktree, checkout: Checkout, plan: Rehearsal, message: str) -> str:
    """Returns the base's new commit."""
    git, name = checkout.git, short_ref(plan.target)
    if plan.uncommitted:
        _commit(git, plan, message)
    head = result = git.text("rev-parse", "HEAD")
    try:
        if git.maybe("merge-base", "--is-ancestor", plan.tip, head) is None:
            # Again, since a hook may have changed what was committed.
            if (trial := trial_merge(git, plan.tip, head)).conflicts:
                raise GitError(f"It now conflicts in {some(trial.conflicts)}.")
            signing = ["-S"] * (git.maybe("config", "--bool", "commit.gpgSign") == "true")
            words = f"Merge branch '{plan.snapshot.status.branch or worktree.branch}' into {name}"
            result = git.text("commit-tree", *signing, "-p", plan.tip, "-p", head, "-m", words, trial.tree)
        if holder := next(iter(_holders(git, plan.target)), None):
            holder.run("merge", "-q", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", result)
        else:
            git.run("update-ref", "-m", f"merge {worktree.branch}", plan.target, result, plan.tip)
    except GitError as error:
        raise GitError(f"{worktree.name} is committed, but {name} is unchanged. {error}") from None
    return result
