"""`close`: close a pane, or bring back one that has just been closed."""

from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import NOT_MCP, Args, PaneRef
from covey.api.results import Done
from covey.api.tool import Call, Plan, Tool
from covey.base.errors import NotAllowedError, UsageError
from covey.base.ids import Sentence
from covey.features.panes import resuming
from covey.features.panes.helpers import is_own_helper
from covey.features.panes.starter import PaneStarter
from covey.workspace.closing import Closer
from covey.workspace.linked_panes import LinkedPane
from covey.workspace.pane import Tile, running_agent
from covey.workspace.panes import Panes

Grace = Annotated[
    float, Field(ge=0, le=60, description="keep it running unseen this long, for undo", json_schema_extra=NOT_MCP)
]


def check_closable(call: Call, tile: Tile) -> None:
    if tile is call.caller.pane:
        raise NotAllowedError(f"{tile.handle} is your own pane, and you cannot close it.")
    if tile.record.draft is not None and not call.caller.is_owner:
        raise NotAllowedError(f"{tile.handle} has unsaved changes, so only the owner can close it.")


class CloseArgs(Args):
    pane: PaneRef
    undo: Annotated[bool, Field(description="bring back a pane just closed")] = False
    grace: Grace = 0
    hide: Annotated[bool, Field(description="only take a linked pane out of its tab", json_schema_extra=NOT_MCP)] = (
        False
    )


@dataclass
class Close(Tool[CloseArgs, Done]):
    name = "close"
    description = "Close a pane and end everything running in it."
    group = Group.ACTING
    positional = ("pane",)

    panes: Panes
    closer: Closer
    starter: PaneStarter

    async def plan(self, call: Call, args: CloseArgs) -> Plan[Done]:
        if args.undo:
            return self._plan_undo(call, args.pane)
        tile = self.panes.find_tile(args.pane)
        check_closable(call, tile)
        if args.hide and not tile.record.address:
            raise UsageError(f"{tile.handle} is not a linked pane, so it cannot be hidden.")
        if args.grace and tile.record.address:
            raise UsageError(f"{tile.handle} is a linked pane and could not be brought back; leave out grace.")

        async def act() -> Done:
            check_closable(call, tile)
            if isinstance(tile, LinkedPane) and not args.hide:
                await tile.end()
            else:
                await self.closer.close([tile], args.grace)
            return Done(done=f"{'Put away' if args.hide else 'Closed'} {tile.handle}.")

        risk = replace(call.reaching(tile), harmless=is_own_helper(call.caller, tile))
        sentence = f"put away {tile.handle}" if args.hide else f"close {tile.handle} and end everything in it"
        return Plan(sentence, act, "", tile, risk)

    def _plan_undo(self, call: Call, address: str) -> Plan[Done]:
        closed = self.closer.find(address)

        async def act() -> Done:
            async with self.starter.resume_lock:
                resuming.check_free(self.panes, running_agent(closed.record), closed.record.conversation)
                tile = await self.closer.undo(closed, self.starter.relaunch)
            return Done(done=Sentence("Brought back pane ", tile.id, f" ({tile.handle})."))

        return Plan(f"bring back {closed.handle}", act, risk=Risk(elsewhere=call.leaves(closed.record.workspace)))
