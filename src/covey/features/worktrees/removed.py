"""The worktrees that have been removed, so that they can be restored and their conversations found."""

import json
import os
import time
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace

from covey.base.errors import NotFoundError
from covey.base.hints import advised, use
from covey.base.paths import inside
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.discovery import discover
from covey.git.program import Git, off_loop
from covey.store.database import Database
from covey.workspace.workspaces import Workspace

MAX_REMEMBERED = 200
"""For each repository. Those with saved work do not count, and are never forgotten."""


@dataclass(frozen=True)
class RemovedWorktree:
    """The record of a worktree that has been removed."""

    id: int
    worktree: Worktree
    """The worktree's last record, with the branch that it was on."""
    removed: float
    tip: str | None
    """The commit that this branch was at, if that is known."""
    saved: str | None
    """The folder in which its work was saved."""


class RemovedWorktrees:
    """The stored records of removed worktrees."""

    def __init__(self, database: Database, worktrees: Worktrees) -> None:
        self._database = database
        self._worktrees = worktrees
        rows = database.load("removed_worktrees", worktree=lambda text: Worktree(**json.loads(text)))
        self._all = {row["id"]: RemovedWorktree(**row) for row in rows}
        worktrees.vanished.connect(database.write_behind.listener(self._on_vanished))

    def __iter__(self) -> Iterator[RemovedWorktree]:
        """Yield them newest first."""
        return reversed(list(self._all.values()))

    async def of(self, workspace: Workspace) -> list[RemovedWorktree]:
        """Return a workspace's own, and then those with saved work from where its repository lay before a move."""
        own = [one for one in self if one.worktree.belongs_to(workspace)]
        others = [one for one in self if one.saved and one not in own]
        env = await self._worktrees.environment(workspace.id)
        return own + await off_loop(_left_behind, others, workspace, env)

    async def named(self, workspace: Workspace, name: str) -> RemovedWorktree:
        """Return the newest of a name, branch or saved folder. One with saved work comes before one without."""
        known = await self.of(workspace)
        found = [one for one in known if one.worktree.answers_to(name) or one.saved == name.rstrip("/")]
        if not found:
            raise NotFoundError(
                advised(
                    f"No worktree {name[:80]!r} was removed from {workspace.name}",
                    use("worktree list", removed=True),
                    " lists them",
                )
            )
        return min(found, key=lambda one: one.saved is None)

    def holding(self, path: str) -> RemovedWorktree | None:
        return next((one for one in self if inside(path, one.worktree.path)), None)

    def add(self, worktree: Worktree, tip: str | None = None, saved: str | None = None) -> RemovedWorktree:
        worktree = replace(worktree, included={}, made_by_setup={})
        removed = RemovedWorktree(0, worktree, time.time(), tip, saved)
        columns = asdict(removed) | {"id": None, "worktree": json.dumps(asdict(worktree))}
        removed = replace(removed, id=self._database.insert("removed_worktrees", **columns))
        self._all[removed.id] = removed
        spare = [one for one in self if one.worktree.repository == worktree.repository and not one.saved]
        for old in spare[MAX_REMEMBERED:]:
            self.forget(old)
        return removed

    def forget(self, removed: RemovedWorktree) -> None:
        self._database.execute("DELETE FROM removed_worktrees WHERE id = ?", removed.id)
        self._all.pop(removed.id, None)

    def _on_vanished(self, worktree: Worktree) -> None:
        # A host that ended in the middle of a removal has stored it already.
        if all(one.worktree.id != worktree.id for one in self):
            self.add(worktree)


def _left_behind(among: list[RemovedWorktree], workspace: Workspace, env: Mapping[str, str]) -> list[RemovedWorktree]:
    """Return those whose repository has gone and whose first commit a workspace's has, as they are there. It blocks."""
    here = discover(workspace.folder)
    found = []
    for one in among:
        old = one.worktree
        if not here.top or os.path.isdir(old.repository):
            continue
        if Git.of(here.top, env).offline().commit(old.start):
            found.append(replace(one, worktree=old.with_origin(here.top)))
    return found
