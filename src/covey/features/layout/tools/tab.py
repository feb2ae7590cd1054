"""`tab`."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import (
    Args,
    TabRef,
    Word,
    WorkspaceRef,
)
from covey.api.page_commands import PageCommands
from covey.api.results import Done, Result
from covey.api.scope import WorkspaceResolver
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.errors import CoveyError
from covey.features.layout.tools.workspaces import Listing
from covey.features.layout.views import WorkspaceViews
from covey.features.panes.tools.close import Grace, check_closable
from covey.workspace import ordering, split_tree
from covey.workspace.closing import Closer
from covey.workspace.names import checked_name
from covey.workspace.tabs import Tab

Position = Annotated[int, Field(ge=1, description="for move, from 1")]


class TabArgs(Args):
    action: Literal["list", "new", "open", "rename", "move", "tidy", "close"] = "list"
    tab: TabRef | None = None
    name: Annotated[Word, Field(description="for rename")] | None = None
    position: Position | None = None
    workspace: WorkspaceRef | None = None
    grace: Grace = 0

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.tab is None and self.action not in ("list", "new"):
            raise ValueError(f"`tab {self.action}` needs tab.")
        if (self.name is None and self.action == "rename") or (self.position is None and self.action == "move"):
            raise ValueError("`tab rename` needs name, and `tab move` needs position.")
        # Passed over, it would let `tab close my logs` close the tab `my`.
        if self.name is not None and self.action != "rename" and (self.action != "new" or self.tab is not None):
            raise ValueError(f"`tab {self.action}` did not expect {self.name[:40]!r}; quote a name that holds spaces.")
        return self


class TabResult(Done):
    tab: int
    name: str | None


@dataclass
class ArrangeTabs(Tool[TabArgs, Result]):
    name = "tab"
    description = "List, make, show, rename, reorder, even out or close tabs. `new` with tab puts a pane in one."
    group = Group.WORKSPACES
    positional = ("action", "tab", "name")

    places: WorkspaceResolver
    lister: WorkspaceViews
    closer: Closer
    stage: PageCommands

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
                return _said(tabs.save(replace(tab, layout=split_tree.grid(tab.panes), tidy=True)), "Tidied")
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
