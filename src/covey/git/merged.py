"""Whether some work is in its base already, however it got there: by a merge, a squash or a rebase."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from covey.git.program import Git
from covey.git.trial_merge import trial_merge

# Each costs a trial merge. Work that is missed only counts as unmerged, which loses nothing.
MAX_CANDIDATES = 24
_BY_LINES = "git merge-file -q %A %O %B"
# The entries of a branch's reflog that bring it no commit of its own.
_ONLY_MOVES = re.compile(r"(?i)branch: |reset: |(rebase|pull)\b.* \(finish\): |(merge|pull)\b.*: Fast-forward")


def is_merged(git: Git, work: str, base: str, start: str | None = None) -> bool:
    """Whether the commit `base` has all the changes of the commit `work`, or had them before it changed further.

    Work that has not gone beyond `start` is fresh, and not merged. This blocks, adds nothing to the repository and
    runs no merge driver.
    """
    if start and git.is_ancestor(work, start):
        return False
    fork = git.maybe("merge-base", base, work)
    if fork is None or fork == work:
        return fork is not None
    paths = git.differing(fork, work)
    if not paths:
        # Either its commits cancel out, and are still work, or the base was merged back in after a squash.
        return git.commit(f"{work}^2") is not None and is_merged(git, git.text("rev-parse", f"{work}^"), base, start)
    candidates = list(islice(_candidates(git, work, fork, base, paths), MAX_CANDIDATES))
    if not candidates:
        return False
    with _aside(git) as aside:
        return any(_adds_nothing(aside, work, commit) for commit in dict.fromkeys([base, *candidates]))


def has_only_caught_up(git: Git, branch: str, start: str) -> bool:
    """Whether a branch's reflog shows that it began at `start`, and has only been moved to others' commits since."""
    entries = git.reflog(branch)
    return bool(entries) and entries[-1][0] == start and all(_ONLY_MOVES.match(action) for _, action in entries)


def _candidates(git: Git, work: str, fork: str, base: str, paths: set[str]) -> Iterator[str]:
    """Yield the base's commits with which the work may have arrived, oldest first, or else the base if it may have it.

    Such a commit changes one of the work's files, comes when all of them have been changed, and is no older than it.
    """
    written = int(git.text("rev-list", "-1", "--no-commit-header", "--format=%at", work))
    commits = git.text("rev-list", "--reverse", "--first-parent", "--timestamp", f"{fork}..{base}").split("\n")
    untouched = set(paths)
    times = {commit: int(time) for time, commit in map(str.split, filter(None, commits))}
    options = ("--stdin", "-r", "-z", "--name-only", "--diff-merges=first-parent", "--ignore-submodules=none")
    commit = base
    last = None
    for field in git.names("diff-tree", *options, stdin="".join(f"{one}\n" for one in times).encode()):
        if field in times:
            commit = field
        elif field in paths:
            untouched.discard(field)
            if not untouched and commit != last and times[commit] >= written:
                last = commit
                yield commit
    if last is None and len(untouched) < len(paths):
        yield base


@contextmanager
def _aside(git: Git) -> Iterator[Git]:
    """Yield git that writes its objects to a temporary folder, and merges every file line by line."""
    paths = git.text("rev-parse", "--path-format=absolute", "--git-dir", "--git-path", "objects")
    gitdir, objects = paths.split("\n")
    drivers = dict.fromkeys(dict(git.settings(r"^merge\..*\.driver$")), _BY_LINES)
    with tempfile.TemporaryDirectory() as folder:
        os.makedirs(f"{folder}/objects/info")
        Path(folder, "objects/info/alternates").write_bytes(os.fsencode(f"{objects}\n"))
        moved = git.at(folder).using(GIT_DIR=gitdir, GIT_WORK_TREE=folder, GIT_OBJECT_DIRECTORY=f"{folder}/objects")
        yield moved.overriding(drivers)


def _adds_nothing(git: Git, work: str, commit: str) -> bool:
    trial = trial_merge(git, commit, work)
    return not trial.conflicts and trial.tree == git.tree_of(commit)
