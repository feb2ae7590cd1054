"""Agents' own permission prompts and questions, as cards in the one queue. Here a waiting hook gets its reply."""

from collections.abc import Callable

from covey.access.activity import Activity
from covey.access.agent_dialogs.pane_dialog import PaneDialog
from covey.access.approvals.queue import Approvals
from covey.access.policy.policy import Policy
from covey.agents.detect.watchers import Watchers
from covey.agents.hooks.requests import PermissionRequest, ToolCallNotice
from covey.agents.json_access import Record
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes

DENIED = "The user denied this."
EXPIRED = "The user did not answer in time, so this was denied."


class Dialogs:
    """The dialogs of every open pane, each followed by a `PaneDialog`."""

    def __init__(
        self,
        panes: Panes,
        watchers: Watchers,
        approvals: Approvals,
        activity: Activity,
        policy: Policy,
        watched: Callable[[Pane], bool],
    ) -> None:
        self._watched = watched
        """Whether the person would see a card for this pane, and so not miss its dialog."""
        self._watchers = watchers
        self._approvals = approvals
        self._activity = activity
        self._policy = policy
        self._all: dict[int, PaneDialog] = {}
        panes.opened.connect(self._add)
        panes.closed.connect(self._remove)
        watchers.left.connect(self._forget_grants)

    def _add(self, pane: Pane) -> None:
        self._all[pane.id] = PaneDialog(
            self._watchers[pane], self._approvals, self._activity, self._policy, lambda: self._watched(pane)
        )

    def _remove(self, pane: Pane) -> None:
        self._forget_grants(pane)
        del self._all[pane.id]

    def _forget_grants(self, pane: Pane) -> None:
        self._policy.grants.forget(lambda grant: grant.pane == pane.id)

    def gate_seconds(self, pane: Pane) -> float | None:
        """Return how long the gate gives the person to decide on a call, or None if this pane has no gate."""
        agent = self._watchers[pane].agent
        settings = self._policy.settings.current
        gated = settings.gate and agent and agent.never_asks and not pane.record.skips_approvals
        return settings.limits.approval_seconds if gated else None

    def note(self, pane: Pane, call: ToolCallNotice) -> None:
        self._all[pane.id].note(call)

    def looked(self) -> None:
        """Withdraw each card that keeps a dialog back, if nobody can see it any more."""
        for approval in list(self._approvals.pending.values()):
            pane = approval.card.caller.pane
            if approval.card.holds and pane and not self._watched(pane):
                self._approvals.withdraw(approval, "no page is visible, so the agent shows its own dialog")

    async def ask(self, pane: Pane, request: PermissionRequest) -> Record | None:
        """Return the reply for a hook that waits. None leaves the decision to the agent's own dialog."""
        reply = await self._all[pane.id].ask(request)
        if reply.decision == "allow":
            return request.allow(reply.answers or [])
        if reply.decision == "none":
            return None
        return request.deny(DENIED if reply.decision == "deny" else EXPIRED)
