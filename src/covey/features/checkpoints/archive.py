"""The archive of a turn: a tiny repository with just the files that it changed, as they were before and after.

It borrows nothing, so it outlasts `git gc`, the worktree and even the repository. Its I/O blocks.
"""

import os
import shutil
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from covey.base.files import folder_bytes, replace_file, sync_folder
from covey.features.checkpoints.disk_files import NO_FILE
from covey.git.commit_working_tree import Edit
from covey.git.program import Git
from covey.git.status import ABSENT
from covey.home import Home

Differences = dict[str, tuple[Edit, Edit]]
"""The old and the new version of each path that differs."""
_SHA256 = b"[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
_SHA256_LENGTH = 64
_SYNCED = "core.fsync=objects,pack-metadata"


def differences(git: Git, old: str, new: str) -> Differences:
    """Return what differs between two commits or trees. A rename is a deletion and an addition."""
    fields = git.names("diff-tree", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none", old, new)
    found: Differences = {}
    for record, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old_blob, new_blob, _ = record[1:].split()
        before = NO_FILE if old_mode == ABSENT else (old_mode, old_blob)
        after = NO_FILE if new_mode == ABSENT else (new_mode, new_blob)
        found[path] = before, after
    return found


def side(changed: Differences, which: int) -> dict[str, Edit]:
    """Return the old versions for 0, and the new ones for 1."""
    return {path: versions[which] for path, versions in changed.items()}


class Archive:
    """One turn's archive."""

    def __init__(self, folder: str) -> None:
        self.folder = folder

    def git(self, env: Mapping[str, str]) -> Git:
        """Return git in the archive. It reads nobody's settings or attributes, so it runs no filter or merge driver."""
        settings = (f"core.attributesFile={os.devnull}", "merge.directoryRenames=false", _SYNCED)
        alone = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1"}
        return Git.of(self.folder, env).using(*settings, "core.bare=true", GIT_DIR=self.folder, **alone)

    def storing(self, git: Git) -> Git:
        """Return a working tree's git with the archive's objects in place of its repository's."""
        return git.using(_SYNCED, GIT_OBJECT_DIRECTORY=f"{self.folder}/objects")

    def fill(self, source: Git, commit: str) -> None:
        """Make the archive anew, with a commit and all that it leads to."""
        self.delete()
        os.makedirs(os.path.dirname(self.folder), mode=0o700, exist_ok=True)
        for name in "refs", "objects/pack":
            os.makedirs(f"{self.folder}/{name}")
        replace_file(Path(self.folder, "HEAD"), b"ref: refs/heads/none\n")
        if len(commit) == _SHA256_LENGTH:
            replace_file(Path(self.folder, "config"), _SHA256)
        packs = f"{self.folder}/objects/pack"
        source.using(_SYNCED).run("pack-objects", "-q", "--revs", f"{packs}/pack", stdin=f"{commit}\n".encode())
        for folder in packs, self.folder, os.path.dirname(self.folder):
            sync_folder(folder)

    def exists(self) -> bool:
        return os.path.isdir(f"{self.folder}/objects/pack")

    def size(self) -> int:
        return folder_bytes(self.folder)

    def delete(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


class Archives:
    """The folder with every turn's archive."""

    def __init__(self, home: Home) -> None:
        self._folder = os.path.join(home.state, "checkpoints", "turns")

    def __getitem__(self, turn: int) -> Archive:
        return Archive(os.path.join(self._folder, str(turn)))

    def listed(self) -> set[int]:
        """Return the turns that have an archive on the disk. It blocks."""
        with suppress(FileNotFoundError):
            return {int(name) for name in os.listdir(self._folder) if name.isdecimal()}
        return set()

    def delete(self, turns: Collection[int]) -> None:
        """Delete the archives of some turns. It blocks."""
        for turn in turns:
            self[turn].delete()
