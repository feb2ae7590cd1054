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
    def __init__(
        self,
        panes: Panes,
        watchers: Watchers,
        approvals: Approvals,
        activity: Activity,
        policy: Policy,
        watched: Callable[[Pane], bool],
    ) -> None:
        self.watched = watched
        """Whether the person would see a card for this pane, and so not miss its dialog."""
        self._watchers, self._approvals, self._activity, self._policy = watchers, approvals, activity, policy
        self._all: dict[int, PaneDialog] = {}
        panes.opened.connect(self._add)
        panes.closed.connect(self._remove)
        watchers.left.connect(self._forget)

    def _add(self, pane: Pane) -> None:
        self._all[pane.id] = PaneDialog(
            self._watchers[pane], self._approvals, self._activity, self._policy, lambda: self.watched(pane)
        )

    def _remove(self, pane: Pane) -> None:
        self._forget(pane)
        del self._all[pane.id]

    def _forget(self, pane: Pane) -> None:
        self._policy.grants.forget(lambda grant: grant.pane == pane.id)

    def gate_seconds(self, pane: Pane) -> float | None:
        agent, settings = self._watchers[pane].agent, self._policy.settings.current
        gated = settings.gate and agent and agent.never_asks and not pane.record.skips_approvals
        return settings.limits.approval_seconds if gated else None

    def note(self, pane: Pane, using: ToolCallNotice) -> None:
        self._all[pane.id].note(using)

    def looked(self) -> None:
        """No dialog is kept back for a card that nobody can see."""
        for approval in list(self._approvals.pending.values()):
            if approval.card.holds and (pane := approval.card.caller.pane) and not self.watched(pane):
                self._approvals.withdraw(approval, "no page is visible, so the agent shows its own dialog")

    async def ask(self, pane: Pane, request: PermissionRequest) -> Record | None:
        """Return the reply for a hook that waits. None leaves the decision to the agent's own dialog."""
        reply = await self._all[pane.id].ask(request)
        if reply.decision == "allow":
            return request.allow(reply.answers or [])
        if reply.decision == "none":
            return None
        return request.deny(DENIED if reply.decision == "deny" else EXPIRED)
