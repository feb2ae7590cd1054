"""`move` and `resize`: where panes are, and how much room each has."""

from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field

from covey.access.policy.policy import Group
from covey.api.arguments import (
    NOT_MCP,
    Args,
    PaneRef,
)
from covey.api.results import Done
from covey.api.scope import PlaceArgs, WorkspaceResolver
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.errors import CoveyError, UsageError
from covey.workspace import split_tree


class MoveArgs(PlaceArgs):
    pane: PaneRef
    swap: Annotated[bool, Field(description="change places with beside", json_schema_extra=NOT_MCP)] = False


@dataclass
class Move(Tool[MoveArgs, Done]):
    name = "move"
    description = "Move a pane beside another, or to a tab or workspace."
    group = Group.WORKSPACES
    positional = ("pane",)

    places: WorkspaceResolver

    async def plan(self, call: Call, args: MoveArgs) -> Plan[Done]:
        tabs, panes = self.places.tabs, self.places.panes
        tile = panes.find_tile(args.pane)
        if not (args.beside or args.tab or args.workspace) or (args.swap and not args.beside):
            raise UsageError("`move` needs beside, tab or workspace, and swap needs beside.")
        workspace, place = self.places.place(call, args)
        if args.beside and place.anchor == tile.id:
            raise UsageError("A pane cannot be moved beside itself.")

        def act() -> Done:
            tabs.check_room(workspace.id, place)
            old, other = tabs.holding(tile.id), tabs.holding(place.anchor)
            if args.swap and old and other and place.anchor:
                if old.workspace != other.workspace:
                    raise CoveyError("Only panes of one workspace can change places.")
                pair = {tile.id: place.anchor, place.anchor: tile.id}
                for tab in {old.id: old, other.id: other}.values():
                    tabs.save(replace(tab, layout=split_tree.substitute(tab.layout, lambda pane: pair.get(pane, pane))))
            elif not (old and old.id == place.tab and old.panes == [tile.id]):
                if not tile.record.address:
                    panes.update(tile, replace(tile.record, workspace=workspace.id))
                tabs.take_out(tile.id)
                tabs.put(tile.id, workspace.id, place)
            return Done(done=f"Moved {tile.handle}.")

        where = f", beside {args.beside}" if args.beside else f", tab {args.tab}" if args.tab else ""
        return Plan(f"move {tile.handle} to the workspace {workspace.name}{where}", giving(act), "", tile)


class ResizeArgs(Args):
    tab: int
    path: list[int] = Field(max_length=64, description="child indexes, from the tab's layout down to the split")
    sizes: list[Annotated[float, Field(ge=0, le=1e6)]]


@dataclass
class Resize(Tool[ResizeArgs, Done]):
    name = "resize"
    description = "Give new shares to the children of one split."
    group = Group.PAGE
    over_mcp = False

    places: WorkspaceResolver

    async def plan(self, call: Call, args: ResizeArgs) -> Plan[Done]:
        def act() -> Done:
            tab = self.places.tabs[args.tab]
            try:
                layout = split_tree.resized(tab.layout, args.path, args.sizes)
            except ValueError:
                raise CoveyError("The tab's layout has changed meanwhile.") from None
            self.places.tabs.save(replace(tab, layout=layout, tidy=False))
            return Done(done="Resized.")

        return Plan("resize a split", giving(act))
