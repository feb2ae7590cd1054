"""Moving a base branch to a given commit. Its I/O blocks. Nothing here reaches a remote."""

import os

from covey.base.errors import ChangedError, WrongStateError
from covey.git.checkout import Checkout, being_rebased, heads, locate, operation_in_progress
from covey.git.drivers import with_owners_filters
from covey.git.names import name_list, parent_folders, short_ref
from covey.git.program import Git, GitError
from covey.git.status import GitStatus, read_status


class BaseMoved(ChangedError):
    """The branch is no longer at the commit that the merge was built on."""


def tip_of(git: Git, branch: str) -> str | None:
    """The commit of a branch, given as its whole ref."""
    return git.maybe("show-ref", "--verify", "--hash", branch)


def expect_at(git: Git, branch: str, commit: str) -> None:
    """Raise `BaseMoved` unless a branch is at that commit."""
    if tip_of(git, branch) != commit:
        raise BaseMoved(f"{short_ref(branch)} is no longer at {commit[:7]}.")


def _git_where_checked_out(git: Git, branch: str) -> Git | None:
    """Return git in the working tree that has the branch checked out."""
    for path, head in heads(git).items():
        if head.branch == branch and os.path.isdir(path):
            # For a repository that is itself a submodule, git lists its git folder in place of its working tree.
            return git.at(path).at(git.at(path).maybe("config", "core.worktree") or ".")
    return None


def _overwritten(top: str, status: GitStatus, coming: set[str]) -> set[str]:
    """Return the uncommitted and ignored files that the paths in `coming` would replace, as files or as folders."""
    ignored = {name.removesuffix("/") for name in status.ignored if name.endswith("/")}
    local = {*(entry.path for entry in status.entries), *status.ignored}
    needed = coming.union(*map(parent_folders, coming))
    found = {path for path in local if path in needed or coming.intersection(parent_folders(path))}
    hidden = (path for path in coming if ignored.intersection(parent_folders(path)))
    return found | {path for path in hidden if os.path.lexists(f"{top}/{path}")}


def check_can_move(checkout: Checkout, branch: str, coming: set[str]) -> None:
    """Refuse if a branch cannot safely move to a commit that changes the paths in `coming`."""
    name = short_ref(branch)
    if being_rebased(checkout.repository, branch):
        # `rebase --abort` would put the branch back, and the merge would be gone.
        raise WrongStateError(f"{name} is in the middle of a rebase; finish or abort that first.")
    if git := _git_where_checked_out(checkout.git, branch):
        holder = locate(os.path.normpath(git.folder), checkout.git.env)
        if what := operation_in_progress(holder):
            raise WrongStateError(f"{name} is in the middle of a {what} in {holder.top}; finish or abort that first.")
        status = read_status(with_owners_filters(holder), ignored=True)
        if in_the_way := _overwritten(holder.top, status, coming):
            raise WrongStateError(
                f"The merge would overwrite uncommitted changes in {holder.top} ({name_list(in_the_way)}); "
                "commit or stash them first."
            )


def move_base(git: Git, branch: str, old: str, new: str, reason: str) -> None:
    """Move a branch from `old` to its descendant `new`, along with its files where it is checked out.

    It ends at that very commit, or stays where it was. Raises `BaseMoved` if that is not `old`.
    """
    expect_at(git, branch, old)
    try:
        if holder := _git_where_checked_out(git, branch):
            options = ("-q", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore")
            holder.using(GIT_REFLOG_ACTION=reason).run("merge", *options, new)
        else:
            git.run("update-ref", "-m", reason, branch, new, old)
    except GitError:
        # Git may have failed after the move, as when the `post-merge` hook never ends.
        if tip_of(git, branch) != new:
            expect_at(git, branch, old)
            raise
