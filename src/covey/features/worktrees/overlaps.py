"""The same files in a repository's other working trees, and which of those have changed them."""

import asyncio
import os
from collections.abc import Collection
from dataclasses import dataclass

from covey.base.errors import CoveyError
from covey.base.paths import inside
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.checkout import Checkout
from covey.git.names import as_text
from covey.git.program import off_loop
from covey.git.snapshots.snapshots import Snapshots


@dataclass(frozen=True)
class Twin:
    """The counterpart of a file or folder in another working tree."""

    top: str
    name: str
    """The path from that top."""
    worktree: Worktree | None
    """The worktree that it is in, or None for the person's own folder."""

    @property
    def path(self) -> str:
        return os.path.normpath(os.path.join(self.top, self.name))


@dataclass
class Overlaps:
    """Finds where else a file is being worked on."""

    worktrees: Worktrees
    snapshots: Snapshots

    def twins(self, path: str) -> list[Twin]:
        """Return a path's counterparts in the person's own folder and in its worktrees."""
        own = self.worktrees.holding(path)
        origins = (one.origin for one in self.worktrees if inside(path, one.origin))
        origin = own.origin if own else max(origins, default=None)
        if origin is None:
            return []
        name = os.path.relpath(path, own.path if own else origin)
        found = [Twin(one.path, name, one) for one in self.worktrees if one.origin == origin and one != own]
        return [Twin(origin, name, None), *found] if own else found

    async def changed(self, twins: Collection[Twin]) -> list[tuple[Worktree, list[str]]]:
        """Return each worktree whose unmerged work changes some of these twins, with the files."""
        worktrees = {one.worktree.id: one.worktree for one in twins if one.worktree}.values()
        found = []
        for worktree, names in zip(worktrees, await asyncio.gather(*map(self._changes_in, worktrees)), strict=True):
            paths = [one.path for one in twins if one.top == worktree.path]
            if files := [name for name in names if any(inside(f"{worktree.path}/{name}", path) for path in paths)]:
                found.append((worktree, sorted(map(as_text, files))))
        return found

    async def _changes_in(self, worktree: Worktree) -> set[str]:
        try:
            return await off_loop(self._read_changes, worktree, await self.worktrees.existing(worktree, changing=False))
        except CoveyError:
            return set()

    def _read_changes(self, worktree: Worktree, checkout: Checkout) -> set[str]:
        snapshot = self.snapshots.take(checkout, worktree.included)
        git = snapshot.git
        changed = git.differing(worktree.fork(git, snapshot.status.head), snapshot.commit)
        # After a squash, the base has the same files without the commits.
        base = git.commit(worktree.base) if changed else None
        return changed & git.differing(base, snapshot.commit) if base else changed
