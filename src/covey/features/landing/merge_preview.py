"""Working out the merge of a worktree into its base. Its I/O blocks. Nothing here moves a ref."""

from dataclasses import dataclass

from covey.base.errors import NotFoundError, WrongStateError
from covey.features.worktrees.unsaved_work import unpushed_nested_repos
from covey.features.worktrees.worktrees import Worktree
from covey.git.base_branch import check_can_move, tip_of
from covey.git.checkout import Checkout, operation_in_progress
from covey.git.drivers import merge_drivers, merge_without
from covey.git.merged import is_merged
from covey.git.names import name_list, short_ref
from covey.git.program import Git
from covey.git.replayed import Replayed, knowing_replayed
from covey.git.snapshots.snapshots import Snapshot, Snapshots
from covey.git.trial_merge import TrialMerge


@dataclass(frozen=True)
class MergePreview:
    """How a merge would go. Working it out changes nothing."""

    checkout: Checkout
    snapshot: Snapshot
    target: str
    """The whole ref of the branch to merge into."""
    tip: str
    ours: str
    """The tip, as a commit that also descends from the worktree's work which was squashed or rebased onto it."""
    trial: TrialMerge
    head: str
    """The worktree's last commit."""
    uncommitted: set[str]
    deleted: set[str]
    """The uncommitted files that the snapshot lacks. One may still be on the disk, and ignored."""
    brings_nothing: bool


def _target(git: Git, worktree: Worktree, into: str | None) -> tuple[str, str]:
    ref = f"refs/heads/{into}" if into else worktree.base or ""
    if ref.startswith("refs/heads/") and (tip := tip_of(git, ref)):
        return ref, tip
    why = f"There is no branch {into[:80]!r}" if into else f"{worktree.name}'s base, {worktree.base_name}, is no branch"
    raise NotFoundError(f"{why}; name the one to merge into with --into.")


def preview_merge(
    worktree: Worktree,
    checkout: Checkout,
    snapshots: Snapshots,
    into: str | None,
    replayed: Replayed,
    approved: bool,
) -> MergePreview:
    """Work out the merge from a snapshot of the worktree. Merge drivers run only if it is `approved`."""
    target, tip = _target(checkout.git, worktree, into)
    snapshot = snapshots.take(checkout, worktree.included)
    status = snapshot.status
    git = snapshot.git
    what = operation_in_progress(checkout)
    if what or any(entry.code == "UU" for entry in status.entries):
        raise WrongStateError(f"{worktree.name} is in the middle of a {what or 'merge'}; finish or abort that first.")
    if status.head is None or target == f"refs/heads/{status.branch}":
        raise WrongStateError(f"{worktree.name} is not on a branch that can be merged into {short_ref(target)}.")
    uncommitted = git.differing(status.head, snapshot.commit)
    deleted = git.differing(status.head, snapshot.commit, "D")
    ours = knowing_replayed(git, tip, status.head, replayed)
    trial = merge_without(() if approved else merge_drivers(git), git, ours, snapshot.commit)
    brings_nothing = not uncommitted and _has_landed(checkout.git, git, status.head, tip, ours, trial)
    return MergePreview(checkout, snapshot, target, tip, ours, trial, status.head, uncommitted, deleted, brings_nothing)


def _has_landed(plain: Git, git: Git, head: str, tip: str, ours: str, trial: TrialMerge) -> bool:
    """Whether the base has the work already. Work that the base has taken out again merges cleanly, and has not."""
    if git.is_ancestor(head, ours):
        return True
    return bool(trial.conflicts or trial.tree == git.tree_of(tip)) and is_merged(plain, head, tip)


def check_clear(worktree: Worktree, preview: MergePreview) -> None:
    """Refuse now what git would refuse after the check, and what would leave the base pointing at nothing."""
    if nested := unpushed_nested_repos(worktree, preview.checkout):
        raise WrongStateError(
            f"The work in {name_list(nested)} exists only in {worktree.name}; commit and push it first."
        )
    check_can_move(preview.checkout, preview.target, preview.snapshot.git.differing(preview.tip, preview.trial.tree))
