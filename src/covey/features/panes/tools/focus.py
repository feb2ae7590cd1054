"""`focus`: bring a pane into the person's view."""

from typing import Annotated

from covey.access.policy.policy import Group
from covey.api.arguments import Args, PaneRef, only_in_help
from covey.api.page_commands import PageCommands
from covey.api.purposes import Purpose
from covey.api.results import Done
from covey.api.tool import Call, Plan, Tool, giving
from covey.features.panes.revealer import PaneRevealer
from covey.workspace.panes import Panes

Keyboard = Annotated[bool, only_in_help("take the person's keyboard too")]


class FocusArgs(Args):
    pane: PaneRef
    keyboard: Keyboard = False


class Focus(Tool[FocusArgs, Done]):
    name = "focus"
    description = "Bring a pane into the person's view."
    group = Group.SHOWING
    positional = ("pane",)
    examples = ("focus builder",)
    known_as = ("select-pane", "goto")
    purpose = Purpose.ARRANGING

    panes: Panes
    revealer: PaneRevealer
    pages: PageCommands

    async def plan(self, call: Call, args: FocusArgs) -> Plan[Done]:
        pane = self.panes.find_any(args.pane)

        def act() -> Done:
            self.revealer.reveal(pane, args.keyboard or call.caller.is_owner)
            return Done(done=f"{pane.handle} is in view{'' if self.pages.open_pages else ', once the app is open'}.")

        return Plan(f"bring {pane.handle} into view", giving(act), "", pane, call.reaching(pane))
