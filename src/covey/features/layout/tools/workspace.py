"""`workspace`: open a folder as a workspace, and arrange, close or remove workspaces."""

import asyncio
from abc import abstractmethod
from dataclasses import replace
from typing import Annotated, ClassVar, Self, TypeVar

from pydantic import Field

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import Args, FilePath, Word, WorkspaceRef
from covey.api.effects import Destroys
from covey.api.page_commands import PageCommands
from covey.api.results import Done
from covey.api.scope import WorkspaceResolver
from covey.api.tool import A, AnyTool, Call, Plan, R, Tool, giving
from covey.base.errors import WrongStateError
from covey.base.ids import IdKind, WorkspaceId
from covey.features.layout.tools.tab import Position
from covey.features.layout.tools.workspaces import WorkspaceList
from covey.features.layout.views import WorkspaceViews
from covey.workspace import ordering
from covey.workspace.closing import Closer
from covey.workspace.names import checked_name
from covey.workspace.tabs import Tabs
from covey.workspace.workspaces import Workspace, Workspaces, real_folder


class NewWorkspaceArgs(Args):
    workspace: Annotated[FilePath, IdKind.WORKSPACE, Field(title="FOLDER", description="its folder")]
    name: Word | None = None


class WorkspaceArgs(Args):
    workspace: WorkspaceRef


class RenameWorkspaceArgs(WorkspaceArgs):
    name: Word


class MoveWorkspaceArgs(WorkspaceArgs):
    position: Position


class WorkspaceResult(Done):
    """What was done to a workspace."""

    workspace: WorkspaceId
    name: str
    path: str

    @classmethod
    def of(cls, workspace: Workspace, verb: str) -> Self:
        done = f"{verb} the workspace {workspace.name} ({workspace.folder})."
        return cls(done=done, workspace=workspace.id, name=workspace.name, path=workspace.folder)


class WorkspaceTool(Tool[A, R]):
    """What the subcommands of `workspace` share."""

    name = "workspace"
    description = "Make and arrange workspaces. A closed one's panes keep running."
    overview = "List, open, close and arrange workspaces. A closed one's panes keep running."
    group = Group.WORKSPACES

    workspaces: Workspaces


class ListLocalWorkspaces(WorkspaceTool[Args, WorkspaceList]):
    action = "list"
    summary = "List this machine's workspaces and their tabs."
    is_default = True
    examples = ("workspace",)

    views: WorkspaceViews

    async def plan(self, call: Call, args: Args) -> Plan[WorkspaceList]:
        act = giving(lambda: WorkspaceList(workspaces=self.views.all()))
        return Plan("list the workspaces", act, risk=Risk(reads=True))


class NewWorkspace(WorkspaceTool[NewWorkspaceArgs, WorkspaceResult]):
    action = "new"
    summary = "Open a folder as a workspace."
    positional = ("workspace", "name")
    examples = ("workspace new ~/code/shop",)
    known_as = ("new-session", "init")

    resolver: WorkspaceResolver

    async def plan(self, call: Call, args: NewWorkspaceArgs) -> Plan[WorkspaceResult]:
        name = None if args.name is None else checked_name(args.name)
        folder = await asyncio.to_thread(real_folder, args.workspace, self.resolver.here(call) or "/")

        def act() -> WorkspaceResult:
            workspace = self.workspaces.open(folder, self.resolver.environment(call, folder), name)
            return WorkspaceResult.of(workspace, "Opened")

        sentence = f"open {folder} as a workspace"
        if name:
            sentence += f" named {name}"
        if self.resolver.environment(call, folder):
            sentence += ", with its own environment"
        return Plan(sentence, giving(act))


ChangeArgs = TypeVar("ChangeArgs", bound=WorkspaceArgs)


class ChangeWorkspace(WorkspaceTool[ChangeArgs, WorkspaceResult]):
    """A subcommand that changes one workspace."""

    positional: ClassVar[tuple[str, ...]] = ("workspace",)

    @abstractmethod
    def change(self, workspace: Workspace, args: ChangeArgs) -> WorkspaceResult: ...

    def new_value(self, args: ChangeArgs) -> str | int | None:
        """Return what the workspace is changed to, for the card."""
        return None

    async def plan(self, call: Call, args: ChangeArgs) -> Plan[WorkspaceResult]:
        workspace = self.workspaces.named(args.workspace)
        sentence = f"{self.action} the workspace {workspace.name}"
        if value := self.new_value(args):
            sentence += f" to {value}"
        # The workspace is looked up again, since it may change while a card is up.
        return Plan(sentence, giving(lambda: self.change(self.workspaces[workspace.id], args)))


class OpenWorkspace(ChangeWorkspace[WorkspaceArgs]):
    action = "open"
    summary = "Show a workspace, even one that is closed."
    examples = ("workspace open shop",)
    known_as = ("cd",)

    pages: PageCommands

    def change(self, workspace: Workspace, args: WorkspaceArgs) -> WorkspaceResult:
        self.workspaces.show(workspace)
        self.pages.show(workspace.id, None)
        return WorkspaceResult.of(workspace, "Opened")


class RenameWorkspace(ChangeWorkspace[RenameWorkspaceArgs]):
    action = "rename"
    summary = "Give a workspace another name."
    positional = ("workspace", "name")
    examples = ("workspace rename shop store",)

    def new_value(self, args: RenameWorkspaceArgs) -> str:
        return checked_name(args.name)

    def change(self, workspace: Workspace, args: RenameWorkspaceArgs) -> WorkspaceResult:
        return WorkspaceResult.of(self.workspaces.save(replace(workspace, name=self.new_value(args))), "Renamed")


class MoveWorkspace(ChangeWorkspace[MoveWorkspaceArgs]):
    action = "move"
    summary = "Put a workspace at another place in the order."
    examples = ("workspace move shop --position 1",)

    def new_value(self, args: MoveWorkspaceArgs) -> int:
        return args.position

    def change(self, workspace: Workspace, args: MoveWorkspaceArgs) -> WorkspaceResult:
        positions = {one.id: one.position for one in self.workspaces}
        for number, position in ordering.moved(positions, workspace.id, args.position).items():
            self.workspaces.save(replace(self.workspaces[number], position=position))
        return WorkspaceResult.of(workspace, "Moved")


class CloseWorkspace(ChangeWorkspace[WorkspaceArgs]):
    action = "close"
    summary = "Put a workspace away. Its panes keep running."
    examples = ("workspace close shop",)

    def change(self, workspace: Workspace, args: WorkspaceArgs) -> WorkspaceResult:
        return WorkspaceResult.of(self.workspaces.save(replace(workspace, closed=True)), "Closed")


class RemoveWorkspace(ChangeWorkspace[WorkspaceArgs], Destroys):
    action = "remove"
    summary = "Forget a workspace that has no panes. Its folder stays."
    examples = ("workspace remove shop",)

    tabs: Tabs
    closer: Closer

    def change(self, workspace: Workspace, args: WorkspaceArgs) -> WorkspaceResult:
        tabs = self.tabs.of(workspace.id)
        if any(tab.panes for tab in tabs):
            raise WrongStateError(f"The workspace {workspace.name} still has panes; close them first.")
        for tab in tabs:
            self.tabs.remove(tab.id)
        self.closer.forget_workspace(workspace.id)
        self.workspaces.remove(workspace)
        return WorkspaceResult.of(workspace, "Removed")


SUBCOMMANDS: list[type[AnyTool]] = [
    ListLocalWorkspaces,
    NewWorkspace,
    OpenWorkspace,
    RenameWorkspace,
    MoveWorkspace,
    CloseWorkspace,
    RemoveWorkspace,
]
