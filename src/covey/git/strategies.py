"""Building the commit that puts some work on a base, by a merge, a squash or a rebase. Its I/O blocks. No ref moves."""

from dataclasses import dataclass, field
from typing import Literal

from covey.git.committing import commit_tree, message_of, stand_in
from covey.git.program import Git
from covey.git.replayed import Replayed, knowing_replayed
from covey.git.trial_merge import trial_merge

Strategy = Literal["merge", "squash", "rebase"]


@dataclass(frozen=True)
class Built:
    """The commit that a base would move to. There is none if files conflict, or if the work brings nothing."""

    commit: str | None = None
    conflicts: list[str] = field(default_factory=list)
    copied: list[str] = field(default_factory=list)
    """The commits whose changes `commit` has, although it does not descend from them."""


def own_commits(git: Git, ours: str, head: str) -> list[str]:
    """Return the commits of `head` that `ours` lacks, oldest first and without merges."""
    return git.text("rev-list", "--reverse", "--topo-order", "--no-merges", head, f"^{ours}", "--").split()


def build(
    git: Git, strategy: Strategy, tip: str, head: str, message: str, *, replayed: Replayed, signed: bool
) -> Built:
    """Build the commit that has the work of `head` on top of `tip`. `message` is for a merge or a squash."""
    ours = knowing_replayed(git, tip, head, replayed)
    if git.is_ancestor(head, ours):
        return Built()
    if git.is_ancestor(tip, head) and _can_fast_forward(git, strategy, tip, head, message):
        return Built(head)
    trial = trial_merge(git, ours, head)
    if trial.conflicts:
        return Built(conflicts=trial.conflicts)
    if strategy == "merge":
        return Built(commit_tree(git, trial.tree, [tip, head], message, signed))
    if trial.tree == git.tree_of(tip):
        return Built()
    copied = git.text("rev-list", head, f"^{ours}", "--").split()
    if strategy == "squash":
        return Built(commit_tree(git, trial.tree, [tip], message, signed), copied=copied)
    rebased = _rebase(git, tip, own_commits(git, ours, head), signed)
    if rebased.commit is None:
        return rebased
    # A rebase drops the branch's merge commits, and with them whatever was changed in those.
    lost = sorted(git.differing(rebased.commit, trial.tree))
    return Built(conflicts=lost) if lost else Built(rebased.commit, copied=copied)


def _parents(git: Git, commit: str) -> list[str]:
    return git.text("rev-parse", f"{commit}^@").split()


def _can_fast_forward(git: Git, strategy: Strategy, tip: str, head: str, message: str) -> bool:
    if strategy == "squash":
        return _parents(git, head) == [tip] and message_of(git, head) == message
    return strategy == "merge" or not git.text("rev-list", "-1", "--merges", head, f"^{tip}", "--")


def _rebase(git: Git, tip: str, commits: list[str], signed: bool) -> Built:
    for commit in commits:
        parents = _parents(git, commit)
        if parents == [tip]:
            tip = commit
            continue
        trial = trial_merge(git, stand_in(git, tip, parents), commit)
        if trial.conflicts:
            return Built(conflicts=trial.conflicts)
        if trial.tree != git.tree_of(tip):
            tip = commit_tree(_as_author_of(git, commit), trial.tree, [tip], message_of(git, commit), signed)
    return Built(tip)


def _as_author_of(git: Git, commit: str) -> Git:
    options = ("-1", "-z", "--no-show-signature", "--date=raw", "--format=%an%x00%ae%x00%ad")
    name, email, date = git.names("log", *options, commit, "--")
    return git.using(GIT_AUTHOR_NAME=name, GIT_AUTHOR_EMAIL=email, GIT_AUTHOR_DATE=f"@{date}")
