"""Each attempt's diff, in an archive of its own, which outlasts its worktree and its branch. Its I/O blocks."""

import os
from collections.abc import Mapping

from covey.base.errors import FileError
from covey.features.board.attempts import Changes
from covey.features.checkpoints.archive import Archive, differences, side
from covey.features.checkpoints.sealing import MAX_LISTED
from covey.git import diff
from covey.git.blobs import blob_sizes, stand_ins
from covey.git.commit_working_tree import commit_edits
from covey.git.names import as_text
from covey.git.snapshots.snapshots import LARGEST, Snapshot
from covey.git.status import GITLINK
from covey.home import Home


class KeptDiffs:
    """The folder with every attempt's archive."""

    def __init__(self, home: Home) -> None:
        self._folder = os.path.join(home.state, "board", "diffs")

    def _archive(self, attempt: int) -> Archive:
        return Archive(os.path.join(self._folder, str(attempt)))

    def keep(self, attempt: int, snapshot: Snapshot, fork: str) -> Changes | None:
        """Keep what a snapshot has changed since a commit, if anything, in place of what was kept before."""
        files = diff.changed_files(snapshot, fork)
        if not files:
            return None
        git = snapshot.git
        changed = differences(git, fork, snapshot.commit)
        blobs = {str(blob) for versions in changed.values() for mode, blob in versions if blob and mode != GITLINK}
        sizes = blob_sizes(git, blobs)
        unkept = stand_ins(git, sizes) | {blob for blob, size in sizes.items() if size > LARGEST}
        kept = {path: pair for path, pair in changed.items() if not any(blob in unkept for _, blob in pair)}
        old = commit_edits(git, None, side(kept, 0))
        new = commit_edits(git, old, side(kept, 1))
        try:
            self._archive(attempt).fill(git, new)
        except OSError as error:
            raise FileError(f"The diff cannot be kept: {error.strerror}.") from None
        return Changes(
            files=[as_text(file.path) for file in files[:MAX_LISTED]],
            count=len(files),
            added=sum(file.added for file in files),
            removed=sum(file.removed for file in files),
            old=old,
            new=new,
            revision=snapshot.commit,
            left_out=[as_text(path) for path in sorted(changed.keys() - kept)[:MAX_LISTED]],
        )

    def stored(self, attempt: int, changes: Changes, env: Mapping[str, str]) -> diff.StoredCommit:
        """Return the commit to compare with `changes.old`."""
        return diff.StoredCommit(self._archive(attempt).git(env), changes.new)

    def delete(self, attempt: int) -> None:
        self._archive(attempt).delete()
