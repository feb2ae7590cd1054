"""What `diff` and `review` share: which working tree a call is about, and what it is compared with."""

import os
from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field

from covey.access.policy.policy import Risk
from covey.api.arguments import WorktreeRef
from covey.api.scope import WorkspaceResolver
from covey.api.tool import Call
from covey.base.errors import NotFoundError
from covey.base.paths import inside
from covey.features.review.notes import NoteStore, ReviewNote, place_notes
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.checkout import Checkout, locate
from covey.git.diff import FileDiff, changed_files
from covey.git.discovery import checkout_of
from covey.git.names import short_ref
from covey.git.program import off_loop
from covey.git.snapshots.snapshots import Snapshot, Snapshots
from covey.git.trust import RepositoryTrust, UntrustedError
from covey.workspace.workspaces import Workspace

_USUAL_BASES = ("origin/HEAD", "@{upstream}", "refs/heads/main", "refs/heads/master")
WorktreeName = Annotated[
    WorktreeRef, Field(description="a worktree; default the one you are in, or the workspace's folder")
]


@dataclass(frozen=True)
class DiffTarget:
    """The working tree that a call is about."""

    workspace: Workspace
    worktree: Worktree | None
    top: str
    cwd: str
    """The caller's folder if that is in this working tree, and otherwise its top."""
    risk: Risk

    def relative_path(self, path: str) -> str:
        """Return a path that the caller gave, as it is from the top of the working tree."""
        whole = os.path.normpath(os.path.join(self.cwd, path))
        if not inside(whole, self.top):
            raise NotFoundError(f"{whole} is not in {self.top}.")
        return os.path.relpath(whole, self.top)


@dataclass(frozen=True)
class Comparison:
    """A snapshot of a working tree, and the commit that it is compared with."""

    snapshot: Snapshot
    old: str | None
    against: str
    """The name of the `old` commit, for people."""


@dataclass
class Comparer:
    """Finds the working tree that a call is about, and compares it with a commit."""

    resolver: WorkspaceResolver
    worktrees: Worktrees
    snapshots: Snapshots
    trust: RepositoryTrust
    store: NoteStore

    async def target(self, call: Call, workspace_name: str | None, name: str | None) -> DiffTarget:
        """Return the named worktree, or else the working tree that the caller is in, or else the workspace's."""
        workspace = self.resolver.workspace(call, workspace_name)
        here = self.resolver.here(call)
        folder = self.resolver.folder_in(call, workspace)
        found = (await self.worktrees.find(workspace, name)).path if name else await off_loop(checkout_of, folder)
        top = found or folder
        cwd = here if here and await off_loop(checkout_of, here) == top else top
        return replace(self.target_at(workspace, top), cwd=cwd, risk=self.resolver.risk(call, workspace, top))

    def target_at(self, workspace: Workspace, top: str) -> DiffTarget:
        """Return the working tree at a path, for work that Covey does by itself."""
        return DiffTarget(workspace, next((one for one in self.worktrees if one.path == top), None), top, top, Risk())

    async def checkout(self, target: DiffTarget) -> Checkout:
        if target.worktree:
            return await self.worktrees.existing(target.worktree, changing=False)
        return await off_loop(locate, target.top, await self.worktrees.environment(target.workspace.id))

    async def compare(self, target: DiffTarget, against: str | None) -> Comparison:
        """Compare a working tree with HEAD, or with the commit where it left `base` or a named branch."""
        worktree = self.worktrees.current(target.worktree) if target.worktree else None
        checkout = await self.checkout(target)
        try:
            return await off_loop(self._compare, checkout, worktree, against)
        except UntrustedError:
            await self.trust.ask_about(checkout)
            raise

    def _compare(self, checkout: Checkout, worktree: Worktree | None, against: str | None) -> Comparison:
        snapshot = self.snapshots.take(checkout, worktree.included if worktree else ())
        git = snapshot.git
        head = snapshot.status.head
        if against is None or head is None:
            return Comparison(snapshot, head, "HEAD")
        if against == "base" and worktree:
            return Comparison(snapshot, worktree.fork(git, head), worktree.base_name)
        for name in _USUAL_BASES if against == "base" else [against]:
            if (tip := git.commit(name)) and (fork := git.maybe("merge-base", tip, head)):
                return Comparison(snapshot, fork, short_ref(git.full_ref(name) or name))
        if against == "base":
            raise NotFoundError("This branch has no base: it has no upstream, and there is no main or master.")
        raise NotFoundError(f"There is no branch or commit {against[:80]!r} that shares history with this one.")

    async def notes(self, target: DiffTarget, snapshot: Snapshot, files: list[FileDiff]) -> list[ReviewNote]:
        if not (notes := self.store.of(target.top)):
            return []
        return await off_loop(place_notes, snapshot, files, notes, self.store.contents(notes))

    async def placed_notes(self, target: DiffTarget, against: str | None = None) -> list[ReviewNote]:
        """Return a working tree's notes, each at the line where it now belongs."""
        comparison = await self.compare(target, against or ("base" if target.worktree else None))
        files = await off_loop(changed_files, comparison.snapshot, comparison.old)
        return await self.notes(target, comparison.snapshot, files)
