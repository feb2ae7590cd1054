"""Making a worktree: where it goes, its name and port, and its record, which comes before any of its files."""

import asyncio
import os
import socket
import time
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from covey.base.errors import ERRORS_BY_CODE, AlreadyExistsError, CoveyError, FileError, LimitError
from covey.base.hints import advice, option
from covey.base.ids import Sentence
from covey.base.paths import inside
from covey.base.shielding import shielded
from covey.base.waits import awaiting
from covey.features.worktrees import naming, places, populate
from covey.features.worktrees.branches import (
    BRANCH_PREFIX,
    Branches,
    ExistingBranch,
    existing_branch,
    fork_point,
    starting_point,
)
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.checkout import Checkout, locate
from covey.git.program import off_loop
from covey.git.trust import RepositoryTrust
from covey.store.settings_file import SettingsFile
from covey.workspace.workspaces import Workspace

# Below the range from which Linux and macOS give out ports themselves. Each worktree has the ten from its own on.
PORTS = range(21000, 31000, 10)


class RepositoryLocks(defaultdict[str, asyncio.Lock]):
    """A lock for each repository, since git's own `worktree` commands trip over each other."""

    def __init__(self) -> None:
        super().__init__(asyncio.Lock)


@dataclass(frozen=True)
class WorktreeSpec:
    """A worktree that can be made."""

    workspace: Workspace
    source: Checkout
    within: str
    """The folder that was asked from, within `source`."""
    base: str | None
    start: str
    name: str | None
    hint: str | None
    """The name to use if none is given. It is numbered if it is taken."""
    branch: ExistingBranch | None = None
    title: str | None = None
    is_foreign: bool = False


class WorktreeCreator:
    """Plans and makes worktrees. `Isolator` also runs their set-up."""

    def __init__(
        self, worktrees: Worktrees, locks: RepositoryLocks, trust: RepositoryTrust, settings: SettingsFile
    ) -> None:
        self._settings = settings
        self._trust = trust
        self._worktrees = worktrees
        self._locks = locks

    async def plan(
        self,
        workspace: Workspace,
        cwd: str,
        base: str | None,
        name: str | None = None,
        hint: str | None = None,
        *,
        branch: str | None = None,
    ) -> WorktreeSpec:
        """Check that a worktree can be made. Without a `name`, it will be named after `hint`."""
        if name:
            name = naming.checked(name)
        env = await self._worktrees.environment(workspace.id)
        try:
            source = await off_loop(locate, cwd, env)
            ref, start = await off_loop(starting_point, source.git, base)
            existing = await off_loop(existing_branch, source.git, branch) if branch else None
            if existing:
                start = await off_loop(fork_point, source.git, existing.ref, ref, start)
                hint = naming.from_name(existing.name.removeprefix(f"{BRANCH_PREFIX}/"))
        except CoveyError as error:
            raise ERRORS_BY_CODE[error.code](f"No worktree can be made: {error}") from None
        return WorktreeSpec(workspace, source, os.path.relpath(cwd, source.top), ref, start, name, hint, existing)

    async def make(self, spec: WorktreeSpec) -> Worktree:
        # A caller that goes away must not leave a worktree that Covey does not know.
        with awaiting("Making the worktree"):
            return await shielded(self._make(spec), "the worktree was made")

    async def _make(self, spec: WorktreeSpec) -> Worktree:
        async with self._locks[spec.source.repository]:
            await self._trust.check_changing(spec.source)
            origin, prefix = self.origin_of(spec.workspace, spec.source)
            folder = await self.place(os.path.normpath(os.path.join(origin, prefix)), spec.source.repository)
            name, branch = await off_loop(_choose_name, spec, folder, self.names_in(spec.workspace))
            draft = Worktree(
                id=0,
                workspace=spec.workspace.id,
                name=name,
                path=f"{folder}/{name}",
                prefix=prefix,
                gitdir="",
                repository=spec.source.repository,
                origin=origin,
                branch=branch,
                base=spec.base,
                start=spec.start,
                port=0,
                created=time.time(),
                title=spec.title,
                owns_branch=spec.branch is None,
                is_foreign=spec.is_foreign,
            )
            from_ref = spec.branch.ref if spec.branch else spec.start
            return await self.build(
                draft, partial(populate.build, source=spec.source.git, within=spec.within, from_ref=from_ref)
            )

    def origin_of(self, workspace: Workspace, source: Checkout) -> tuple[str, str]:
        """Return the person's own working tree for a worktree made from `source`, and the workspace's folder in it."""
        parent = self._worktrees.holding(source.top)
        origin = parent.origin if parent and not inside(workspace.folder, parent.path) else source.top
        return origin, os.path.relpath(workspace.folder, origin) if inside(workspace.folder, origin) else "."

    async def place(self, source_folder: str, repository: str) -> str:
        """Return the folder in which the new worktrees of a workspace's folder lie."""
        return await off_loop(places.for_worktrees, self._settings.current.worktree_folder, source_folder, repository)

    def names_in(self, workspace: Workspace) -> set[str]:
        """Return the names that a workspace's worktrees have, in lower case."""
        return {one.name.casefold() for one in self._worktrees.of(workspace)}

    def free_port(self) -> int:
        return _free_port({one.port for one in (*self._worktrees, *self._worktrees.drafts.values())})

    async def build(self, draft: Worktree, populate_it: Callable[[Worktree], Worktree]) -> Worktree:
        """Store a draft, and have it put on the disk. The caller holds the repository's lock."""
        worktrees = self._worktrees
        draft = worktrees.save(replace(draft, port=self.free_port()))
        try:
            await worktrees.synced()
            made = await off_loop(populate_it, draft)
        except OSError as error:
            worktrees.forget(draft)
            raise FileError(f"No worktree can be made in {draft.path}: {error.strerror}.") from None
        except CoveyError:
            worktrees.forget(draft)
            raise
        return worktrees.save(made)

    async def complete(self, draft: Worktree) -> Worktree | None:
        """Complete a draft that an earlier host left. If that fails, it stays a draft for the next."""
        worktrees = self._worktrees
        async with self._locks[draft.repository]:
            superseded = any(one.path == draft.path or _same_branch(one, draft) for one in worktrees)
            env = await worktrees.environment(draft.workspace)
            if not superseded and (made := await off_loop(populate.complete, draft, env)):
                return worktrees.save(made)
            worktrees.forget(draft)
            return None


def _same_branch(one: Worktree, other: Worktree) -> bool:
    return (one.repository, one.branch) == (other.repository, other.branch)


def _free_port(taken: Collection[int]) -> int:
    for port in PORTS:
        with suppress(OSError), socket.socket() as probe:
            if port not in taken:
                probe.bind(("127.0.0.1", port))
                return port
    raise LimitError("No port is left for another worktree; remove some.")


def _choose_name(spec: WorktreeSpec, folder: str, taken: Collection[str]) -> tuple[str, str]:
    """Return a free name for the worktree, and its branch."""
    branches = Branches.of(spec.source.git)
    for name in [spec.name] if spec.name else naming.candidates(spec.hint):
        branch = spec.branch.name if spec.branch else branches.name_for(name)
        if name.casefold() in taken:
            why = f"There is already a worktree {name}; choose another name."
        elif os.path.lexists(f"{folder}/{name}"):
            why = f"{folder}/{name} is there already, and Covey does not know it; adopt it, or choose another name."
        elif branch in branches and not spec.branch:
            existing = advice(", or add ", option("branch", branch), " to work on it")
            why = Sentence(f"There is already a branch {branch}; choose another name", existing, ".")
        else:
            return name, branch
    raise AlreadyExistsError(why)
