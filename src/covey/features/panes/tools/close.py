"""`close`: close a pane, or bring back one that has just been closed."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import NOT_MCP, Args, PaneRef
from covey.api.purposes import Purpose
from covey.api.results import Done
from covey.api.tool import Call, Plan, Tool
from covey.base.errors import NotAllowedError, UsageError
from covey.base.ids import Sentence
from covey.features.panes import resuming
from covey.features.panes.helpers import is_own_helper
from covey.features.panes.starter import PaneStarter
from covey.workspace.closing import Closer
from covey.workspace.linked_panes import LinkedPane
from covey.workspace.pane import AnyPane, running_agent
from covey.workspace.panes import Panes

Grace = Annotated[
    float, Field(ge=0, le=60, description="keep it running unseen this long, for undo", json_schema_extra=NOT_MCP)
]


def check_closable(call: Call, pane: AnyPane) -> None:
    if pane is call.caller.pane:
        raise NotAllowedError(f"{pane.handle} is your own pane, and you cannot close it.")
    if pane.record.draft is not None and not call.caller.is_owner:
        raise NotAllowedError(f"{pane.handle} has unsaved changes, so only the owner can close it.")


class CloseArgs(Args):
    pane: PaneRef
    undo: Annotated[bool, Field(description="bring back a pane just closed")] = False
    grace: Grace = 0
    hide: bool = Field(default=False, description="only take a linked pane out of its tab", json_schema_extra=NOT_MCP)


class Close(Tool[CloseArgs, Done]):
    name = "close"
    description = "Close a pane and end everything running in it."
    group = Group.ACTING
    positional = ("pane",)
    examples = ("close builder",)
    known_as = ("kill", "kill-pane", "rm", "remove", "delete")
    purpose = Purpose.ARRANGING

    panes: Panes
    closer: Closer
    starter: PaneStarter

    async def plan(self, call: Call, args: CloseArgs) -> Plan[Done]:
        if args.undo:
            return self._plan_undo(call, args.pane)
        pane = self.panes.find_any(args.pane)
        check_closable(call, pane)
        if args.hide and not pane.record.address:
            raise UsageError(f"{pane.handle} is not a linked pane, so it cannot be hidden.")
        if args.grace and pane.record.address:
            raise UsageError(f"{pane.handle} is a linked pane and could not be brought back; leave out grace.")

        async def act() -> Done:
            check_closable(call, pane)
            if isinstance(pane, LinkedPane) and not args.hide:
                await pane.end()
            else:
                await self.closer.close([pane], args.grace)
            return Done(done=f"{'Put away' if args.hide else 'Closed'} {pane.handle}.")

        risk = replace(call.reaching(pane), harmless=is_own_helper(call.caller, pane))
        sentence = f"put away {pane.handle}" if args.hide else f"close {pane.handle} and end everything in it"
        return Plan(sentence, act, "", pane, risk)

    def _plan_undo(self, call: Call, address: str) -> Plan[Done]:
        closed = self.closer.find(address)

        async def act() -> Done:
            async with self.starter.resume_lock:
                resuming.check_free(self.panes, running_agent(closed.record), closed.record.conversation)
                pane = await self.closer.undo(closed, self.starter.relaunch)
            return Done(done=Sentence("Brought back pane ", pane.id, f" ({pane.handle})."))

        return Plan(f"bring back {closed.handle}", act, risk=Risk(elsewhere=call.leaves(closed.record.workspace)))
