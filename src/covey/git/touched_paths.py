"""Telling from the paths alone that two sets of changes cannot conflict, which saves a trial merge."""

from dataclasses import dataclass
from typing import Self

from covey.git.names import parent_folders
from covey.git.program import Git


@dataclass(frozen=True)
class TouchedPaths:
    """The paths that differ between two commits."""

    files: frozenset[str]
    folders: frozenset[str]
    """The folders above those files."""
    losing: frozenset[str]
    """The folders above deleted files. Git may find that such a folder was renamed, and move the other side's files."""

    @classmethod
    def between(cls, git: Git, old: str, new: str) -> Self:
        """Compare two commits. It blocks."""
        fields = git.names("diff-tree", "-r", "-z", "--name-status", "--ignore-submodules=none", old, new)
        letters = dict(zip(fields[1::2], fields[::2], strict=True))
        folders = {folder for path in letters for folder in parent_folders(path)}
        losing = {folder for path, letter in letters.items() if letter == "D" for folder in parent_folders(path)}
        return cls(frozenset(letters), frozenset(folders), frozenset(losing))

    def meet(self, other: Self) -> bool:
        """Whether a merge of these changes with the others could conflict."""
        return not self.files.isdisjoint(other.files) or self._reach(other) or other._reach(self)

    def _reach(self, other: Self) -> bool:
        return not (self.files.isdisjoint(other.folders) and self.losing.isdisjoint(other.folders))
