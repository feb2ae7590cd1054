"""A real merge of two commits that writes only objects."""

import re
from dataclasses import dataclass, field

from covey.git.program import Git, refusal


@dataclass(frozen=True)
class TrialMerge:
    """The tree that a merge would give, and the files that would conflict."""

    tree: str
    conflicts: list[str]
    undecided: list[str] = field(default_factory=list)
    """Files that are for a merge driver which was not run."""


def trial_merge(git: Git, ours: str, theirs: str) -> TrialMerge:
    done = git.attempt("merge-tree", "--write-tree", "-z", "--name-only", "--allow-unrelated-histories", ours, theirs)
    if done.returncode > 1 or not done.stdout:
        raise refusal("merge-tree", done)
    files, _, messages = done.stdout.decode(errors="surrogateescape").partition("\0\0")
    tree, *names = files.rstrip("\0").split("\0")
    if done.returncode and not names:
        # Some clashes of renamed folders leave no file in conflict, and only a message names the place.
        names = [messages.split("\0")[1]]
    # A file that a folder has displaced is listed under a name that ends in its side's.
    return TrialMerge(tree, sorted({re.sub(f"~({ours}|{theirs})$", "", name) for name in names}))
