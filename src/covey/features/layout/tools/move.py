"""`move`: put a pane beside another, or in another tab or workspace."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from covey.access.policy.policy import Group
from covey.api.arguments import NOT_MCP, PaneRef
from covey.api.results import Done
from covey.api.scope import PlaceArgs, WorkspaceResolver
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.errors import UnsupportedError, UsageError
from covey.base.hints import option
from covey.base.ids import Sentence
from covey.workspace import split_tree
from covey.workspace.panes import Panes
from covey.workspace.tabs import Tab, Tabs


class MoveArgs(PlaceArgs):
    pane: PaneRef
    swap: Annotated[
        bool, Field(description="change places with the pane that --beside names", json_schema_extra=NOT_MCP)
    ] = False


class Move(Tool[MoveArgs, Done]):
    name = "move"
    description = "Move a pane beside another, or to a tab or workspace."
    group = Group.WORKSPACES
    positional = ("pane",)
    examples = ("move builder --beside server --split right",)
    known_as = ("mv", "join-pane", "swap-pane")

    resolver: WorkspaceResolver
    tabs: Tabs
    panes: Panes

    async def plan(self, call: Call, args: MoveArgs) -> Plan[Done]:
        pane = self.panes.find_any(args.pane)
        if not (args.beside or args.tab or args.workspace) or (args.swap and not args.beside):
            raise UsageError(
                Sentence(
                    "`move` needs ",
                    option("beside"),
                    ", ",
                    option("tab"),
                    " or ",
                    option("workspace"),
                    ", and ",
                    option("swap"),
                    " needs ",
                    option("beside"),
                    ".",
                )
            )
        workspace, place = self.resolver.place(call, args)
        if args.beside and place.anchor == pane.id:
            raise UsageError("A pane cannot be moved beside itself.")

        def act() -> Done:
            self.tabs.check_room(workspace.id, place)
            own_tab = self.tabs.holding(pane.id)
            other_tab = self.tabs.holding(place.anchor)
            is_there_alone = own_tab and own_tab.id == place.tab and own_tab.panes == [pane.id]
            if args.swap and own_tab and other_tab and place.anchor:
                self._swap(pane.id, own_tab, place.anchor, other_tab)
            elif not is_there_alone:
                if not pane.record.address:
                    self.panes.update(pane, replace(pane.record, workspace=workspace.id))
                self.tabs.take_out(pane.id)
                self.tabs.put(pane.id, workspace.id, place)
            return Done(done=f"Moved {pane.handle}.")

        sentence = f"move {pane.handle} to the workspace {workspace.name}"
        if args.beside:
            sentence += f", beside {args.beside}"
        elif args.tab:
            sentence += f", tab {args.tab}"
        return Plan(sentence, giving(act), target=pane)

    def _swap(self, pane: int, tab: Tab, other: int, other_tab: Tab) -> None:
        if tab.workspace != other_tab.workspace:
            raise UnsupportedError("Only panes of one workspace can change places.")
        swapped = {pane: other, other: pane}
        for each in {tab.id: tab, other_tab.id: other_tab}.values():
            self.tabs.save(replace(each, layout=split_tree.substitute(each.layout, lambda one: swapped.get(one, one))))
