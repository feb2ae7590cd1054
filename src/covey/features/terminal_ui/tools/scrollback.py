"""`scrollback`: a pane's whole history with its styles, for the terminal UI to scroll through."""

from covey.access.policy.policy import Group
from covey.api.arguments import Args, PaneRef
from covey.api.results import Result
from covey.api.tool import Call, Plan, Tool, giving
from covey.workspace.panes import Panes


class ScrollbackArgs(Args):
    pane: PaneRef


class ScrollbackResult(Result):
    """The rows of a pane's history and screen, oldest first."""

    rows: list[str]
    wrapped: list[int]
    """The rows whose line goes on in the next row."""


class ReadScrollback(Tool[ScrollbackArgs, ScrollbackResult]):
    name = "scrollback"
    description = "A pane's history and screen, with styles."
    group = Group.PAGE
    over_mcp = False

    panes: Panes

    async def plan(self, call: Call, args: ScrollbackArgs) -> Plan[ScrollbackResult]:
        pane = self.panes.find(args.pane)
        act = giving(lambda: ScrollbackResult(**pane.terminal.screen.history()._asdict()))
        return Plan(f"read the history of {pane.handle}", act, target=pane)
