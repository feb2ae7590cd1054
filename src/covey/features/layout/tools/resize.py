"""`resize`: change how much room each child of a split has."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from covey.access.policy.policy import Group
from covey.api.arguments import Args
from covey.api.results import Done
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.errors import ChangedError
from covey.base.ids import IdKind
from covey.workspace import split_tree
from covey.workspace.tabs import Tabs


class ResizeArgs(Args):
    tab: Annotated[int, IdKind.TAB]
    path: list[int] = Field(max_length=64, description="child indexes, from the tab's layout down to the split")
    sizes: list[Annotated[float, Field(ge=0, le=1e6)]]


class Resize(Tool[ResizeArgs, Done]):
    name = "resize"
    description = "Give new shares to the children of one split."
    group = Group.PAGE
    over_mcp = False

    tabs: Tabs

    async def plan(self, call: Call, args: ResizeArgs) -> Plan[Done]:
        def act() -> Done:
            tab = self.tabs[args.tab]
            try:
                layout = split_tree.resized(tab.layout, args.path, args.sizes)
            except ValueError:
                raise ChangedError("The tab's layout has changed meanwhile.") from None
            self.tabs.save(replace(tab, layout=layout, tidy=False))
            return Done(done="Resized.")

        return Plan("resize a split", giving(act))
