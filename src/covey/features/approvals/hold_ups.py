"""Finding the cards that hold up a waiting call."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import ExitStack, suppress

from covey.access.approvals.queue import Approvals
from covey.access.approvals.views import ApprovalView, approval_view
from covey.agents.delivery.turns import Turns
from covey.api.hold_ups import HoldUps, PaneHold, Standing
from covey.api.linked_machines import LinkedMachines
from covey.base.errors import NotFoundError
from covey.base.waits import Awaited, Waits
from covey.features.approvals.topics import APPROVALS
from covey.workspace.panes import Panes

# A flood of output must not have the words made again for each read.
_REST_SECONDS = 0.1


class CardHoldUps(HoldUps):
    """A call is held up by the cards of the panes that it waits for, and by those of their helpers."""

    def __init__(self, approvals: Approvals, panes: Panes, turns: Turns) -> None:
        self._approvals = approvals
        self._panes = panes
        self._turns = turns

    def resume(self, linked: LinkedMachines, holds: list[PaneHold]) -> None:
        """Take the services of higher features, which asking for them sooner would build out of their order."""
        self._linked = linked
        self._holds = holds

    async def follow(self, waits: Waits) -> AsyncIterator[Standing]:
        woken = asyncio.Event()
        with ExitStack() as stack:
            for signal in waits.changed, self._approvals.changed, self._linked.topics_changed:
                stack.enter_context(signal.listening(lambda *_: woken.set()))
            while True:
                woken.clear()
                awaited = waits.innermost()
                yield Standing(awaited.words, self._cards(awaited))
                await asyncio.sleep(_REST_SECONDS)
                await woken.wait()

    def _cards(self, awaited: Awaited) -> list[ApprovalView]:
        open_turns = filter(None, map(self._turns.open.get, awaited.turns))
        panes = {*awaited.panes, *(turn.pane for turn in open_turns)}
        cards = set(awaited.cards)
        # A helper is opened after its starter, so one pass finds the helpers of helpers too.
        for number, pane in sorted(self._panes.by_id.items()):
            if number in panes or pane.record.starter_pane in panes:
                panes.add(number)
                cards.update(card for hold in self._holds for card in hold.cards_holding(pane))
        here = [
            approval_view(one)
            for one in self._approvals.pending.values()
            if one.id in cards or (one.card.caller.pane and one.card.caller.pane.id in panes)
        ]
        elsewhere = (view for views in self._linked.values(APPROVALS) for view in views)
        return [*here, *(view for view in elsewhere if view.id in cards or view.caller_pane in panes)]

    def ending_of(self, card: int) -> str:
        with suppress(NotFoundError):
            approval = self._approvals.get(card)
            if approval.status == "pending":
                return f"Card {card} no longer waits here."
            if approval.status == "expired":
                return f"Card {card} has expired."
            if approval.status == "withdrawn":
                return f"Card {card} was withdrawn, because {approval.reason}."
            return f"Card {card} was {approval.status} elsewhere."
        return f"Card {card} no longer waits here."
