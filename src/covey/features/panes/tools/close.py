"""`close`: close panes, or bring back some that have just been closed."""

from typing import Annotated

from pydantic import Field

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import NOT_MCP, Args, PaneRefs, only_in_help
from covey.api.effects import Destroys
from covey.api.purposes import Purpose
from covey.api.results import Done
from covey.api.tool import Call, Plan, Tool
from covey.base.errors import ChangedError, NotAllowedError, UsageError
from covey.base.hints import advised, option
from covey.base.ids import Sentence, joined
from covey.features.panes import resuming
from covey.features.panes.helpers import risk_of_reaching
from covey.features.panes.starter import PaneStarter
from covey.workspace.closing import Closer
from covey.workspace.linked_panes import LinkedPane
from covey.workspace.pane import AnyPane, Pane, running_agent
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
    pane: Annotated[PaneRefs, Field(min_length=1), only_in_help("ids or handles")]
    undo: Annotated[bool, only_in_help("bring back those just closed")] = False
    grace: Grace = 0
    hide: bool = Field(default=False, description="only take a linked pane out of its tab", json_schema_extra=NOT_MCP)


class Close(Tool[CloseArgs, Done], Destroys):
    name = "close"
    description = "Close panes and end their programs."
    group = Group.ACTING
    positional = ("pane",)
    examples = ("close builder", "close builder reviewer 7")
    known_as = ("kill", "kill-pane", "rm", "remove", "delete")
    purpose = Purpose.ARRANGING

    panes: Panes
    closer: Closer
    starter: PaneStarter

    async def plan(self, call: Call, args: CloseArgs) -> Plan[Done]:
        if args.undo:
            return self._plan_undo(call, args.pane)
        panes = list({pane.id: pane for pane in map(self.panes.find_any, args.pane)}.values())
        for pane in panes:
            _check_request(call, args, pane)
        handles = ", ".join(pane.handle for pane in panes)
        programs = {pane.id: _program_in(pane) for pane in panes}

        async def act() -> Done:
            still_open = [pane for pane in panes if not pane.closed]
            for pane in still_open:
                check_closable(call, pane)
            linked = [pane for pane in still_open if isinstance(pane, LinkedPane) and not args.hide]
            if own := [pane for pane in still_open if pane not in linked]:
                await self.closer.close(own, args.grace)
            for pane in linked:
                await pane.end()
            return Done(done=f"{'Put away' if args.hide else 'Closed'} {handles}.")

        async def act_on_several_as_shown() -> Done:
            for pane in panes:
                if pane.closed or _program_in(pane) != programs[pane.id]:
                    raise ChangedError(
                        f"Nothing was closed: {pane.handle} has changed since this was asked; ask again."
                    )
            return await act()

        risk = risk_of_reaching(call, panes)
        them = "it" if len(panes) == 1 else "them"
        sentence = f"put away {handles}" if args.hide else f"close {handles} and end everything in {them}"
        if len(panes) == 1:
            return Plan(sentence, act, target=panes[0], risk=risk)
        return Plan(sentence, act, risk=risk, act_later=act_on_several_as_shown)

    def _plan_undo(self, call: Call, addresses: list[str]) -> Plan[Done]:
        wanted = list({closed.id: closed for closed in map(self.closer.find, addresses)}.values())

        async def act() -> Done:
            back = []
            async with self.starter.resume_lock:
                for closed in wanted:
                    resuming.check_free(self.panes, running_agent(closed.record), closed.record.conversation)
                    pane = await self.closer.undo(closed, self.starter.relaunch)
                    back.append(Sentence("pane ", pane.id, f" ({pane.handle})"))
            return Done(done=Sentence("Brought back ", joined(", ", back), "."))

        risk = Risk(elsewhere=any(call.leaves(closed.record.workspace) for closed in wanted))
        return Plan(f"bring back {', '.join(closed.handle for closed in wanted)}", act, risk=risk)


def _check_request(call: Call, args: CloseArgs, pane: AnyPane) -> None:
    check_closable(call, pane)
    if args.hide and not pane.record.address:
        raise UsageError(f"{pane.handle} is not a linked pane, so it cannot be hidden.")
    if args.grace and pane.record.address:
        raise UsageError(
            advised(f"{pane.handle} is a linked pane and could not be brought back", "leave out ", option("grace"))
        )


def _program_in(pane: AnyPane) -> str | None:
    if not isinstance(pane, Pane) or pane.ended:
        return None
    return running_agent(pane.record) or pane.program
