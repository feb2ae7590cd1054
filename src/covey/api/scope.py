"""Which workspace, folder and place a call means."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated

from covey.access.identity.callers import PaneCaller
from covey.access.identity.remote_callers import RemoteGuest
from covey.access.policy.policy import Risk
from covey.api.arguments import Args, PaneRef, TabRef, WorkspaceRef, only_in_help
from covey.api.tool import Call
from covey.base.errors import UsageError
from covey.workspace.pane import AnyPane
from covey.workspace.panes import Panes
from covey.workspace.split_tree import Side
from covey.workspace.tabs import Place, Tabs
from covey.workspace.workspaces import Workspace, Workspaces

NOWHERE = -1
"""The scope of a guest that is in no workspace here, for which every workspace is outside its own."""


class PlaceArgs(Args):
    workspace: WorkspaceRef | None = None
    tab: Annotated[TabRef, only_in_help("id or name; for new, also tmux:SESSION")] | None = None
    split: Annotated[Side, only_in_help("on which side of its neighbour the pane goes")] | None = None
    beside: Annotated[PaneRef, only_in_help("the pane to split, default yours")] | None = None


@dataclass
class WorkspaceResolver:
    """Works out the workspace, folder and place in the layout that a call means."""

    workspaces: Workspaces
    tabs: Tabs
    panes: Panes

    def here(self, call: Call) -> str | None:
        """Return the caller's current folder."""
        return call.cwd or (call.caller.pane.record.cwd if call.caller.pane else None)

    def folder_in(self, call: Call, workspace: Workspace) -> str:
        """Return the caller's current folder if that belongs to a workspace, and otherwise the workspace's own."""
        here = self.here(call)
        return here if here and self.workspaces.contains(workspace, here) else workspace.folder

    def scope(self, call: Call) -> int | None:
        """Return the workspace in which a caller has its default rights, or None for the owner, who has them in all."""
        if isinstance(call.caller, PaneCaller):
            return call.caller.pane.record.workspace
        if call.caller.acts_for_owner:
            return None
        holding = None if isinstance(call.caller, RemoteGuest) else self.workspaces.holding(call.cwd)
        return holding.id if holding else NOWHERE

    def workspace(self, call: Call, name: str | None = None) -> Workspace:
        """Return the workspace of this name, or else the caller's."""
        if name is not None:
            return self.workspaces.named(name)
        own = call.caller.pane if isinstance(call.caller, PaneCaller) else None
        return self.workspaces[own.record.workspace] if own else self.workspaces.around(call.cwd)

    def showing(self, pane: AnyPane) -> Workspace:
        """Return the workspace that a pane is shown in, or would be. For a linked pane that need not be its own."""
        if not pane.record.address:
            return self.workspaces[pane.record.workspace]
        tab = self.tabs.holding(pane.id)
        return self.workspaces[tab.workspace] if tab else self.workspaces.around(pane.record.cwd)

    def environment(self, call: Call, folder: str) -> Mapping[str, str]:
        """Return the environment that opening a folder gives its workspace. Only the owner can replace one."""
        return call.env if call.caller.is_owner or all(one.folder != folder for one in self.workspaces) else {}

    def place(self, call: Call, args: PlaceArgs) -> tuple[Workspace, Place]:
        workspace = self.workspace(call, args.workspace)
        own = call.caller.pane
        if args.beside is not None:
            if args.tab is not None or args.workspace is not None:
                raise UsageError("Give either beside, or a tab or workspace.")
            anchor = self.panes.find_any(args.beside)
            return self.showing(anchor), Place(None, anchor.id, args.split or "right")
        if args.tab is not None:
            tab = self.tabs.find(args.tab, workspace.id)
            return self.workspaces[tab.workspace], Place(tab.id, own.id if own else None, args.split)
        return workspace, Place(None, own.id if own and own.record.workspace == workspace.id else None, args.split)

    def place_to_start(self, call: Call, args: PlaceArgs) -> tuple[Workspace, Place]:
        """Return the place for a new terminal, which can also be in a linked program such as tmux."""
        if args.tab is not None and args.beside is None and self.panes.source_of(args.tab):
            return self.workspace(call, args.workspace), Place(side=args.split, address=args.tab)
        workspace, place = self.place(call, args)
        anchor = self.panes.get(place.anchor) if args.beside else None
        return workspace, replace(place, address=anchor.record.address if anchor else None)

    def risk(self, call: Call, workspace: Workspace, path: str | None = None) -> Risk:
        """Return the risk of reaching a workspace, or a path from it, which is whether it is not the caller's own."""
        is_outside = path is not None and not self.workspaces.contains(workspace, path)
        return Risk(elsewhere=call.leaves(workspace.id) or is_outside)
