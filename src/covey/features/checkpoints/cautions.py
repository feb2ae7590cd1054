"""Signs that undoing a turn would take away work that is not the turn's. Its I/O blocks."""

import os
from contextlib import suppress
from itertools import pairwise

from covey.features.checkpoints.archive import Differences, side
from covey.features.checkpoints.checkpointer import Checkpoint
from covey.features.checkpoints.disk_files import NO_FILE
from covey.git.names import name_list
from covey.git.program import Git

FROM_COMMITS = (
    "HEAD moved during the turn, as in a landing, a pull or a switch of branch, so some of its changes came from "
    "commits that may be others' work."
)
_MOST_MOVES = 1000
# How git's reflog begins its entry for a commit that was made from the working tree, and is no merge.
_COMMITTED = ("commit:", "commit (amend):", "commit (initial):")
# Some file systems keep a time only to two seconds.
_CLOCK_LAG_NS = 2 * 10**9


def cautions_about(git: Git, before: Checkpoint, after: Checkpoint, changed: Differences) -> list[str]:
    """Return what to know before the changes between two checkpoints are undone."""
    cautions = []
    if before.head != after.head and not _only_committed(git, before.head):
        cautions.append(FROM_COMMITS)
    if older := _older_than(git.folder, before, changed):
        cautions.append(
            f"An undo may delete the only copy of {name_list(older)}, which the turn did not write but may have "
            "moved, unpacked or stopped ignoring."
        )
    return cautions


def _only_committed(git: Git, since: str | None) -> bool:
    """Whether the reflog shows that nothing but new commits has moved HEAD since it was at some commit."""
    listed = git.attempt("log", "-g", f"-{_MOST_MOVES}", "--no-show-signature", "--format=%H %gs", "HEAD", "--")
    entries = [line.partition(" ") for line in listed.stdout.decode(errors="replace").split("\n")]
    # The empty line at the end stands for the time before the first entry.
    for (commit, _, how), (previous, _, _) in pairwise(entries):
        if commit == since:
            return True
        if commit != previous and not how.startswith(_COMMITTED):
            return False
    return since is None


def _older_than(top: str, before: Checkpoint, changed: Differences) -> list[str]:
    """Return the files that were written before a checkpoint, with contents that an undo would not put anywhere."""
    restored = {blob for _, blob in side(changed, 0).values()}
    new = [path for path, version in side(changed, 1).items() if version != NO_FILE and version[1] not in restored]
    older = []
    for path in new:
        with suppress(OSError):
            if os.lstat(f"{top}/{path}").st_mtime_ns < before.taken_ns - _CLOCK_LAG_NS:
                older.append(path)
    return older
