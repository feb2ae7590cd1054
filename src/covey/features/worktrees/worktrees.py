"""The worktrees that Covey made or adopted, and each workspace's choices about them."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

from covey.base.errors import NotFoundError
from covey.base.hints import advice, advised, not_found, use
from covey.base.ids import Sentence
from covey.base.paths import inside
from covey.base.signals import Signal
from covey.features.worktrees import following
from covey.features.worktrees.record import SetupState, Worktree, is_present
from covey.git.checkout import Checkout
from covey.git.program import Git, off_loop
from covey.git.strategies import Strategy
from covey.git.trust import RepositoryTrust
from covey.store.database import Database
from covey.workspace.panes import Panes
from covey.workspace.workspaces import Workspace, Workspaces

__all__ = ["IsolationSettings", "SetupState", "Worktree", "Worktrees", "is_present"]
_JSON_COLUMNS = ("included", "made_by_setup", "earlier_paths")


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

    def __init__(self, database: Database, workspaces: Workspaces, trust: RepositoryTrust, panes: Panes) -> None:
        self._trust = trust
        self.changed: Signal[()] = Signal()
        self.removed: Signal[Worktree] = Signal()
        self.vanished: Signal[Worktree] = Signal()
        """The signal that a worktree was removed without Covey. `removed` follows it."""
        self.moved: Signal[Worktree, Worktree] = Signal()
        """The signal that a worktree was found at another path, with its records from before and after."""
        self._database = database
        self._workspaces = workspaces
        self._panes = panes
        rows = database.load("worktrees", owns_branch=bool, is_foreign=bool, **dict.fromkeys(_JSON_COLUMNS, json.loads))
        stored = [Worktree(**row) for row in rows]
        self._all = {one.id: one for one in stored if one.gitdir}
        self.drafts = {one.id: one for one in stored if not one.gitdir}
        self._being_removed: set[int] = set()
        settings = database.load("isolation", isolates=bool, checks_together=bool)
        self._settings = {row["id"]: IsolationSettings(**row) for row in settings}
        self._tell_workspaces()
        workspaces.changed.connect(self._rejoin_workspaces)
        self._rejoin_workspaces()

    def _rejoin_workspaces(self) -> None:
        """Give the worktrees of a workspace that was removed to the one that has been opened in its place."""
        open_ids = {workspace.id for workspace in self._workspaces}
        for one in self:
            if one.workspace not in open_ids and (heir := next(filter(one.belongs_to, self._workspaces), None)):
                self._database.write_behind.add(partial(self.update, one, workspace=heir.id))

    def __iter__(self) -> Iterator[Worktree]:
        return iter(list(self._all.values()))

    def of(self, workspace: Workspace) -> list[Worktree]:
        return [one for one in self if one.belongs_to(workspace)]

    def named(self, workspace: Workspace, name: str) -> Worktree:
        """Return a workspace's worktree by its name, branch or path, or by the handle of a pane in it."""
        for one in sorted(self.of(workspace), key=lambda one: one.workspace != workspace.id):
            if one.answers_to(name):
                return one
        unknown = f"There is no worktree {name[:80]!r} in {workspace.name}"
        try:
            pane = self._panes.find_any(name)
        except NotFoundError:
            names = [one.name for one in self.of(workspace)]
            raise NotFoundError(not_found(unknown, name, names, "worktree list")) from None
        worktree = self.holding(pane.record.cwd)
        if worktree is None or not worktree.belongs_to(workspace):
            raise NotFoundError(
                advised(f"{unknown}, and the pane {pane.handle} is in none there", use("worktree list"), " lists them")
            )
        return worktree

    async def find(self, workspace: Workspace, name: str) -> Worktree:
        """Return what `named` does, once Covey has caught up with whatever was done to it on the disk."""
        suspects = list(self)
        with suppress(NotFoundError):
            suspects = [self.named(workspace, name)]
        await self.follow(suspects)
        return self.named(workspace, name)

    async def follow(self, among: Iterable[Worktree] | None = None, seen_at: Iterable[str] = ()) -> None:
        """Catch up with worktrees, or with all, that were moved, renamed or deleted without Covey.

        `seen_at` are more folders in which one that has gone may be.
        """
        folders = {*seen_at, *(pane.record.cwd for pane in self._panes.by_id.values())}
        leads = following.Leads(folders, list(self._workspaces))
        for before in self if among is None else among:
            env = await self.environment(before.workspace)
            changes = await off_loop(following.changes_to, before, env, leads)
            if before.id in self._being_removed or not _is_same_place(before, self._all.get(before.id)):
                continue
            if changes is None:
                self.vanished.emit(before)
                self.forget(before)
            elif changes:
                self.update(before, **changes)
                if "path" in changes:
                    self.moved.emit(before, self.current(before))

    @contextmanager
    def removing(self, worktree: Worktree) -> Iterator[None]:
        """Keep `follow` from a worktree while Covey itself removes it."""
        self._being_removed.add(worktree.id)
        try:
            yield
        finally:
            self._being_removed.discard(worktree.id)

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
        columns = asdict(worktree) | {"id": worktree.id or None}
        columns |= {name: json.dumps(columns[name]) for name in _JSON_COLUMNS}
        worktree = replace(worktree, id=self._database.insert("worktrees", **columns))
        if worktree.gitdir:
            self.drafts.pop(worktree.id, None)
            self._all[worktree.id] = worktree
            self._tell_workspaces()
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
            self._tell_workspaces()
            self.removed.emit(worktree)
            self.changed.emit()

    def _tell_workspaces(self) -> None:
        self._workspaces.worktree_sources = {one.path: one.source_folder for one in self}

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
        git = worktree.without_foreign_hooks(Git.of(worktree.path, await self.environment(worktree.workspace)))
        checkout = Checkout(git, worktree.gitdir, worktree.repository)
        if changing:
            await self._trust.check_changing(checkout)
        return checkout

    async def existing(self, worktree: Worktree, *, changing: bool = True) -> Checkout:
        """Return a worktree's checkout, or raise if it is gone, when git might use a working tree around it."""
        if not await off_loop(self.current(worktree).is_present):
            await self.follow([self.current(worktree)])
            if not await off_loop(self.current(worktree).is_present):
                raise NotFoundError(
                    Sentence(
                        f"The worktree {worktree.name} is gone from the disk.",
                        advice(
                            " If it was moved, ",
                            use("worktree adopt", "PATH"),
                            " finds it again; ",
                            use("worktree prune"),
                            " forgets it.",
                            in_page=" If it was moved, adopt it where it is now.",
                        ),
                    )
                )
        return await self.checkout(self.current(worktree), changing=changing)


def _is_same_place(one: Worktree, other: Worktree | None) -> bool:
    return other is not None and (one.path, one.gitdir) == (other.path, other.gitdir)
