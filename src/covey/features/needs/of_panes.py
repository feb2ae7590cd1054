"""The panes that need the person: those that are blocked, have failed, or have finished unseen."""

from collections.abc import Iterator
from dataclasses import dataclass

from covey.access.approvals.queue import Approval, Approvals
from covey.agents.delivery.turns import Turns
from covey.agents.detect.attention import Attention
from covey.agents.detect.watcher import Watcher
from covey.agents.detect.watchers import Watchers
from covey.api.topics import AnySignal
from covey.features.needs.needs import NeedSource
from covey.features.needs.unseen import UnseenNeeds
from covey.features.needs.views import NeedKind, NeedView, detail_line
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes


def _kind(watcher: Watcher) -> NeedKind | None:
    judgement = watcher.judgement
    if judgement.state == "blocked":
        return "blocked"
    if judgement.state == "exited":
        return "failed" if watcher.agent and watcher.pane.exit_code else None
    if judgement.state == "idle" and watcher.unseen:
        return "failed" if judgement.shown_reason in ("error", "usage limit") else "done"
    return None


def dialog_card(approvals: Approvals, pane: Pane) -> Approval | None:
    """Return the card for the dialog that a pane's agent is at."""
    cards = (one for one in approvals.pending.values() if one.card.kind == "permission")
    return next((one for one in cards if one.card.target is pane), None)


@dataclass
class PaneNeeds(NeedSource):
    """Lists each pane at most once. A blocked agent and the card for its dialog are one need."""

    panes: Panes
    watchers: Watchers
    attention: Attention
    approvals: Approvals
    turns: Turns
    unseen: UnseenNeeds

    def need_changes(self) -> list[AnySignal]:
        return [self.watchers.changed, self.panes.changed, self.turns.ended]

    def needs(self) -> Iterator[NeedView]:
        failed_turns = {need.pane for need in self.unseen.needs() if need.kind == "failed"}
        for pane in self.panes:
            kind = _kind(self.watchers[pane])
            # A turn that has failed says more than the state that it left its pane in.
            if kind == "blocked" or (kind and pane.id not in failed_turns):
                yield self._need(pane, kind)

    def dismiss_need(self, need: NeedView) -> None:
        if pane := self.panes.get(need.pane):
            self.watchers[pane].seen()

    def _need(self, pane: Pane, kind: NeedKind) -> NeedView:
        judgement = self.watchers[pane].judgement
        history = self.attention[pane]
        card = dialog_card(self.approvals, pane) if kind == "blocked" else None
        if card:
            detail = card.card.sentence
        elif kind == "blocked":
            detail = f"It waits for you ({judgement.shown_reason or 'dialog'})."
        elif judgement.state == "exited":
            detail = f"It exited with code {pane.exit_code}."
        elif kind == "failed":
            detail = f"It has stopped ({judgement.shown_reason})."
        else:
            detail = history.answer or "It has finished."
        return NeedView(
            id=f"{kind}-{pane.id}",
            kind=kind,
            title=pane.handle,
            detail=detail_line(detail),
            since=history.since,
            pane=pane.id,
            approval=card.id if card else None,
            workspace=pane.record.workspace,
            can_dismiss=judgement.state == "idle",
        )
