"""The queue's commands: see what waits, and decide it."""

import textwrap
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar, Self, TypeVar

from pydantic import BaseModel, Field, model_validator

from covey.access.approvals.cards import spelled_out
from covey.access.approvals.queue import Approval, Approvals
from covey.access.approvals.views import ApprovalView, approval_view, with_all
from covey.access.identity.device_rights import may_act, may_look
from covey.access.policy.policy import Group
from covey.api.arguments import (
    ApprovalRef,
    Args,
)
from covey.api.linked_machines import LinkedMachines
from covey.api.results import Done, Result
from covey.api.tool import Call, Plan, Tool, giving
from covey.api.views import PaneView
from covey.base.errors import CoveyError
from covey.base.signals import until
from covey.features.approvals.topics import APPROVALS
from covey.features.panes.topics import PANES
from covey.features.panes.views import PaneViews
from covey.workspace.panes import Panes

A = TypeVar("A", bound=Args)
Text = Annotated[str, Field(max_length=20_000)]


def _card(view: ApprovalView) -> str:
    lines = [view.warning and f"Careful: {view.warning}", textwrap.indent(view.detail, "| ", lambda _: True)]
    for question in view.questions:
        lines.append(None if question.text in view.sentence else question.text)
        lines += [f"- {one.label}{one.description and f' ({one.description})'}" for one in question.options]
    choices = ", ".join(choice.id for choice in view.choices) or "none; answer it in its pane"
    minutes, seconds = divmod(max(0, int((view.expires or 0) - time.time())), 60)
    lines.append(f"Choices: {choices}.{f' Expires in {minutes}:{seconds:02}.' if view.expires else ''}")
    lines += [f"--{choice.id}: {choice.label}" for choice in view.choices if choice.lasting]
    return f"{view.id}  " + "\n".join(filter(None, [view.sentence, *lines])).replace("\n", "\n   ")


class BlockedPane(BaseModel):
    """A pane that waits for the owner and has no card, as after "Answer in the pane" or with `agent_cards` off."""

    pane: int
    handle: str
    reason: str | None

    def line(self) -> str:
        return f"{self.handle} is blocked ({self.reason}); answer it in its pane."


def _blocked_without_card(panes: Iterable[PaneView], cards: Iterable[ApprovalView]) -> list[BlockedPane]:
    carded = {card.pane for card in cards if card.kind == "permission"}
    blocked = (view for view in panes if view.state == "blocked" and view.pane not in carded)
    return [BlockedPane(pane=view.pane, handle=view.handle, reason=view.reason) for view in blocked]


class ApprovalsResult(Result):
    approvals: list[ApprovalView]
    blocked: list[BlockedPane]
    only_own: bool
    """The caller is not the owner, and so is shown only its own requests."""

    def plain(self) -> str:
        lines = [*map(_card, self.approvals), *(pane.line() for pane in self.blocked)]
        if self.only_own:
            note = "You see only your own requests" if lines else "None of your requests waits. You see only your own"
            lines.append(f"{note}; the owner sees all that waits.")
        return "\n".join(lines) or "Nothing waits for the owner."


@dataclass
class ListApprovals(Tool[Args, ApprovalsResult]):
    name = "approvals"
    description = "List the requests that wait for the owner. Anyone else sees only their own."
    group = Group.READING
    over_mcp = False
    for_devices = (may_look("approve"),)

    approvals: Approvals
    linked: LinkedMachines
    panes: Panes
    viewer: PaneViews

    def _blocked(self, call: Call, cards: list[ApprovalView]) -> list[BlockedPane]:
        # A device with only the right to approve is not shown panes.
        device = call.caller.device
        if not call.caller.acts_for_owner or (device and "watch" not in device.rights):
            return []
        here = self.viewer.panes(list(self.panes), False)
        return _blocked_without_card([*here, *self.linked.shown_to(call, PANES)], cards)

    async def plan(self, call: Call, args: Args) -> Plan[ApprovalsResult]:
        def listing() -> ApprovalsResult:
            waiting = self.approvals.pending.values()
            # The card for an agent's own dialog can show a file that the agent may not read.
            own = (one for one in waiting if one.card.caller.key == call.caller.key and one.card.kind != "permission")
            views = list(map(approval_view, waiting if call.caller.acts_for_owner else own))
            if not call.caller.acts_for_owner:
                # A card shows the owner what would be passed on, such as another agent's answer, before it is allowed.
                views = [view.model_copy(update={"detail": ""}) for view in views]
            views += self.linked.shown_to(call, APPROVALS)
            blocked = self._blocked(call, views)
            return ApprovalsResult(approvals=views, blocked=blocked, only_own=not call.caller.acts_for_owner)

        return Plan("list its waiting requests", giving(listing))


@dataclass
class Deciding(Tool[A, Done]):
    group = Group.OWNER
    over_mcp = False

    approvals: Approvals
    linked: LinkedMachines

    def one(self, call: Call, number: int, choice: str, answers: Sequence[str | Sequence[str]] = ()) -> Plan[Done]:
        approval = self.approvals.get(number)

        async def act() -> Done:
            self.approvals.decide(approval, choice, answers, call.caller)
            return await self._carried_out([approval])

        return Plan(f"choose {choice} for approval {number}", act, queued=True)

    def every(self, call: Call, newest: int | None, choice: str) -> Plan[Done]:
        async def act() -> Done:
            waiting = [one for one in self.approvals.pending.values() if one.id <= (newest or one.id)]
            chosen = [one for one in waiting if choice in with_all(one.card)]
            for approval in chosen:
                self.approvals.decide(approval, choice, by=call.caller)
            done = (await self._carried_out(chosen)).done
            left = ", ".join(str(one.id) for one in waiting if one.status == "pending")
            lines = [done, left and f"These must be decided one by one: {left}."]
            if afar := ", ".join(str(card.id) for card in self.linked.shown_to(call, APPROVALS)):
                lines.append(f"These wait on other machines, and --machine NAME reaches them: {afar}.")
            return Done(done="\n".join(filter(None, lines)) or "No card waits for the owner.")

        return Plan(f"choose {choice} for all that waits", act, queued=True)

    async def _carried_out(self, decided: list[Approval]) -> Done:
        """The owner should hear of it if what they allowed could not be done after all."""
        await until(lambda: all(one.finished for one in decided), self.approvals.changed, timeout=None)
        if failures := [one for one in decided if one.error]:
            several = len(decided) > 1
            raise CoveyError(" ".join(f"Approval {one.id}: " * several + str(one.error) for one in failures))
        return Done(done="\n".join(f"{one.status.capitalize()}: {spelled_out(one.card.sentence)}" for one in decided))


class DecideArgs(Args):
    id: ApprovalRef
    choice: Annotated[str, Field(description="one that `approvals` lists for it", max_length=100)]
    answers: list[Text | list[Text]] = Field(default=[], description="one for each question", max_length=50)


class Decide(Deciding[DecideArgs]):
    name = "decide"
    description = "Decide anything that waits, by one of its choices."
    positional = ("id", "choice", "answers")
    for_devices = (may_act("approve", "id", "choice", "answers"),)

    async def plan(self, call: Call, args: DecideArgs) -> Plan[Done]:
        return self.one(call, args.id, args.choice, args.answers)


class AnswerArgs(Args):
    id: ApprovalRef
    answers: Annotated[list[Text], Field(description="an option or your own words, for each question", max_length=50)]


class AnswerQuestion(Deciding[AnswerArgs]):
    name = "answer"
    description = "Answer an agent's question."
    positional = ("id", "answers")
    for_devices = (may_act("approve", "id", "answers"),)

    async def plan(self, call: Call, args: AnswerArgs) -> Plan[Done]:
        return self.one(call, args.id, "answer", args.answers)


class DenyArgs(Args):
    forms: ClassVar[str] = "`deny ID` or `deny --all`"

    id: ApprovalRef | None = None
    all: Annotated[bool, Field(description="every request that waits; with an id, up to that one")] = False

    @model_validator(mode="after")
    def _which(self) -> Self:
        if self.id is None and not self.all:
            raise ValueError(f"Use {self.forms}.")
        return self


class Deny(Deciding[DenyArgs]):
    name = "deny"
    description = "Deny a waiting request, or dismiss a question."
    positional = ("id",)
    for_devices = (may_act("approve", "id", "all"),)

    async def plan(self, call: Call, args: DenyArgs) -> Plan[Done]:
        if args.all or args.id is None:
            return self.every(call, args.id, "deny")
        offered = [choice.id for choice in self.approvals.get(args.id).card.choices]
        return self.one(call, args.id, "dismiss" if "dismiss" in offered and "deny" not in offered else "deny")


class ApproveArgs(DenyArgs):
    forms = "`approve ID [--always | --pair | --here]` or `approve --all`"

    always: Annotated[bool, Field(description="and allow this tool from now on")] = False
    pair: Annotated[bool, Field(description="and allow it between these two panes until either closes")] = False
    here: Annotated[bool, Field(description="and allow this tool of the agent's own in this pane")] = False

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.all + self.always + self.pair + self.here > 1:
            raise ValueError(f"Use {self.forms}.")
        return self


class Approve(Deciding[ApproveArgs]):
    name = "approve"
    description = "Allow a waiting request."
    positional = ("id",)
    for_devices = (may_act("approve", "id", "all"),)

    async def plan(self, call: Call, args: ApproveArgs) -> Plan[Done]:
        if args.all or args.id is None:
            return self.every(call, args.id, "allow")
        lasting = {"always": args.always, "pair": args.pair, "here": args.here}
        return self.one(call, args.id, next((choice for choice, chosen in lasting.items() if chosen), "allow"))
