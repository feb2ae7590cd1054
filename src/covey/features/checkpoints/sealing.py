"""Working out what a turn changed from its two checkpoints, and putting just that in its archive. Its I/O blocks."""

import os
from collections.abc import Iterable
from dataclasses import replace

from covey.base.errors import LimitError, NotFoundError
from covey.features.checkpoints import ignoring
from covey.features.checkpoints.archive import Archive, Differences, differences, side
from covey.features.checkpoints.cautions import cautions_about
from covey.features.checkpoints.checkpointer import Checkpoint
from covey.features.checkpoints.disk_files import NO_FILE, is_folder, reachable
from covey.features.checkpoints.records import Changes
from covey.git import diff
from covey.git.blobs import blob_sizes, stand_ins
from covey.git.checkout import Checkout
from covey.git.commit_working_tree import commit_edits
from covey.git.names import as_text
from covey.git.program import Git
from covey.git.snapshots.snapshots import LARGEST
from covey.git.status import GITLINK

MAX_LISTED = 200
"""The most names that a turn's record holds."""
_FILE_MODES = {"100644", "100755"}


def seal(
    checkout: Checkout, before: Checkpoint, after: Checkpoint, archive: Archive, most_bytes: int
) -> tuple[Changes, list[str]]:
    """Return what differs between two checkpoints, with any cautions. With nothing to keep, no archive is made."""
    head_moved = before.head != after.head
    if before.commit == after.commit:
        return Changes(head_moved=head_moved), []
    git = _reading_both(checkout, before, after)
    changed = _without_unseen(git, checkout, before, differences(git, before.commit, after.commit))
    changed = _without_ignored_modes(git, changed)
    blobs = {str(blob) for versions in changed.values() for _, blob in versions if blob}
    sizes = blob_sizes(git, blobs)
    if len(sizes) < len(blobs):
        raise NotFoundError("Git no longer has the files as they were before the turn, as after a `git gc` in it.")
    unkept = stand_ins(git, sizes) | {blob for blob, size in sizes.items() if size > LARGEST}
    kept = {path: pair for path, pair in changed.items() if not any(blob in unkept for _, blob in pair)}
    names = Changes(_listed(changed), len(changed), _listed(changed.keys() - kept), head_moved)
    if not kept:
        return names, []
    if sum(size for blob, size in sizes.items() if blob not in unkept) > most_bytes:
        raise LimitError(f"The turn changed over {most_bytes / (1 << 20):g} MiB of files, which is too much to keep.")
    old = commit_edits(git, None, side(kept, 0))
    new = commit_edits(git, old, side(kept, 1))
    archive.fill(git, new)
    files = diff.changed_files(diff.StoredCommit(archive.git(git.env), new), old)
    changes = names.kept_as(old, new, sum(file.added for file in files), sum(file.removed for file in files))
    return replace(changes, worktree_made=worktree_made(checkout)), cautions_about(git, before, after, kept)


def worktree_made(checkout: Checkout) -> int | None:
    """Return when git made a worktree, which a move leaves as it is. It is None for a repository's own working tree."""
    try:
        return os.stat(f"{checkout.gitdir}/commondir").st_mtime_ns
    except FileNotFoundError:
        return None


def _reading_both(checkout: Checkout, before: Checkpoint, after: Checkpoint) -> Git:
    """Return git that can read both checkpoints. A restart or a new store may have come between them."""
    quoted = before.store.replace("\\", "\\\\").replace('"', '\\"')
    return checkout.git.offline().using(
        GIT_INDEX_FILE=f"{after.store}/no-index",
        GIT_OBJECT_DIRECTORY=f"{after.store}/objects",
        GIT_ALTERNATE_OBJECT_DIRECTORIES=f'"{quoted}/objects"',
    )


def _without_unseen(git: Git, checkout: Checkout, before: Checkpoint, changed: Differences) -> Differences:
    """Leave out submodules, and the files that one checkpoint lacks only because git ignored them.

    A turn that edits `.gitignore` would otherwise seem to have made `.env`, and its undo would delete that.
    """
    top = checkout.top
    added = [path for path, (old, _) in changed.items() if old == NO_FILE]
    deleted = [path for path, (_, new) in changed.items() if new == NO_FILE]
    unseen = ignoring.ignored_in(git, checkout.gitdir, before.commit, added)
    still_there = [path for path in reachable(top, deleted) if os.path.lexists(f"{top}/{path}")]
    unseen |= ignoring.ignored(git, [path for path in still_there if not is_folder(f"{top}/{path}")])
    return {
        path: (old, new)
        for path, (old, new) in changed.items()
        if path not in unseen and GITLINK not in (old[0], new[0])
    }


def _without_ignored_modes(git: Git, changed: Differences) -> Differences:
    """Leave out changes of the executable bit if git is told to ignore it, as a scan does and a watch does not."""
    flipped = {path for path, (old, new) in changed.items() if {old[0], new[0]} == _FILE_MODES}
    if not flipped or git.text("config", "--type=bool", "--default=true", "core.fileMode") == "true":
        return changed
    evened = {path: (old, (old[0], new[1]) if path in flipped else new) for path, (old, new) in changed.items()}
    return {path: (old, new) for path, (old, new) in evened.items() if old != new}


def _listed(paths: Iterable[str]) -> list[str]:
    return [as_text(path) for path in sorted(paths)[:MAX_LISTED]]
