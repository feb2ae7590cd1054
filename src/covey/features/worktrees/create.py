"""Making a worktree: where it goes, its name and port, and its record, which comes before any of its files."""

import asyncio
import os
import socket
import time
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace

from covey.base.errors import CoveyError
from covey.base.paths import inside
from covey.base.shielding import shielded
from covey.features.worktrees import naming, populate
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.checkout import WORKTREES_FOLDER, Checkout, locate
from covey.git.program import Git, off_loop
from covey.workspace.workspaces import Workspace

# Below the range from which Linux and macOS give out ports themselves. Each worktree has the ten from its own on.
PORTS = range(21000, 31000, 10)
_BRANCHES = "covey"


class RepositoryLocks(defaultdict[str, asyncio.Lock]):
    """One for each repository: git's own `worktree` commands trip over each other."""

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
    def __init__(self, worktrees: Worktrees, locks: RepositoryLocks) -> None:
        self._worktrees = worktrees
        self._locks = locks

    async def plan(
        self, workspace: Workspace, cwd: str, base: str | None, name: str | None = None, hint: str | None = None
    ) -> WorktreeSpec:
        """Without a `name`, one is made from `hint`."""
        name, env = name and naming.checked(name), await self._worktrees.environment(workspace.id)
        try:
            source = await off_loop(locate, cwd, env)
            ref, start = await off_loop(_beginning, source.git, base)
        except CoveyError as error:
            raise CoveyError(f"No worktree can be made: {error}") from None
        return WorktreeSpec(workspace, source, os.path.relpath(cwd, source.top), ref, start, name, hint)

    async def make(self, spec: WorktreeSpec) -> Worktree:
        # A caller that goes away must not leave a worktree that Covey does not know.
        return await shielded(self._make(spec), "the worktree was made")

    async def _make(self, spec: WorktreeSpec) -> Worktree:
        worktrees = self._worktrees
        parent = self._worktrees.holding(spec.source.top)
        origin = parent.origin if parent and not inside(spec.workspace.folder, parent.path) else spec.source.top
        async with self._locks[spec.source.repository]:
            draft = await off_loop(_draft, spec, origin, {one.name.casefold() for one in worktrees.of(spec.workspace)})
            port = _free_port({one.port for one in (*worktrees, *worktrees.drafts.values())})
            draft = worktrees.save(replace(draft, port=port))
            try:
                await worktrees.synced()
                made = await off_loop(populate.build, draft, spec.source.git, spec.within)
            except (CoveyError, OSError) as error:
                worktrees.forget(draft)
                if isinstance(error, OSError):
                    raise CoveyError(f"No worktree can be made in {draft.path}: {error.strerror}.") from None
                raise
            return worktrees.save(made)

    async def complete(self, draft: Worktree) -> Worktree | None:
        """One that an earlier host left. If that fails, it stays a draft for the next."""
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


def _beginning(git: Git, base: str | None) -> tuple[str | None, str]:
    if not (start := git.commit(base or "HEAD")):
        raise CoveyError(
            f"There is no branch or commit {base[:80]!r}." if base else "The repository has no commit yet; make one."
        )
    ref = git.maybe("rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", base or "HEAD")
    return ref if ref and ref.startswith("refs/") else None, start


def _free_port(taken: Collection[int]) -> int:
    for port in PORTS:
        with suppress(OSError), socket.socket() as probe:
            if port not in taken:
                probe.bind(("127.0.0.1", port))
                return port
    raise CoveyError("No port is left for another worktree; remove some.")


def _choose_name(spec: WorktreeSpec, home: str, taken: Collection[str]) -> tuple[str, str]:
    refs = spec.source.git.text("for-each-ref", "--format=%(refname:strip=2)", "refs/heads").casefold().split("\n")
    # No branch can lie under another's name.
    stem = f"{_BRANCHES}-" if _BRANCHES in refs else f"{_BRANCHES}/"
    for name in [spec.name] if spec.name else naming.candidates(spec.hint):
        if name.casefold() in taken:
            why = f"There is already a worktree {name}; choose another name."
        elif os.path.lexists(f"{home}/{name}"):
            why = f"{home}/{name} is there already, and Covey does not know it; remove it, or choose another name."
        elif f"{stem}{name}".casefold() in refs:
            why = f"There is already a branch {stem}{name}; choose another name, with that as the base if you want it."
        else:
            return name, f"{stem}{name}"
    raise CoveyError(why)


def _draft(spec: WorktreeSpec, origin: str, taken: Collection[str]) -> Worktree:
    """It has no port yet."""
    prefix = os.path.relpath(spec.workspace.folder, origin) if inside(spec.workspace.folder, origin) else "."
    home = os.path.normpath(os.path.join(origin, prefix, WORKTREES_FOLDER))
    if os.path.realpath(home) != home:
        raise CoveyError(f"No worktree can be made: {home} leads elsewhere through a link.")
    name, branch = _choose_name(spec, home, taken)
    where = (f"{home}/{name}", prefix, "", spec.source.repository, origin)
    return Worktree(0, spec.workspace.id, name, *where, branch, spec.base, spec.start, 0, time.time())
