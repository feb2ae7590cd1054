"""`workspace`."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import Args, FilePath, Word
from covey.api.page_commands import PageCommands
from covey.api.results import Done, Result
from covey.api.scope import WorkspaceResolver
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.errors import CoveyError
from covey.features.layout.tools.tab import Position
from covey.features.layout.tools.workspaces import Listing
from covey.features.layout.views import WorkspaceViews
from covey.workspace import ordering
from covey.workspace.closing import Closer
from covey.workspace.names import checked_name
from covey.workspace.workspaces import Workspace, real_folder


class WorkspaceArgs(Args):
    action: Literal["list", "new", "open", "rename", "move", "close", "remove"] = "list"
    workspace: Annotated[FilePath, Field(description="its name; for new, its folder")] | None = None
    name: Annotated[Word, Field(description="for new and rename")] | None = None
    position: Position | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.workspace is None and self.action != "list":
            raise ValueError(f"`workspace {self.action}` needs {'a folder' if self.action == 'new' else 'workspace'}.")
        if (self.name is None and self.action == "rename") or (self.position is None and self.action == "move"):
            raise ValueError("`workspace rename` needs name, and `workspace move` needs position.")
        if self.name is not None and self.action not in ("new", "rename"):
            raise ValueError(f"`workspace {self.action}` takes one workspace, and did not expect {self.name[:40]!r}.")
        return self


class WorkspaceResult(Done):
    workspace: int
    name: str
    path: str


def _said(workspace: Workspace, verb: str) -> WorkspaceResult:
    done = f"{verb} the workspace {workspace.name} ({workspace.folder})."
    return WorkspaceResult(done=done, workspace=workspace.id, name=workspace.name, path=workspace.folder)


@dataclass
class ManageWorkspaces(Tool[WorkspaceArgs, Result]):
    name = "workspace"
    description = "Make, show, rename, reorder, close or remove a workspace. A closed one's panes keep running."
    group = Group.WORKSPACES
    positional = ("action", "workspace", "name")

    places: WorkspaceResolver
    lister: WorkspaceViews
    closer: Closer
    stage: PageCommands

    async def plan(self, call: Call, args: WorkspaceArgs) -> Plan[Result]:
        workspaces = self.places.workspaces
        if args.workspace is None or args.action == "list":
            listing = Listing(workspaces=self.lister.all())
            return Plan("list the workspaces", giving(lambda: listing), risk=Risk(reads=True))
        name = None if args.name is None else checked_name(args.name)
        if args.action == "new":
            folder = real_folder(args.workspace, self.places.here(call) or "/")
            sentence = f"open {folder} as a workspace{f' named {name}' if name else ''}"
            sentence += ", with its own environment" * bool(self.places.environment(call, folder))
            return Plan(
                sentence,
                giving(lambda: _said(workspaces.open(folder, self.places.environment(call, folder), name), "Opened")),
            )
        number = workspaces.named(args.workspace).id

        def act() -> Result:
            workspace = workspaces[number]
            if args.action == "open":
                workspaces.show(workspace)
                self.stage.show(number, None)
                return _said(workspace, "Opened")
            if args.action == "rename":
                return _said(workspaces.save(replace(workspace, name=name or workspace.name)), "Renamed")
            if args.action == "close":
                return _said(workspaces.save(replace(workspace, closed=True)), "Closed")
            if args.action == "remove":
                return self._remove(workspace)
            positions = {one.id: one.position for one in workspaces}
            for moving, position in ordering.moved(positions, number, args.position or 1).items():
                workspaces.save(replace(workspaces[moving], position=position))
            return _said(workspace, "Moved")

        to = f" to {name or args.position}" if name or args.position else ""
        return Plan(f"{args.action} the workspace {workspaces[number].name}{to}", giving(act))

    def _remove(self, workspace: Workspace) -> Result:
        tabs = self.places.tabs.of(workspace.id)
        if any(tab.panes for tab in tabs):
            raise CoveyError(f"The workspace {workspace.name} still has panes; close them first.")
        for tab in tabs:
            self.places.tabs.remove(tab.id)
        self.closer.forget_workspace(workspace.id)
        self.places.workspaces.remove(workspace)
        return _said(workspace, "Removed")
