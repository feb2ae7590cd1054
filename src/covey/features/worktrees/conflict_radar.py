"""The conflict radar: it follows every repository that has worktrees, and works only when something has changed."""

import asyncio
import logging
import time
from collections.abc import Collection
from contextlib import ExitStack, suppress
from functools import partial
from typing import Protocol

from covey.base.errors import CoveyError
from covey.base.signals import Signal, background
from covey.features.worktrees.conflicts import Conflict, RepositoryConflicts
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.checkout import Checkout, locate
from covey.git.discovery import discover
from covey.git.program import off_loop
from covey.git.replayed import ReplayedCommits
from covey.git.snapshots.snapshots import Snapshots
from covey.git.trust import RepositoryTrust
from covey.git.watching import TreeWatch, TreeWatches

# While changes keep coming, it rests as long as it worked, up to this.
REST_SECONDS = 0.5
log = logging.getLogger(__name__)


class ConflictHandler(Protocol):
    """The extension point for a feature that knows more of some worktrees than their files tell."""

    def are_alternatives(self, worktrees: Collection[Worktree]) -> bool:
        """Whether at most one of some worktrees will land, so that they cannot conflict."""

    def resolves(self, worktrees: Collection[Worktree]) -> bool:
        """Whether the feature deals with a conflict of some worktrees, so that the person need not be told."""


class _FollowedRepository:
    """The radar's state for one repository."""

    def __init__(self, snapshots: Snapshots) -> None:
        self.finder = RepositoryConflicts(snapshots)
        self.conflicts = list[Conflict]()
        self.watched: dict[str, tuple[TreeWatch, ExitStack]] = {}
        self.dirty: set[str] = set()
        """The working trees whose files have changed since the last check."""
        self.announced: object = None
        """What was true when `changed` was last emitted."""
        self.woken = asyncio.Event()
        self.lock = asyncio.Lock()

    def on_change(self, path: str, files: bool) -> None:
        if files:
            self.dirty.add(path)
        self.woken.set()


class ConflictRadar:
    """Keeps the list of conflicts up to date, by trial merges after each change to a worktree."""

    def __init__(
        self,
        worktrees: Worktrees,
        snapshots: Snapshots,
        watches: TreeWatches,
        trust: RepositoryTrust,
        replayed: ReplayedCommits,
        handler: ConflictHandler,
    ) -> None:
        self._handler = handler
        self.changed: Signal[()] = Signal()
        self._worktrees = worktrees
        self._snapshots = snapshots
        self._watches = watches
        self._replayed = replayed
        self._followed: dict[str, _FollowedRepository] = {}
        worktrees.changed.connect(self.follow)
        worktrees.removed.connect(self._on_removed)
        worktrees.moved.connect(lambda before, after: self._on_removed(before))
        replayed.changed.connect(self.follow)
        trust.changed.connect(self.follow)
        snapshots.replaced.connect(self.follow)

    def conflicts(self, among: list[Worktree] | None = None) -> list[Conflict]:
        """Return the conflicts that the last check found, of some worktrees or of all."""
        paths = {one.path for one in (self._worktrees if among is None else among)}
        return [one for state in self._followed.values() for one in state.conflicts if paths.intersection(one.paths)]

    def unhandled(self) -> list[Conflict]:
        """Return the conflicts that are the person's to deal with."""
        return [one for one in self.conflicts() if not self._handler.resolves(self._worktrees_in(one))]

    def _worktrees_in(self, conflict: Conflict) -> list[Worktree]:
        return [one for one in self._worktrees if one.path in conflict.paths]

    async def look_now(self, among: list[Worktree]) -> list[Conflict]:
        """Check the repositories of some worktrees afresh, and return their conflicts."""
        for repository in {one.repository for one in among} & self._followed.keys():
            state = self._followed[repository]
            state.dirty.update(state.watched)
            await asyncio.shield(self._check_now(repository, state))
        return self.conflicts(among)

    def problem(self, path: str) -> str | None:
        """Return why the radar cannot check a worktree, or does not hear of its changes."""
        watches = (state.watched[path][0] for state in self._followed.values() if path in state.watched)
        return self.unseen(path) or next((watch.problem for watch in watches), None)

    def unseen(self, path: str) -> str | None:
        """Return why the radar cannot check a worktree."""
        return next(filter(None, (state.finder.unseen.get(path) for state in self._followed.values())), None)

    def follow(self) -> None:
        """Begin to follow any new repository, and have all of them checked."""
        for repository in {one.repository for one in self._worktrees} - self._followed.keys():
            state = _FollowedRepository(self._snapshots)
            self._followed[repository] = state
            background(self._run(repository, state))
        for state in self._followed.values():
            state.woken.set()

    def _on_removed(self, worktree: Worktree) -> None:
        self._watches.drop(worktree.path)
        if state := self._followed.get(worktree.repository):
            state.conflicts = [one for one in state.conflicts if worktree.path not in one.paths]
            state.announced = None
            if worktree.path in state.watched:
                _, holding = state.watched.pop(worktree.path)
                holding.close()
            self.changed.emit()

    def _members(self, repository: str) -> list[Worktree]:
        return [one for one in self._worktrees if one.repository == repository]

    async def _run(self, repository: str, state: _FollowedRepository) -> None:
        while self._members(repository):
            await state.woken.wait()
            state.woken.clear()
            began = time.monotonic()
            try:
                await self._check_now(repository, state)
            except (CoveyError, OSError) as error:
                log.warning("The radar cannot look at %s: %s", repository, error)
            await asyncio.sleep(min(time.monotonic() - began, REST_SECONDS))
        del self._followed[repository]
        for _, holding in state.watched.values():
            holding.close()

    async def _check_now(self, repository: str, state: _FollowedRepository) -> None:
        async with state.lock:
            members = self._members(repository)
            present = await off_loop(lambda: {one.id for one in members if one.is_present()})
            # A worktree may have been removed meanwhile.
            members = [one for one in self._members(repository) if one.id in present]
            for one in members:
                if one.path not in state.watched:
                    self._watch(state, await self._worktrees.checkout(one, changing=False))
                if one.origin not in state.watched:
                    with suppress(CoveyError):
                        env = await self._worktrees.environment(one.workspace)
                        self._watch(state, await off_loop(locate, one.origin, env))
            members = [one for one in members if one.path in state.watched]
            checkouts = {path: watch.checkout for path, (watch, _) in state.watched.items()}
            dirty = state.dirty
            state.dirty = set()
            found = await off_loop(state.finder.find, members, checkouts, dirty, self._replayed.all)
            heads = await off_loop(lambda: {path: discover(path) for path in checkouts})
            found = [one for one in found if state.watched.keys() >= set(one.paths)]
            found = [one for one in found if not self._handler.are_alternatives(self._worktrees_in(one))]
            # It is also the first to learn that a worktree has gone or changed branch, or cannot be followed.
            trees = [(watch.problem, heads.get(path)) for path, (watch, _) in state.watched.items()]
            news = (found, state.finder.unseen, trees)
            if news != state.announced:
                state.conflicts = found
                state.announced = news
                self.changed.emit()

    def _watch(self, state: _FollowedRepository, checkout: Checkout) -> None:
        holding = ExitStack()
        watch = holding.enter_context(self._watches.holding(checkout))
        holding.enter_context(watch.changed.listening(partial(state.on_change, checkout.top)))
        state.watched[checkout.top] = watch, holding
        state.dirty.add(checkout.top)
