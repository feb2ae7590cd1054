"""Making a worktree: where it goes, its name and port, and its record, which comes before any of its files."""

import asyncio
import os
import socket
import time
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace

from covey.base.errors import ERRORS_BY_CODE, AlreadyExistsError, CoveyError, FileError, LimitError, NotFoundError
from covey.base.paths import inside
from covey.base.shielding import shielded
from covey.features.worktrees import naming, populate
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.checkout import WORKTREES_FOLDER, Checkout, locate
from covey.git.program import Git, off_loop
from covey.git.trust import RepositoryTrust
from covey.workspace.workspaces import Workspace

# Below the range from which Linux and macOS give out ports themselves. Each worktree has the ten from its own on.
PORTS = range(21000, 31000, 10)
_BRANCH_PREFIX = "covey"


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


class WorktreeCreator:
    """Plans and makes worktrees. `Isolator` also runs their set-up."""

    def __init__(self, worktrees: Worktrees, locks: RepositoryLocks, trust: RepositoryTrust) -> None:
        self._trust = trust
        self._worktrees = worktrees
        self._locks = locks

    async def plan(
        self, workspace: Workspace, cwd: str, base: str | None, name: str | None = None, hint: str | None = None
    ) -> WorktreeSpec:
        """Check that a worktree can be made. Without a `name`, it will be named after `hint`."""
        if name:
            name = naming.checked(name)
        env = await self._worktrees.environment(workspace.id)
        try:
            source = await off_loop(locate, cwd, env)
            ref, start = await off_loop(_starting_point, source.git, base)
        except CoveyError as error:
            raise ERRORS_BY_CODE[error.code](f"No worktree can be made: {error}") from None
        return WorktreeSpec(workspace, source, os.path.relpath(cwd, source.top), ref, start, name, hint)

    async def make(self, spec: WorktreeSpec) -> Worktree:
        # A caller that goes away must not leave a worktree that Covey does not know.
        return await shielded(self._make(spec), "the worktree was made")

    async def _make(self, spec: WorktreeSpec) -> Worktree:
        worktrees = self._worktrees
        parent = worktrees.holding(spec.source.top)
        origin = parent.origin if parent and not inside(spec.workspace.folder, parent.path) else spec.source.top
        async with self._locks[spec.source.repository]:
            await self._trust.check_changing(spec.source)
            draft = await off_loop(_draft, spec, origin, {one.name.casefold() for one in worktrees.of(spec.workspace)})
            port = _free_port({one.port for one in (*worktrees, *worktrees.drafts.values())})
            draft = worktrees.save(replace(draft, port=port))
            try:
                await worktrees.synced()
                made = await off_loop(populate.build, draft, spec.source.git, spec.within)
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


def _starting_point(git: Git, base: str | None) -> tuple[str | None, str]:
    """Return the whole ref of a base, if it is one, and its commit."""
    start = git.commit(base or "HEAD")
    if not start:
        raise NotFoundError(
            f"There is no branch or commit {base[:80]!r}." if base else "The repository has no commit yet; make one."
        )
    ref = git.full_ref(base or "HEAD")
    is_ref = ref and ref.startswith("refs/")
    return (ref if is_ref else None), start


def _free_port(taken: Collection[int]) -> int:
    for port in PORTS:
        with suppress(OSError), socket.socket() as probe:
            if port not in taken:
                probe.bind(("127.0.0.1", port))
                return port
    raise LimitError("No port is left for another worktree; remove some.")


def _choose_name(spec: WorktreeSpec, home: str, taken: Collection[str]) -> tuple[str, str]:
    """Return a free name for the worktree, and its branch."""
    refs = spec.source.git.text("for-each-ref", "--format=%(refname:strip=2)", "refs/heads").casefold().split("\n")
    # No branch can lie under another's name.
    stem = f"{_BRANCH_PREFIX}-" if _BRANCH_PREFIX in refs else f"{_BRANCH_PREFIX}/"
    for name in [spec.name] if spec.name else naming.candidates(spec.hint):
        if name.casefold() in taken:
            why = f"There is already a worktree {name}; choose another name."
        elif os.path.lexists(f"{home}/{name}"):
            why = f"{home}/{name} is there already, and Covey does not know it; remove it, or choose another name."
        elif f"{stem}{name}".casefold() in refs:
            why = f"There is already a branch {stem}{name}; choose another name, with that as the base if you want it."
        else:
            return name, f"{stem}{name}"
    raise AlreadyExistsError(why)


def _draft(spec: WorktreeSpec, origin: str, taken: Collection[str]) -> Worktree:
    """Return the record of a worktree that has no id, git folder or port yet."""
    prefix = os.path.relpath(spec.workspace.folder, origin) if inside(spec.workspace.folder, origin) else "."
    home = os.path.normpath(os.path.join(origin, prefix, WORKTREES_FOLDER))
    if os.path.realpath(home) != home:
        raise FileError(f"No worktree can be made: {home} leads elsewhere through a link.")
    name, branch = _choose_name(spec, home, taken)
    return Worktree(
        id=0,
        workspace=spec.workspace.id,
        name=name,
        path=f"{home}/{name}",
        prefix=prefix,
        gitdir="",
        repository=spec.source.repository,
        origin=origin,
        branch=branch,
        base=spec.base,
        start=spec.start,
        port=0,
        created=time.time(),
    )
