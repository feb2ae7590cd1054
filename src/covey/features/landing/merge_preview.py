"""Working out the merge of a worktree into its base. Its I/O blocks. Nothing here moves a ref."""

from dataclasses import dataclass

from covey.base.errors import NotFoundError, WrongStateError
from covey.base.hints import advised, option
from covey.features.landing.entry import FinishOptions
from covey.features.landing.working_files import WorkingFiles, check_nested_repos, read_files
from covey.features.worktrees.worktrees import Worktree
from covey.git.base_branch import check_can_move, tip_of
from covey.git.checkout import Checkout
from covey.git.drivers import merge_drivers, merge_without
from covey.git.merged import is_merged
from covey.git.names import short_ref
from covey.git.program import Git
from covey.git.replayed import Replayed, knowing_replayed
from covey.git.snapshots.snapshots import Snapshots
from covey.git.trial_merge import TrialMerge


@dataclass(frozen=True)
class MergePreview(WorkingFiles):
    """How a merge would go. Working it out changes nothing."""

    target: str
    """The whole ref of the branch to merge into."""
    tip: str
    ours: str
    """The tip, as a commit that also descends from the worktree's work which was squashed or rebased onto it."""
    trial: TrialMerge
    brings_nothing: bool


def _target(git: Git, worktree: Worktree, options: FinishOptions) -> tuple[str, str]:
    into = options.into
    ref = f"refs/heads/{into}" if into else worktree.base or ""
    if ref.startswith("refs/" if options.only_checks else "refs/heads/") and (tip := tip_of(git, ref)):
        return ref, tip
    why = f"There is no branch {into[:80]!r}" if into else f"{worktree.name}'s base, {worktree.base_name}, is no branch"
    raise NotFoundError(
        advised(why, "name the one to merge into with ", option("into"), in_page="name the one to merge into")
    )


def preview_merge(
    worktree: Worktree,
    checkout: Checkout,
    snapshots: Snapshots,
    options: FinishOptions,
    replayed: Replayed,
    approved: bool,
) -> MergePreview:
    """Work out the merge from a snapshot of the worktree. Merge drivers run only if it is `approved`."""
    target, tip = _target(checkout.git, worktree, options)
    files = read_files(worktree, checkout, snapshots)
    git = files.snapshot.git
    if target == f"refs/heads/{files.snapshot.status.branch}":
        raise WrongStateError(f"{worktree.name} is not on a branch that can be merged into {short_ref(target)}.")
    ours = knowing_replayed(git, tip, files.head, replayed)
    trial = merge_without(() if approved else merge_drivers(git), git, ours, files.snapshot.commit)
    brings_nothing = not files.uncommitted and _has_landed(checkout.git, git, files.head, tip, ours, trial)
    return MergePreview(**vars(files), target=target, tip=tip, ours=ours, trial=trial, brings_nothing=brings_nothing)


def _has_landed(plain: Git, git: Git, head: str, tip: str, ours: str, trial: TrialMerge) -> bool:
    """Whether the base has the work already. Work that the base has taken out again merges cleanly, and has not."""
    if git.is_ancestor(head, ours):
        return True
    return bool(trial.conflicts or trial.tree == git.tree_of(tip)) and is_merged(plain, head, tip)


def check_clear(worktree: Worktree, preview: MergePreview, options: FinishOptions) -> None:
    """Refuse now what git would refuse after the check, and what would leave the base pointing at nothing."""
    check_nested_repos(worktree, preview.checkout)
    if not options.only_checks:
        coming = preview.snapshot.git.differing(preview.tip, preview.trial.tree)
        check_can_move(preview.checkout, preview.target, coming)
