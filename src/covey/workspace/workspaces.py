"""Workspaces: named folders, each with the environment of the command that opened it."""

import asyncio
import os
import time
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace

from covey import system
from covey.base.errors import AlreadyExistsError, FileError, NotFoundError
from covey.base.hints import advised, not_found, use
from covey.base.paths import inside
from covey.base.signals import Signal
from covey.base.text import valid
from covey.keeper.link import KeeperLink
from covey.store.database import Database
from covey.workspace.environment import login_environment
from covey.workspace.names import answers_to, numbered
from covey.workspace.secret_variables import SecretVariables

NO_WORKSPACE = 0
"""The workspace id of a linked pane whose folder lies in no workspace."""
_ENVIRONMENT = "environment "


@dataclass(frozen=True)
class Workspace:
    """A named folder that panes are opened in."""

    id: int
    name: str
    folder: str
    position: float
    created: float
    opened: float
    closed: bool
    """Whether the workspace is put away. Its panes keep running."""
    skips_approvals: bool = False
    """Whether the agents that start in it skip their approvals."""


def environment_key(workspace: int) -> str:
    """Return the key of a workspace's environment in the keeper's memory."""
    return f"{_ENVIRONMENT}{workspace}"


def real_folder(path: str, base: str) -> str:
    """Return a folder that a caller wrote, made absolute and checked. This blocks, and belongs on a thread."""
    folder = os.path.realpath(os.path.join(base, os.path.expanduser(path)))
    if not os.path.isdir(folder):
        if os.path.exists(folder):
            raise FileError(f"{folder} is not a folder.")
        raise NotFoundError(f"There is no folder {folder}.")
    if not os.access(folder, os.X_OK):
        raise FileError(f"You have no permission to enter the folder {folder}.")
    if valid(folder) != folder:
        raise FileError(f"The name of the folder {folder!a} is not UTF-8; rename it.")
    return system.as_on_disk(folder)


class Workspaces:
    """All workspaces, and the environment of each."""

    def __init__(self, database: Database, keeper: KeeperLink) -> None:
        self.changed: Signal[()] = Signal()
        self.removed: Signal[int] = Signal()
        self.worktree_sources: Mapping[str, str] = {}
        """For each worktree's path, the workspace's folder that it was made for. It counts as lying in that folder."""
        self._database = database
        self._keeper = keeper
        self._all = {
            row["id"]: Workspace(**row) for row in database.load("workspaces", closed=bool, skips_approvals=bool)
        }
        self._login: asyncio.Task[dict[str, str]] | None = None
        self._secrets = SecretVariables(keeper, [os.environ, *self.remembered_environments().values()])

    def __iter__(self) -> Iterator[Workspace]:
        return iter(sorted(self._all.values(), key=lambda workspace: workspace.position))

    def __getitem__(self, number: int) -> Workspace:
        if workspace := self._all.get(number):
            return workspace
        raise NotFoundError("That workspace has been removed.")

    def open(self, folder: str, env: Mapping[str, str], name: str | None = None) -> Workspace:
        """Make a folder's workspace if need be, and show it. With no `env`, it keeps the one it has."""
        now = time.time()
        workspace = next((known for known in self if known.folder == folder), None)
        if workspace is None:
            name = name or self.free_name(os.path.basename(folder))
            workspace = Workspace(0, name, folder, now, now, now, False)
        workspace = self.save(replace(workspace, name=name or workspace.name, opened=now, closed=False))
        if env:
            # It holds API keys, so it stays in the keeper's memory rather than the database.
            self._keeper.remember(environment_key(workspace.id), dict(env))
            self._secrets.learn(env)
        return workspace

    def free_name(self, stem: str) -> str:
        """Return a name that no workspace has, and that would not be taken for an id."""
        return next(name for name in numbered(stem or "root") if not (name.isdecimal() or self._find(name)))

    def show(self, workspace: Workspace) -> None:
        if workspace.closed or workspace != self._latest():
            self.save(replace(workspace, opened=time.time(), closed=False))

    def save(self, workspace: Workspace) -> Workspace:
        if (other := self._find(workspace.name)) and other.id != workspace.id:
            raise AlreadyExistsError(f"There is already a workspace named {other.name!r}.")
        columns = asdict(workspace) | {"id": workspace.id or None}
        workspace = replace(workspace, id=self._database.insert("workspaces", **columns))
        self._all[workspace.id] = workspace
        self.changed.emit()
        return workspace

    def remove(self, workspace: Workspace) -> None:
        self._database.execute("DELETE FROM workspaces WHERE id = ?", workspace.id)
        self._keeper.remember(environment_key(workspace.id), None)
        del self._all[workspace.id]
        self.changed.emit()
        self.removed.emit(workspace.id)

    def _find(self, name: str) -> Workspace | None:
        return next((known for known in self if answers_to(name, known.id, known.name)), None)

    def named(self, name: str) -> Workspace:
        if workspace := self._find(name):
            return workspace
        raise NotFoundError(
            not_found(f"There is no workspace {name!r}", name, [one.name for one in self], "workspaces")
        )

    def _latest(self) -> Workspace | None:
        return max(self._all.values(), key=lambda known: (not known.closed, known.opened), default=None)

    def _worktree_around(self, path: str) -> str | None:
        return max((top for top in self.worktree_sources if inside(path, top)), default=None)

    def contains(self, workspace: Workspace, path: str) -> bool:
        """Whether a path lies in a workspace's folder, or in one of its worktrees."""
        if inside(path, workspace.folder):
            return True
        top = self._worktree_around(path)
        return top is not None and inside(self.worktree_sources[top], workspace.folder)

    def folders(self) -> list[str]:
        """Return the folders of all workspaces and worktrees."""
        return [*(known.folder for known in self), *self.worktree_sources]

    def holding(self, path: str | None) -> Workspace | None:
        """Return the innermost workspace that holds a path."""
        if not path:
            return None
        direct = self._innermost(path)
        top = self._worktree_around(path)
        if top is None or (direct and inside(direct.folder, top)):
            return direct
        return self._innermost(self.worktree_sources[top]) or direct

    def _innermost(self, path: str) -> Workspace | None:
        holding = [known for known in self if inside(path, known.folder)]
        return max(holding, key=lambda known: len(known.folder), default=None)

    def around(self, path: str | None) -> Workspace:
        """Return the innermost workspace that holds a path, or else the one opened last."""
        if found := self.holding(path) or self._latest():
            return found
        raise NotFoundError(
            advised("No workspace is open", "run ", use("covey start"), " in a folder", in_page="open a folder as one")
        )

    def _remembered(self, workspace: Workspace) -> dict[str, str] | None:
        return self._keeper.memory.get(environment_key(workspace.id))

    def remembered_environments(self) -> dict[int, dict[str, str]]:
        """Return the keeper's environments by workspace id. The database may have lost those workspaces."""
        held = self._keeper.memory.items()
        return {int(key.removeprefix(_ENVIRONMENT)): env for key, env in held if key.startswith(_ENVIRONMENT) and env}

    async def environment(self, workspace: Workspace | None) -> dict[str, str]:
        """Return a workspace's environment, or a login shell's if the keeper holds none for it."""
        if workspace and (remembered := self._remembered(workspace)):
            return remembered
        self._login = self._login or asyncio.create_task(self._login_environment())
        return await asyncio.shield(self._login)

    async def _login_environment(self) -> dict[str, str]:
        env = await login_environment()
        self._secrets.learn(env)
        return env

    def latest_environment(self) -> dict[str, str]:
        newest_first = sorted(self, key=lambda known: -known.opened)
        return next(filter(None, map(self._remembered, newest_first)), dict(os.environ))
