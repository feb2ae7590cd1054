"""The worktrees that Covey made, and each workspace's choices about them. Others' worktrees are not known here."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from covey.base.errors import NotFoundError
from covey.base.paths import inside
from covey.base.signals import Signal
from covey.git.checkout import Checkout
from covey.git.names import short_ref
from covey.git.program import Git, off_loop
from covey.git.strategies import Strategy
from covey.git.trust import RepositoryTrust
from covey.store.database import Database
from covey.workspace.workspaces import Workspace, Workspaces

# In a worktree's git folder. It tells Covey's own from one that was made later in the same place.
MARK = "covey"
SetupState = Literal["none", "waiting", "running", "done", "failed", "denied"]


def is_present(path: str, gitdir: str) -> bool:
    """Whether a worktree that Covey made is still on the disk."""
    return os.path.exists(f"{path}/.git") and os.path.exists(f"{gitdir}/{MARK}")


@dataclass(frozen=True)
class Worktree:
    """The record of a worktree that Covey made."""

    id: int
    workspace: int
    name: str
    path: str
    prefix: str
    """The workspace's folder within the repository."""
    gitdir: str
    """The worktree's own git folder. It is empty in a draft, which is the record of one that is being made."""
    repository: str
    origin: str
    """The person's own working tree."""
    branch: str
    base: str | None
    """The whole ref that the worktree began from, or None for a bare commit."""
    start: str
    port: int
    created: float
    included: Mapping[str, str] = field(default_factory=dict)
    """The files that were copied in, with a digest of each."""
    setup: SetupState = "none"
    title: str | None = None
    """The redacted first line of the task that the worktree was made for, or was first given."""

    @property
    def folder(self) -> str:
        return os.path.normpath(os.path.join(self.path, self.prefix))

    @property
    def base_name(self) -> str:
        return short_ref(self.base) if self.base else self.start[:7]

    def is_present(self) -> bool:
        """Whether the worktree is still on the disk. It blocks."""
        return is_present(self.path, self.gitdir)

    def is_registered(self) -> bool:
        """Whether the repository still has the worktree's git folder, though its files may be gone. It blocks."""
        return os.path.exists(f"{self.gitdir}/{MARK}")

    @property
    def variables(self) -> dict[str, str]:
        port = str(self.port)
        return {"PORT": port, "COVEY_PORT": port, "COVEY_WORKTREE": self.path, "COVEY_ORIGIN": self.origin}

    def fork(self, git: Git, head: str | None) -> str:
        """Return the last commit that the worktree shares with its base."""
        shared = (git.maybe("merge-base", base, head) for base in (self.base, self.start) if base and head)
        return next(filter(None, shared), self.start)


@dataclass(frozen=True)
class IsolationSettings:
    """One workspace's settings for worktrees. Its commands are the owner's own, and replace the repository's."""

    id: int
    """The id of the workspace."""
    isolates: bool = False
    setup_command: str | None = None
    check_command: str | None = None
    strategy: Strategy | None = None
    checks_together: bool = False
    """Whether the check runs on the trial merge of the worktrees whenever an agent comes to rest."""


class Worktrees:
    """The stored worktrees and settings, and the way to each worktree's checkout."""

    def __init__(self, database: Database, workspaces: Workspaces, trust: RepositoryTrust) -> None:
        self._trust = trust
        self.changed: Signal[()] = Signal()
        self.removed: Signal[Worktree] = Signal()
        self._database = database
        self._workspaces = workspaces
        # A set-up command ends with the host that ran it.
        database.execute("UPDATE worktrees SET setup = 'failed' WHERE setup IN ('waiting', 'running')")
        stored = [Worktree(**row) for row in database.load("worktrees", included=json.loads)]
        self._all = {one.id: one for one in stored if one.gitdir}
        self.drafts = {one.id: one for one in stored if not one.gitdir}
        settings = database.load("isolation", isolates=bool, checks_together=bool)
        self._settings = {row["id"]: IsolationSettings(**row) for row in settings}

    def __iter__(self) -> Iterator[Worktree]:
        return iter(list(self._all.values()))

    def of(self, workspace: Workspace) -> list[Worktree]:
        """Return a workspace's worktrees. Those in its folder count too, since it can be removed and opened again."""
        return [one for one in self if one.workspace == workspace.id or inside(one.path, workspace.folder)]

    def named(self, workspace: Workspace, name: str) -> Worktree:
        for one in sorted(self.of(workspace), key=lambda one: one.workspace != workspace.id):
            if name.casefold() in (one.name.casefold(), one.branch.casefold()) or name == one.path:
                return one
        raise NotFoundError(f"Covey made no worktree {name[:80]!r} in {workspace.name}; `worktree list` lists them.")

    def current(self, worktree: Worktree) -> Worktree:
        """Return the latest record of a worktree, or raise if it has been removed."""
        return self.with_id(worktree.id, worktree.name)

    def with_id(self, number: int, name: str) -> Worktree:
        """Return the worktree with an id, or raise if it has been removed. `name` is for that error."""
        if number not in self._all:
            raise NotFoundError(f"The worktree {name} has been removed.")
        return self._all[number]

    def holding(self, path: str | None) -> Worktree | None:
        """Return the innermost worktree that a path lies in."""
        around = [one for one in self if path and inside(path, one.path)]
        return max(around, key=lambda one: one.path, default=None)

    def save(self, worktree: Worktree) -> Worktree:
        columns = asdict(worktree) | {"id": worktree.id or None, "included": json.dumps(worktree.included)}
        worktree = replace(worktree, id=self._database.insert("worktrees", **columns))
        if worktree.gitdir:
            self.drafts.pop(worktree.id, None)
            self._all[worktree.id] = worktree
            self.changed.emit()
        else:
            self.drafts[worktree.id] = worktree
        return worktree

    async def synced(self) -> None:
        """Wait until what has been saved is on disk."""
        await self._database.synced()

    def update(self, worktree: Worktree, **changes: Any) -> None:
        if worktree.id in self._all:
            self.save(replace(self._all[worktree.id], **changes))

    def forget(self, worktree: Worktree) -> None:
        self._database.execute("DELETE FROM worktrees WHERE id = ?", worktree.id)
        self.drafts.pop(worktree.id, None)
        if self._all.pop(worktree.id, None):
            self.removed.emit(worktree)
            self.changed.emit()

    def settings(self, workspace: int) -> IsolationSettings:
        return self._settings.get(workspace, IsolationSettings(workspace))

    def change_settings(self, workspace: int, **changes: Any) -> None:
        settings = replace(self.settings(workspace), **changes)
        self._database.insert("isolation", **asdict(settings))
        self._settings[workspace] = settings
        self.changed.emit()

    async def environment(self, workspace: int) -> Mapping[str, str]:
        return await self._workspaces.environment(next((one for one in self._workspaces if one.id == workspace), None))

    async def checkout(self, worktree: Worktree, *, changing: bool = True) -> Checkout:
        """Return a worktree's checkout, if its repository is trusted or names no program.

        Without `changing` that is not checked, and the checkout is fit only for snapshots, which check for themselves.
        """
        git = Git.of(worktree.path, await self.environment(worktree.workspace))
        checkout = Checkout(git, worktree.gitdir, worktree.repository)
        if changing:
            await self._trust.check_changing(checkout)
        return checkout

    async def existing(self, worktree: Worktree, *, changing: bool = True) -> Checkout:
        """Return a worktree's checkout, or raise if it is gone, when git would use the working tree around it."""
        if not await off_loop(self.current(worktree).is_present):
            raise NotFoundError(f"The worktree {worktree.name} is gone from the disk; `worktree prune` forgets it.")
        return await self.checkout(worktree, changing=changing)
