"""`approvals`: list what waits for the owner."""

import time
from collections.abc import Iterable

from pydantic import BaseModel

from covey.access.approvals.queue import Approvals
from covey.access.approvals.views import ApprovalView, approval_view
from covey.access.identity.device_rights import may_look
from covey.access.policy.policy import Group
from covey.api.arguments import Args
from covey.api.linked_machines import LinkedMachines
from covey.api.results import Result
from covey.api.tool import Call, Plan, Tool, giving
from covey.api.views import PaneView
from covey.base.ids import PaneHandle, PaneId
from covey.features.approvals.topics import APPROVALS
from covey.features.panes.topics import PANES
from covey.features.panes.views import PaneViews
from covey.workspace.panes import Panes


def _card_text(view: ApprovalView) -> str:
    lines = view.lines()
    choices = ", ".join(choice.id for choice in view.choices) or "none; answer it in its pane"
    lines.append(f"Choices: {choices}.")
    if view.expires:
        minutes, seconds = divmod(max(0, int(view.expires - time.time())), 60)
        lines[-1] += f" Expires in {minutes}:{seconds:02}."
    lines += [f"--{choice.id}: {choice.label}" for choice in view.choices if choice.lasting]
    return f"{view.id}  " + "\n".join(lines).replace("\n", "\n   ")


class BlockedPane(BaseModel):
    """A pane that waits for the owner and has no card, as after "Answer in the pane" or with `agent_cards` off."""

    pane: PaneId
    handle: PaneHandle
    reason: str | None

    def line(self) -> str:
        return f"{self.handle} is blocked ({self.reason}); answer it in its pane."


def _blocked_without_card(panes: Iterable[PaneView], cards: Iterable[ApprovalView]) -> list[BlockedPane]:
    carded = {card.pane for card in cards if card.kind == "permission"}
    blocked = (view for view in panes if view.state == "blocked" and view.pane not in carded)
    return [BlockedPane(pane=view.pane, handle=view.handle, reason=view.reason) for view in blocked]


class ApprovalsResult(Result):
    """The cards and the blocked panes that wait for the owner."""

    approvals: list[ApprovalView]
    blocked: list[BlockedPane]
    only_own: bool
    """Whether the caller is not the owner, and so is shown only its own requests."""

    def plain(self) -> str:
        lines = [*map(_card_text, self.approvals), *(pane.line() for pane in self.blocked)]
        if self.only_own:
            note = "You see only your own requests" if lines else "None of your requests waits. You see only your own"
            lines.append(f"{note}; the owner sees all that waits.")
        return "\n".join(lines) or "Nothing waits for the owner."


class ListApprovals(Tool[Args, ApprovalsResult]):
    name = "approvals"
    description = "List the requests that wait for the owner. Anyone else sees only their own."
    group = Group.READING
    over_mcp = False
    for_devices = (may_look("approve"),)
    examples = ("approvals",)
    known_as = ("pending", "requests", "cards")

    approvals: Approvals
    linked: LinkedMachines
    panes: Panes
    pane_views: PaneViews

    def _blocked(self, call: Call, cards: list[ApprovalView]) -> list[BlockedPane]:
        # A device with only the right to approve is not shown panes.
        device = call.caller.device
        if not call.caller.acts_for_owner or (device and "watch" not in device.rights):
            return []
        here = self.pane_views.panes(self.panes)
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
