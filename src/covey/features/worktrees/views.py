"""What callers see of worktrees and conflicts."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self, TypeVar

from pydantic import BaseModel

from covey.api.scope import WorkspaceResolver
from covey.api.tool import Call
from covey.base.background_reads import BackgroundReads
from covey.base.ids import PaneHandle, PaneId, SentenceField, WorkspaceId
from covey.features.panes.views import folders_of
from covey.features.worktrees.agents import Recipient, WorktreeAgents
from covey.features.worktrees.breaks import Break, BreakFinder
from covey.features.worktrees.conflict_radar import ConflictRadar
from covey.features.worktrees.conflicts import Conflict
from covey.features.worktrees.setup_runner import SetupRunner
from covey.features.worktrees.worktrees import SetupState, Worktree, Worktrees, is_present
from covey.git.discovery import FolderCheckouts, discover
from covey.git.names import name_list
from covey.git.program import off_loop
from covey.git.trust import RepositoryTrust
from covey.workspace.pane import AnyPane
from covey.workspace.panes import Panes
from covey.workspace.workspaces import Workspaces

LISTED_FILES = 200
P = TypeVar("P", bound=AnyPane)


class WorktreeView(BaseModel):
    name: str
    title: str | None = None
    """The first line of the worktree's first task."""
    path: str
    branch: str | None
    """The branch that the worktree is on now."""
    base: str
    port: int
    created: float
    present: bool
    panes: list[PaneHandle]
    """The handles of the panes that are open in the worktree."""
    setup: SetupState
    trouble: SentenceField | None
    """Why the worktree is not ready to use, or is not followed."""
    setup_output: str | None
    foreign: bool = False
    """Whether its code is from someone else's fork, and has not been let run."""


class ConflictView(BaseModel):
    worktrees: list[str]
    """The names of the two. The second may be the first one's base."""
    paths: list[str]
    files: list[str]
    undecided: bool = False
    """Whether a merge driver may yet settle these files. The same two may also have a conflict that is certain."""

    @classmethod
    def of(cls, conflict: Conflict, limit: int | None = None) -> Self:
        names = list(conflict.worktrees)
        paths = list(conflict.paths)
        files = list(conflict.files[:limit])
        return cls(worktrees=names, paths=paths, files=files, undecided=conflict.undecided)

    def where(self, limit: int = 8) -> str:
        files = name_list(self.files, limit)
        return f"{files}, unless a merge driver settles it" if self.undecided else files

    def line(self, limit: int = 8) -> str:
        return f"{' and '.join(self.worktrees)}: {self.where(limit)}"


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
    """The working trees. The workspace's folder comes first, if that is in a repository."""
    conflicts: list[ConflictView]
    breaks: list[Break]
    checks_together: bool
    breaks_trouble: str | None
    """Why the last search for worktrees that break together was not complete."""
    trusted: bool = False
    """Whether the owner lets git run the programs that the repository names."""


@dataclass
class GitViews:
    """Builds the views of worktrees and their conflicts."""

    resolver: WorkspaceResolver
    worktrees: Worktrees
    setups: SetupRunner
    radar: ConflictRadar
    agents: WorktreeAgents
    panes: Panes
    workspaces: Workspaces
    trust: RepositoryTrust
    checkouts: FolderCheckouts
    breaks: BreakFinder

    def __post_init__(self) -> None:
        self.present = BackgroundReads[tuple[str, str], bool](lambda folders: is_present(*folders), unknown=True)
        """Whether each worktree, given by its path and its git folder, was still there at the last look."""

    async def worktree(self, one: Worktree) -> WorktreeView:
        """Return a worktree's view, from a fresh look at the disk."""
        present, branch = await off_loop(lambda: (one.is_present(), discover(one.path).branch))
        return self._worktree(one, present, branch)

    def _worktree(self, one: Worktree, present: bool, branch: str | None) -> WorktreeView:
        return WorktreeView(
            name=one.name,
            title=one.title,
            path=one.path,
            branch=branch if present else one.branch,
            base=one.base_name,
            port=one.port,
            created=one.created,
            present=present,
            panes=[pane.handle for pane in self.agents.panes_in(one)],
            setup=one.setup,
            trouble=self.setups.trouble(one) or self.radar.problem(one.path),
            setup_output=self.setups.outputs.get(one.id),
            foreign=one.is_foreign,
        )

    def conflicts_for(self, call: Call) -> tuple[str | None, list[ConflictView]]:
        """Return the name of the caller's worktree, and the workspace's conflicts with that one's first."""
        own = self.worktrees.holding(self.resolver.here(call))
        found = self.radar.conflicts(self.worktrees.of(self.resolver.workspace(call)))
        found.sort(key=lambda one: not (own and own.path in one.paths))
        return own.name if own else None, [ConflictView.of(one, LISTED_FILES) for one in found]

    def breaks_for(self, call: Call) -> list[str]:
        """Return the names in each set of the workspace's worktrees that is known to break together."""
        return [one.names() for one in self.breaks.known(self.worktrees.of(self.resolver.workspace(call)))]

    def _shown_worktrees(self) -> list[tuple[str, str]]:
        return [(one.path, one.gitdir) for workspace in self.workspaces for one in self.worktrees.of(workspace)]

    def _shown_folders(self) -> set[str]:
        folders = folders_of(self.panes.by_id.values())
        return folders | {one.folder for one in self.workspaces} | {path for path, _ in self._shown_worktrees()}

    async def read_folders(self) -> None:
        """Bring what `all` knows of the disk up to date."""
        await self.checkouts.refreshed(self._shown_folders())
        await self.present.refreshed(self._shown_worktrees())

    def all(self) -> list[GitView]:
        """Return each workspace's view from what is known of the disk, and have that read again."""
        self.checkouts.refresh(self._shown_folders())
        self.present.refresh(self._shown_worktrees())
        panes = self._by_top(self.panes.by_id.values())
        agents = self._by_top(self.agents.running())

        def place(top: str, branch: str | None, view: WorktreeView | None) -> Workplace:
            recipients = list(map(self.agents.recipient, agents[top]))
            ids = [pane.id for pane in panes[top]]
            return Workplace(worktree=view, path=top, branch=branch, agents=recipients, panes=ids)

        views = []
        for workspace in self.workspaces:
            worktrees = self.worktrees.of(workspace)
            checkout = self.checkouts.known(workspace.folder)
            places = [place(view.path, view.branch, view) for view in map(self._as_last_read, worktrees)]
            if checkout.top and all(one.path != checkout.top for one in worktrees):
                places.insert(0, place(checkout.top, checkout.branch, None))
            view = GitView(
                workspace=workspace.id,
                isolates=self.worktrees.settings(workspace.id).isolates,
                places=places,
                conflicts=[ConflictView.of(one, LISTED_FILES) for one in self.radar.conflicts(worktrees)],
                breaks=self.breaks.known(worktrees),
                checks_together=self.worktrees.settings(workspace.id).checks_together,
                breaks_trouble=self.breaks.trouble(workspace.id),
                trusted=checkout.repository is not None and checkout.repository in self.trust,
            )
            views.append(view)
        return views

    def _as_last_read(self, one: Worktree) -> WorktreeView:
        checkout = self.checkouts.known(one.path)
        branch = checkout.branch if checkout.top else one.branch
        return self._worktree(one, self.present.known((one.path, one.gitdir)), branch)

    def _by_top(self, panes: Iterable[P]) -> defaultdict[str | None, list[P]]:
        """Group panes by the top of the working tree that each is in."""
        found = defaultdict[str | None, list[P]](list)
        for pane in panes:
            found[self.checkouts.known(pane.record.cwd).top].append(pane)
        return found
