"""What callers see of worktrees and conflicts, and who works where."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Self

from pydantic import BaseModel

from covey.agents.delivery.holds import obstacle
from covey.agents.delivery.queue import TypingQueue
from covey.agents.detect.watchers import Watchers
from covey.api.scope import WorkspaceResolver
from covey.api.tool import Call
from covey.base.background_reads import BackgroundReads
from covey.base.errors import CoveyError
from covey.base.ids import PaneHandle, PaneId, SentenceField, WorkspaceId
from covey.base.paths import inside
from covey.features.panes.views import folders_of
from covey.features.worktrees.conflict_radar import ConflictRadar
from covey.features.worktrees.conflicts import Conflict
from covey.features.worktrees.setup_runner import SetupRunner
from covey.features.worktrees.worktrees import SetupState, Worktree, Worktrees, is_present
from covey.git.discovery import FolderCheckouts, branch_of, checkout_of
from covey.git.names import name_list
from covey.git.program import off_loop
from covey.workspace.pane import AnyPane, Pane

LISTED_FILES = 200


class WorktreeView(BaseModel):
    name: str
    path: str
    branch: str | None
    """The one that it is on now."""
    base: str
    port: int
    created: float
    present: bool
    panes: list[PaneHandle]
    """The handles of those that are open in it."""
    setup: SetupState
    trouble: SentenceField | None
    """Why it is not ready to use, or is not followed."""
    setup_output: str | None


class ConflictView(BaseModel):
    worktrees: list[str]
    """Two names. The second may be the first one's base."""
    paths: list[str]
    files: list[str]
    undecided: bool = False
    """A merge driver may yet settle these files. The same two may also have a conflict that is certain."""

    @classmethod
    def of(cls, conflict: Conflict, limit: int | None = None) -> Self:
        names = list(conflict.worktrees)
        paths = list(conflict.paths)
        files = list(conflict.files[:limit])
        return cls(worktrees=names, paths=paths, files=files, undecided=conflict.undecided)

    def where(self, limit: int = 8) -> str:
        return name_list(self.files, limit) + ", unless a merge driver settles it" * self.undecided

    def line(self, limit: int = 8) -> str:
        return f"{' and '.join(self.worktrees)}: {self.where(limit)}"


class Recipient(BaseModel):
    pane: PaneId
    handle: PaneHandle
    cannot_submit: SentenceField | None
    cannot_paste: SentenceField | None


class Workplace(BaseModel):
    """A workspace's own folder, or one of its worktrees."""

    worktree: WorktreeView | None
    path: str
    branch: str | None
    agents: list[Recipient]
    panes: list[PaneId]


class GitView(BaseModel):
    workspace: WorkspaceId
    isolates: bool
    places: list[Workplace]
    """Its folder comes first, if that is in a repository."""
    conflicts: list[ConflictView]
    trusted: bool = False
    """The owner lets git run the programs that its folder's repository names."""


def _is_present(worktree: tuple[str, str]) -> bool:
    path, gitdir = worktree
    return is_present(path, gitdir)


@dataclass
class GitViews:
    """Builds the views of worktrees, and finds the agents that work in them."""

    resolver: WorkspaceResolver
    worktrees: Worktrees
    setups: SetupRunner
    radar: ConflictRadar
    watchers: Watchers
    queue: TypingQueue
    checkouts: FolderCheckouts

    def __post_init__(self) -> None:
        self.present = BackgroundReads(_is_present, unknown=True)
        """Whether each worktree, given by its path and its git folder, was still there at the last look."""

    def occupants(self, worktree: Worktree) -> list[AnyPane]:
        panes = [pane for pane in self.resolver.panes.by_id.values() if inside(pane.record.cwd, worktree.path)]
        return [pane for pane in panes if not (isinstance(pane, Pane) and pane.ended)]

    async def worktree(self, one: Worktree) -> WorktreeView:
        """Return a worktree's view, from a fresh look at the disk."""
        present, branch = await off_loop(lambda: (one.present, branch_of(one.path)))
        return self._worktree(one, present, branch)

    def _worktree(self, one: Worktree, present: bool, branch: str | None) -> WorktreeView:
        return WorktreeView(
            name=one.name,
            path=one.path,
            branch=branch if present else one.branch,
            base=one.base_name,
            port=one.port,
            created=one.created,
            present=present,
            panes=[pane.handle for pane in self.occupants(one)],
            setup=one.setup,
            trouble=self.setups.trouble(one) or self.radar.problem(one.path),
            setup_output=self.setups.outputs.get(one.id),
        )

    def conflicts_for(self, call: Call) -> tuple[str | None, list[ConflictView]]:
        """The caller's worktree, and its workspace's conflicts with that one's first."""
        own = self.worktrees.holding(self.resolver.here(call))
        found = self.radar.conflicts(self.worktrees.of(self.resolver.workspace(call)))
        found.sort(key=lambda one: not (own and own.path in one.paths))
        return own.name if own else None, [ConflictView.of(one, LISTED_FILES) for one in found]

    def _by_checkout(self, top_of: Callable[[str], str | None]) -> defaultdict[str | None, list[AnyPane]]:
        found = defaultdict[str | None, list[AnyPane]](list)
        for pane in self.resolver.panes.by_id.values():
            found[top_of(pane.record.cwd)].append(pane)
        return found

    def _agents(self, panes: list[AnyPane]) -> list[Pane]:
        return [one for one in panes if isinstance(one, Pane) and not one.ended and self.watchers[one].agent]

    def recipient(self, pane: Pane) -> Recipient:
        watcher = self.watchers[pane]
        never = None
        if pane.record.answer_file:
            never = f"{pane.handle} runs one task and takes no prompts"
        elif watcher.agent is None or watcher.agent.input is None:
            never = obstacle(watcher)
        # A paste waits out the pause after the person's last key, and nothing would say when that had ended.
        now = never or (None if watcher.refresh().can_type and not pane.composed else obstacle(watcher))
        now = now or (f"{pane.handle} has a prompt to finish" if self.queue.of(pane) else None)
        return Recipient(pane=pane.id, handle=pane.handle, cannot_submit=never, cannot_paste=now)

    def agent_in(self, top: str, address: str | None) -> Pane:
        """The one that is named, or else the only one that works there."""
        if address is not None:
            pane = self.resolver.panes.find(address)
        elif len(agents := self._agents(self._by_checkout(cache(checkout_of))[top])) == 1:
            pane = agents[0]
        elif agents:
            raise CoveyError(
                f"Several agents work there ({name_list([one.handle for one in agents])}); choose with --pane."
            )
        else:
            raise CoveyError(f"No agent is working in {top}; start one there, or name a pane with --pane.")
        pane.check_running()
        self.watchers[pane].now()
        if why := self.recipient(pane).cannot_submit:
            raise CoveyError(f"Nothing was sent: {why}.")
        return pane

    def _shown_worktrees(self) -> list[tuple[str, str]]:
        return [
            (one.path, one.gitdir) for workspace in self.resolver.workspaces for one in self.worktrees.of(workspace)
        ]

    def _shown_folders(self) -> set[str]:
        folders = folders_of(self.resolver.panes.by_id.values())
        return (
            folders | {one.folder for one in self.resolver.workspaces} | {path for path, _ in self._shown_worktrees()}
        )

    async def read_folders(self) -> None:
        """Bring what `all` knows of the disk up to date."""
        await self.checkouts.refreshed(self._shown_folders())
        await self.present.refreshed(self._shown_worktrees())

    def all(self) -> list[GitView]:
        """Return each workspace's view from what is known of the disk, and have that read again."""
        self.checkouts.refresh(self._shown_folders())
        self.present.refresh(self._shown_worktrees())
        known = self.checkouts.known
        panes = self._by_checkout(lambda folder: known(folder).top)
        views = []
        granted = self.worktrees.trust.repositories()

        def view_of(one: Worktree) -> WorktreeView:
            checkout = known(one.path)
            branch = checkout.branch if checkout.top else one.branch
            return self._worktree(one, self.present.known((one.path, one.gitdir)), branch)

        def place(top: str, branch: str | None, view: WorktreeView | None) -> Workplace:
            return Workplace(
                worktree=view,
                path=top,
                branch=branch,
                agents=list(map(self.recipient, self._agents(panes[top]))),
                panes=[pane.id for pane in panes[top]],
            )

        for workspace in self.resolver.workspaces:
            own = self.worktrees.of(workspace)
            checkout = known(workspace.folder)
            top = checkout.top
            places = [place(top, checkout.branch, None)] if top and all(one.path != top for one in own) else []
            places += [place(view.path, view.branch, view) for view in map(view_of, own)]
            conflicts = [ConflictView.of(one, LISTED_FILES) for one in self.radar.conflicts(own)]
            isolates = self.worktrees.settings(workspace.id).isolates
            trusted = checkout.repository in granted
            views.append(
                GitView(workspace=workspace.id, isolates=isolates, places=places, conflicts=conflicts, trusted=trusted)
            )
        return views
