"""`ui`: get permission to show the terminal UI. `sessions.py` does the showing."""

from covey.access.policy.policy import Group
from covey.api.arguments import Args
from covey.api.results import Result
from covey.api.tool import Call, Plan, Tool, giving


class UiAllowed(Result):
    """Permission to show the terminal UI."""

    def plain(self) -> str:
        return "Run `covey ui` in a terminal."


class OpenUi(Tool[Args, UiAllowed]):
    name = "ui"
    description = "Work in this terminal with all your panes, cards and tasks. Ctrl-B and then ? lists its keys."
    group = Group.OWNER
    over_mcp = False
    local_only = True
    examples = ("ui",)
    known_as = ("tui", "dashboard", "top")

    async def plan(self, call: Call, args: Args) -> Plan[UiAllowed]:
        return Plan("open the terminal UI", giving(UiAllowed))
