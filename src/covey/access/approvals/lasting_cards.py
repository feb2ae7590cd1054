"""Cards that stay up for as long as their reasons last."""

from collections.abc import Hashable, Iterable
from contextlib import suppress

from covey.access.approvals.cards import Card
from covey.access.approvals.queue import Approval, Approvals
from covey.base.errors import LimitError


class LastingCards:
    """One feature's cards. A card is known by its `single` and its sentence."""

    def __init__(self, approvals: Approvals) -> None:
        self._approvals = approvals
        self._shown: dict[Hashable, Approval] = {}

    def show_only(self, cards: Iterable[Card]) -> None:
        """Put up those of some cards that are missing, and take down all others. No card's choice may call this."""
        wanted = {(card.single, card.sentence): card for card in cards}
        for key in self._shown.keys() - wanted.keys():
            self._approvals.withdraw(self._shown.pop(key), "it has been dealt with")
        for key, card in wanted.items():
            if key not in self._shown:
                # Past the limit of cards its subject is still listed, and gets its card when another's goes.
                with suppress(LimitError):
                    self._shown[key] = self._approvals.ask(card, lasting=True)
