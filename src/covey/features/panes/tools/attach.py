"""`attach`: leave to show a pane in the caller's terminal. The socket's door does the showing."""

from dataclasses import dataclass

from pydantic import PrivateAttr

from covey.access.identity.callers import Caller
from covey.access.policy.policy import Group
from covey.api.arguments import (
    DEFAULT_WAIT,
    Args,
    PaneRef,
    Timeout,
)
from covey.api.results import Result
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.errors import CoveyError
from covey.workspace.panes import Panes


class AttachArgs(Args):
    pane: PaneRef
    timeout: Timeout = DEFAULT_WAIT


class Attachable(Result):
    pane: int
    handle: str
    _holder: str | None = PrivateAttr(None)

    def give_to(self, caller: Caller) -> "Attachable":
        self._holder = caller.key
        return self

    def use(self, caller: Caller) -> bool:
        """An approval's result can be asked for again, but one yes is good for one attachment."""
        if self._holder != caller.key:
            return False
        self._holder = None
        return True

    def plain(self) -> str:
        return f"Run `covey attach {self.pane}` in a terminal to see {self.handle}."


@dataclass
class Attach(Tool[AttachArgs, Attachable]):
    name = "attach"
    description = "Show a pane in this terminal and type into it. Ctrl-\\ detaches."
    group = Group.HOST
    positional = ("pane",)
    over_mcp = False

    panes: Panes

    async def plan(self, call: Call, args: AttachArgs) -> Plan[Attachable]:
        pane = self.panes.find(args.pane)
        if pane is call.caller.pane:
            raise CoveyError(f"{pane.handle} is the pane that you are in; attach to it from another terminal.")
        if pane.ended:
            raise CoveyError(f"{pane.handle} has exited; `covey read {pane.id}` shows what it left.")
        return Plan(
            f"attach to {pane.handle}, which shows it with its secrets and types there as you",
            giving(lambda: Attachable(pane=pane.id, handle=pane.handle).give_to(call.caller)),
            target=pane,
        )
