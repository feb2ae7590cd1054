"""Keeping up with worktrees that are moved, renamed or deleted while nobody asks about them."""

import asyncio
import logging
from dataclasses import replace

from covey.base.errors import CoveyError
from covey.base.paths import inside
from covey.base.signals import background
from covey.features.worktrees.conflict_radar import ConflictRadar
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.store.database import Database
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes
from covey.workspace.workspaces import Workspaces

# The radar has news in bursts, as while a worktree is made. A call that names one does not wait for this look.
GATHER_SECONDS = 0.5
log = logging.getLogger(__name__)


class WorktreeFollower:
    """Has the worktrees looked for whenever the radar has news or a folder is opened, and takes their panes along."""

    def __init__(
        self, worktrees: Worktrees, radar: ConflictRadar, workspaces: Workspaces, panes: Panes, database: Database
    ) -> None:
        self._worktrees = worktrees
        self._panes = panes
        self._is_due = False
        self._looking: asyncio.Task[None] | None = None
        radar.changed.connect(self.look_soon)
        workspaces.changed.connect(self.look_soon)
        worktrees.moved.connect(self._move_terminals)
        worktrees.moved.connect(database.write_behind.listener(self._move_editors))

    def look_soon(self) -> None:
        self._is_due = any(self._worktrees)
        if self._is_due and (self._looking is None or self._looking.done()):
            self._looking = background(self._look())

    async def _look(self) -> None:
        while self._is_due:
            await asyncio.sleep(GATHER_SECONDS)
            self._is_due = False
            try:
                await self._worktrees.follow()
            except CoveyError as error:
                log.warning("The worktrees cannot be followed: %s", error)

    def _move_terminals(self, before: Worktree, after: Worktree) -> None:
        for pane in list(self._panes.by_id.values()):
            if isinstance(pane, Pane) and inside(pane.record.cwd, before.path):
                pane.note(cwd=_moved(pane.record.cwd, before, after))

    def _move_editors(self, before: Worktree, after: Worktree) -> None:
        for pane in list(self._panes.by_id.values()):
            record = pane.record
            if record.kind == "editor" and record.target and inside(record.target, before.path):
                moved = replace(
                    record, cwd=_moved(record.cwd, before, after), target=_moved(record.target, before, after)
                )
                self._panes.update(pane, moved)


def _moved(path: str, before: Worktree, after: Worktree) -> str:
    return after.path + path.removeprefix(before.path) if inside(path, before.path) else path
