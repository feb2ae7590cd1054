"""The working trees that agents are in. Each is followed from the moment that an agent starts there."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

from covey.agents.detect.watchers import Watchers
from covey.base.errors import CoveyError
from covey.base.signals import Signal, Throttle, background
from covey.features.checkpoints.checkpointer import Checkpoint, Checkpointer
from covey.features.checkpoints.stores import Stores
from covey.features.worktrees.worktrees import Worktrees
from covey.git.checkout import Checkout
from covey.git.discovery import checkout_of
from covey.git.program import off_loop
from covey.git.snapshots.snapshots import Snapshots
from covey.store.settings_file import SettingsFile
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes

# An agent is often followed by another in the same place.
LINGER_SECONDS = 30.0


@dataclass
class _Tree:
    """One working tree, and the line of those who want to read or change it."""

    checkpointer: Checkpointer
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    users: int = 0


class FollowedTrees:
    """Takes each working tree's checkpoints in order, and the slow first one before any prompt has to wait for it."""

    def __init__(
        self,
        panes: Panes,
        watchers: Watchers,
        worktrees: Worktrees,
        snapshots: Snapshots,
        stores: Stores,
        settings: SettingsFile,
    ) -> None:
        self.released: Signal[()] = Signal()
        """A store may have gone out of use."""
        self._watchers = watchers
        self._worktrees = worktrees
        self._snapshots = snapshots
        self._stores = stores
        self._settings = settings
        self._trees: dict[str, _Tree] = {}
        self._folders: dict[int, str] = {}
        """The folder of each pane that runs an agent."""
        self._tops: dict[int, str] = {}
        self._release_timer = Throttle(lambda: background(self._release_unused()))
        panes.opened.connect(self._follow_pane)
        panes.closed.connect(self._forget_pane)

    @asynccontextmanager
    async def alone_in(self, top: str) -> AsyncIterator[Checkpointer]:
        """Keep checkpoints and undos out of a working tree during a block. They go in the order of asking."""
        if top not in self._trees:
            self._trees[top] = _Tree(Checkpointer(top, self._snapshots, self._stores))
        tree = self._trees[top]
        tree.users += 1
        try:
            async with tree.lock:
                yield tree.checkpointer
        finally:
            tree.users -= 1
            if top not in self._tops.values():
                self._release_timer.ask(LINGER_SECONDS)

    async def take(self, top: str, workspace: int) -> tuple[Checkout, Checkpoint]:
        """Take a checkpoint, or raise CoveyError or OSError."""
        async with self.alone_in(top) as checkpointer:
            return await off_loop(checkpointer.take, await self._worktrees.environment(workspace))

    async def renew(self, top: str, workspace: int, is_broken: bool) -> None:
        """Replace a tree's store if that has grown too much, or lacks objects."""
        if tree := self._trees.get(top):
            if is_broken or await off_loop(tree.checkpointer.is_overgrown):
                async with self.alone_in(top) as checkpointer:
                    await off_loop(checkpointer.start_afresh)
                await self._prepare(top, workspace)
            self.released.emit()

    async def _prepare(self, top: str, workspace: int) -> None:
        # A turn that meets the same failure reports it.
        with suppress(CoveyError, OSError):
            await self.take(top, workspace)
            if tree := self._trees.get(top):
                # The first measure is what later ones are compared with.
                await off_loop(tree.checkpointer.is_overgrown)

    def _follow_pane(self, pane: Pane) -> None:
        watcher = self._watchers[pane]

        def look() -> None:
            folder = pane.record.cwd
            if not (watcher.runs_agent and self._settings.current.checkpoints.enabled):
                self._forget_pane(pane)
            elif self._folders.get(pane.id) != folder:
                self._forget_pane(pane)
                self._folders[pane.id] = folder
                background(self._follow_folder(pane, folder))

        watcher.changed.connect(look)
        look()

    async def _follow_folder(self, pane: Pane, folder: str) -> None:
        top = await off_loop(checkout_of, folder)
        if top and self._folders.get(pane.id) == folder:
            self._tops[pane.id] = top
            await self._prepare(top, pane.record.workspace)

    def _forget_pane(self, pane: Pane) -> None:
        self._folders.pop(pane.id, None)
        if self._tops.pop(pane.id, None):
            self._release_timer.ask(LINGER_SECONDS)

    async def _release_unused(self) -> None:
        unused = [top for top, tree in self._trees.items() if not tree.users and top not in self._tops.values()]
        for checkpointer in [self._trees.pop(top).checkpointer for top in unused]:
            await off_loop(checkpointer.start_afresh)
        self.released.emit()
