"""Paths in a worktree's dependencies that must lead into the scratch tree once they have been copied there.

An editable install, a script's first line and a workspace's link all name the folder that they were made in. Left as
they are, they would have the check test that folder.
"""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from covey.base.paths import inside

# The files in which installers note where the sources are.
_POINTER = re.compile(r"(\.pth|\.egg-link|/pyvenv\.cfg|/_+editable_[^/]*\.py|/\.?bin/[^/]+)$")
_REST_OF_PATH = rb"""(?![\w.-])(?:/[^\s"'`:;,()<>\\]*)?"""


@dataclass(frozen=True)
class Relocation:
    """The move from a worktree to a scratch tree. It looks at no disk."""

    worktree: str
    origin: str
    """The person's own working tree. Dependencies that were copied or linked from there lead back to it."""
    scratch: str
    copied: frozenset[str]
    """The worktree's untracked files and folders that the scratch tree gets."""
    untracked_in_origin: frozenset[str]
    """The origin's untracked paths. The scratch tree has no counterpart of these, unless they are `copied`."""

    def path(self, path: str) -> str:
        """The counterpart of an absolute path in the scratch tree, or the path itself if it has none."""
        if inside(path, self.worktree):
            return self.scratch + path.removeprefix(self.worktree)
        if not inside(path, self.origin):
            return path
        rest = path.removeprefix(self.origin)
        relative = PurePosixPath(rest.lstrip("/"))
        lineage = {str(part) for part in (relative, *relative.parents)}
        if lineage & self.untracked_in_origin and not lineage & self.copied:
            return path
        return self.scratch + rest

    def text(self, name: str, content: bytes) -> bytes:
        """The content of the text file at the path `name`, with its paths moved."""
        # A short path such as /app is also an ordinary string in code, so the origin's is moved only in pointers.
        if os.fsencode(self.origin) in content and _POINTER.search(name):
            return self._in_either.sub(self._moved, content)
        if os.fsencode(self.worktree) in content:
            return self._in_worktree.sub(self._moved, content)
        return content

    def _moved(self, found: re.Match[bytes]) -> bytes:
        return os.fsencode(self.path(os.fsdecode(found[0])))

    @cached_property
    def _in_worktree(self) -> re.Pattern[bytes]:
        return re.compile(re.escape(os.fsencode(self.worktree)) + _REST_OF_PATH)

    @cached_property
    def _in_either(self) -> re.Pattern[bytes]:
        folders = b"|".join(re.escape(os.fsencode(folder)) for folder in (self.worktree, self.origin))
        return re.compile(rb"(?<![\w.-])(?:" + folders + b")" + _REST_OF_PATH)
