"""`attach`: get permission to show a pane in the caller's terminal. The feature `terminal_ui` does the showing."""

from typing import Annotated

from pydantic import Field, PrivateAttr

from covey.access.identity.callers import Caller
from covey.access.policy.policy import Group
from covey.api.arguments import DEFAULT_WAIT, Args, PaneRef, Timeout
from covey.api.purposes import Purpose
from covey.api.results import Result
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.errors import NotAllowedError, WrongStateError
from covey.base.hints import advised, use
from covey.base.ids import PaneHandle, PaneId
from covey.workspace.panes import Panes


class AttachArgs(Args):
    pane: PaneRef
    timeout: Annotated[Timeout, Field(description="seconds to wait for the owner's yes, if you are not the owner")] = (
        DEFAULT_WAIT
    )


class Attachable(Result):
    """Permission for one caller to attach to a pane once."""

    pane: PaneId
    handle: PaneHandle
    _holder: str | None = PrivateAttr(None)

    def give_to(self, caller: Caller) -> "Attachable":
        self._holder = caller.key
        return self

    def use(self, caller: Caller) -> bool:
        """Use up the permission. An approval's result can be asked for again, but one yes is for one attachment."""
        if self._holder != caller.key:
            return False
        self._holder = None
        return True

    def plain(self) -> str:
        return f"Run `covey attach {self.pane}` in a terminal to see {self.handle}."


class Attach(Tool[AttachArgs, Attachable]):
    name = "attach"
    description = "Show a pane in this terminal and type into it. Ctrl-\\ detaches, and Shift+PgUp scrolls back."
    group = Group.HOST
    positional = ("pane",)
    over_mcp = False
    examples = ("attach builder",)
    known_as = ("a", "attach-session", "enter")
    purpose = Purpose.WATCHING

    panes: Panes

    async def plan(self, call: Call, args: AttachArgs) -> Plan[Attachable]:
        pane = self.panes.find(args.pane)
        if pane is call.caller.pane:
            raise NotAllowedError(f"{pane.handle} is the pane that you are in; attach to it from another terminal.")
        if pane.ended:
            raise WrongStateError(
                advised(f"{pane.handle} has exited", use("covey read", pane.id), " shows what it left")
            )
        return Plan(
            f"attach to {pane.handle}, which shows it with its secrets and types there as you",
            giving(lambda: Attachable(pane=pane.id, handle=pane.handle).give_to(call.caller)),
            target=pane,
        )
