"""`tab` and `move`."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from covey.access.policy import Group, Risk
from covey.errors import CoveyError, UsageError
from covey.tools.app.stage import Stage
from covey.tools.layout.listing import Lister, Listing
from covey.tools.panes.new import Grace, check_closable
from covey.tools.places import PlaceArgs, Places
from covey.tools.tool import NOT_MCP, Address, Args, Call, Done, Plan, Result, Tool, Word, giving
from covey.workspace import ordering, tree
from covey.workspace.closing import Closer
from covey.workspace.names import checked_name
from covey.workspace.tabs import Tab

Position = Annotated[int, Field(ge=1, description="for move, from 1")]


class TabArgs(Args):
    action: Literal["list", "new", "open", "rename", "move", "tidy", "close"] = "list"
    tab: Annotated[Address, Field(description="id or name")] | None = None
    name: Annotated[Word, Field(description="for rename")] | None = None
    position: Position | None = None
    workspace: Word | None = None
    grace: Grace = 0

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.tab is None and self.action not in ("list", "new"):
            raise ValueError(f"`tab {self.action}` needs tab.")
        if (self.name is None and self.action == "rename") or (self.position is None and self.action == "move"):
            raise ValueError("`tab rename` needs name, and `tab move` needs position.")
        return self


class TabResult(Done):
    tab: int
    name: str | None


@dataclass
class ArrangeTabs(Tool[TabArgs, Result]):
    name = "tab"
    description = "List, make, show, rename, reorder, even out or close tabs. `new` with tab puts a pane in one."
    group = Group.WORKSPACES
    args = TabArgs
    result = TabResult
    positional = ("action", "tab", "name")

    places: Places
    lister: Lister
    closer: Closer
    stage: Stage

    async def plan(self, call: Call, args: TabArgs) -> Plan[Result]:
        tabs, workspace = self.places.tabs, self.places.workspace(call, args.workspace)
        if args.action == "list":
            risk = replace(self.places.risk(call, workspace), reads=True)
            return Plan(f"list the tabs of {workspace.name}", giving(lambda: self._listing(workspace.id)), risk=risk)
        if args.action == "new":
            name = checked_name(wanted) if (wanted := args.name or args.tab) else None
            tabs.check_free(name, workspace.id)
            sentence = f"make a tab{f' named {name}' if name else ''} in {workspace.name}"
            return Plan(sentence, giving(lambda: _said(tabs.add(workspace.id, name), "Made")))
        found = tabs.find(args.tab or "", workspace.id)
        if args.action == "close":
            return self._plan_close(call, found, args.grace)
        name = checked_name(args.name) if args.name and args.name.strip() else None

        def act() -> Result:
            tab = tabs[found.id]
            if args.action == "open":
                self.places.workspaces.show(self.places.workspaces[tab.workspace])
                tabs.show(tab)
                self.stage.show(tab.workspace, tab.id)
                return _said(tab, "Opened")
            if args.action == "rename":
                tabs.check_free(name, tab.workspace, but=tab.id)
                return _said(tabs.save(replace(tab, name=name)), "Renamed")
            if args.action == "tidy":
                return _said(tabs.save(replace(tab, layout=tree.grid(tab.panes), tidy=True)), "Tidied")
            positions = {one.id: one.position for one in tabs.of(tab.workspace)}
            for number, position in ordering.moved(positions, tab.id, args.position or 1).items():
                tabs.save(replace(tabs[number], position=position))
            return _said(tab, "Moved")

        to = f" to {name or args.position}" if name or args.position else ""
        return Plan(f"{args.action} {found.title}{to}", giving(act))

    def _listing(self, workspace: int) -> Result:
        return Listing(workspaces=[self.lister.workspace(self.places.workspaces[workspace])])

    def _plan_close(self, call: Call, tab: Tab, grace: float) -> Plan[Result]:
        tabs, open_tiles = self.places.tabs, self.places.panes.tiles
        tiles = [open_tiles[pane] for pane in tab.panes if pane in open_tiles]

        def check() -> None:
            for tile in tiles:
                check_closable(call, tile)

        async def act() -> Result:
            if set(tabs[tab.id].panes) != set(tab.panes):
                raise CoveyError(f"The panes in {tab.title} have changed since you asked, so it was not closed.")
            check()
            for dormant in set(tab.panes) - open_tiles.keys():
                self.places.panes.forget(dormant)
            await self.closer.close(tiles, grace, tab=tab.id)
            return _said(tab, "Closed")

        check()
        return Plan(
            f"close {tab.title} and end everything in it",
            act,
            ", ".join(tile.handle for tile in tiles),
            risk=Risk(amounts_to="close" if tiles else None),
        )


def _said(tab: Tab, verb: str) -> TabResult:
    return TabResult(done=f"{verb} tab {tab.id}{f' ({tab.name})' if tab.name else ''}.", tab=tab.id, name=tab.name)


class MoveArgs(PlaceArgs):
    pane: Address
    swap: Annotated[bool, Field(description="change places with beside", json_schema_extra=NOT_MCP)] = False


@dataclass
class Move(Tool[MoveArgs, Done]):
    name = "move"
    description = "Move a pane beside another, or to a tab or workspace."
    group = Group.WORKSPACES
    args = MoveArgs
    result = Done
    positional = ("pane",)

    places: Places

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
                    tabs.save(replace(tab, layout=tree.substitute(tab.layout, lambda pane: pair.get(pane, pane))))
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
    args = ResizeArgs
    result = Done
    over_mcp = False

    places: Places

    async def plan(self, call: Call, args: ResizeArgs) -> Plan[Done]:
        def act() -> Done:
            tab = self.places.tabs[args.tab]
            try:
                layout = tree.resized(tab.layout, args.path, args.sizes)
            except ValueError:
                raise CoveyError("The tab's layout has changed meanwhile.") from None
            self.places.tabs.save(replace(tab, layout=layout, tidy=False))
            return Done(done="Resized.")

        return Plan("resize a split", giving(act))
