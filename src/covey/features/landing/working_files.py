"""A worktree's files as they would be committed. Its I/O blocks."""

from dataclasses import dataclass

from covey.base.errors import WrongStateError
from covey.features.worktrees.unsaved_work import unpushed_nested_repos
from covey.features.worktrees.worktrees import Worktree
from covey.git.checkout import Checkout, operation_in_progress
from covey.git.names import name_list
from covey.git.snapshots.snapshots import Snapshot, Snapshots


@dataclass(frozen=True)
class WorkingFiles:
    """A snapshot of a worktree, and how it differs from the worktree's last commit."""

    checkout: Checkout
    snapshot: Snapshot
    head: str
    """The worktree's last commit."""
    uncommitted: set[str]
    deleted: set[str]
    """The uncommitted files that the snapshot lacks. One may still be on the disk, and ignored."""


def read_files(worktree: Worktree, checkout: Checkout, snapshots: Snapshots) -> WorkingFiles:
    """Return a worktree's files, or raise if they are in no state to be committed."""
    worktree.check_not_foreign()
    snapshot = snapshots.take(checkout, worktree.included)
    status = snapshot.status
    what = operation_in_progress(checkout)
    if what or any(entry.code == "UU" for entry in status.entries):
        raise WrongStateError(f"{worktree.name} is in the middle of a {what or 'merge'}; finish or abort that first.")
    if status.head is None:
        raise WrongStateError(f"{worktree.name} is on a branch that has no commit.")
    uncommitted = snapshot.git.differing(status.head, snapshot.commit)
    deleted = snapshot.git.differing(status.head, snapshot.commit, "D")
    return WorkingFiles(checkout, snapshot, status.head, uncommitted, deleted)


def check_nested_repos(worktree: Worktree, checkout: Checkout) -> None:
    """Refuse a commit that would point at work which nobody else can fetch."""
    if nested := unpushed_nested_repos(worktree, checkout):
        raise WrongStateError(
            f"The work in {name_list(nested)} exists only in {worktree.name}; commit and push it first."
        )
