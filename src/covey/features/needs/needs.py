"""The list of all that needs the person, gathered from the features."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from covey.access.approvals.queue import Approval, Approvals
from covey.api.topics import AnySignal
from covey.base.errors import NotFoundError, WrongStateError
from covey.base.hints import advised, use
from covey.base.ids import Sentence
from covey.base.signals import Signal
from covey.features.needs.views import NeedKind, NeedView, by_urgency, detail_line


class NeedSource(Protocol):
    """The extension point through which a feature adds what needs the person."""

    def needs(self) -> Iterable[NeedView]:
        """Return what stands now. A card that one of these names is not listed again."""

    def need_changes(self) -> Sequence[AnySignal]:
        """Return the signals after which `needs` may differ. A change to the cards always counts."""

    def dismiss_need(self, need: NeedView) -> None:
        """End one of this source's needs that has `can_dismiss`."""
        return


class Needs:
    """All that needs the person on this machine. It is worked out only when it is asked for."""

    def __init__(self, approvals: Approvals) -> None:
        self.changed: Signal[()] = Signal()
        """The list may have changed."""
        self._approvals = approvals
        self._sources: Sequence[NeedSource] = ()

    def follow(self, sources: Sequence[NeedSource]) -> None:
        self._sources = sources
        for signal in {self._approvals.changed, *(one for source in sources for one in source.need_changes())}:
            signal.connect(lambda *_: self.changed.emit())

    def current(self) -> list[NeedView]:
        """Return the needs, most urgent first."""
        needs = [need for source in self._sources for need in source.needs()]
        listed = {need.approval for need in needs}
        return by_urgency([*needs, *(of_card(one) for one in self._approvals.pending.values() if one.id not in listed)])

    def check_dismissible(self, name: str) -> None:
        need = next((one for one in self.current() if one.id == name), None)
        if need is None:
            raise NotFoundError(
                advised(f"Nothing that needs you is called {name[:40]!r}", use("needs"), " lists what does")
            )
        if not need.can_dismiss:
            card = Sentence(" `approvals` shows its card, which is ", need.approval, ".") if need.approval else ""
            raise WrongStateError(Sentence(f"{name} stands until it has been dealt with.", card))

    def dismiss(self, names: Sequence[str] | None = None) -> None:
        """End the named needs, or with None every one, as far as they only have to be seen."""
        for source in self._sources:
            for need in list(source.needs()):
                if need.can_dismiss and (names is None or need.id in names):
                    source.dismiss_need(need)


def notice_cards(approvals: Approvals) -> dict[object, Approval]:
    """Return the cards that Covey itself has put up, by their `single`, for a source to find its own."""
    return {one.card.single: one for one in approvals.pending.values() if one.card.kind == "notice"}


def of_card(approval: Approval) -> NeedView:
    """Return the need that a card is by itself."""
    card = approval.card
    kind: NeedKind = "question" if card.questions else "notice" if card.kind == "notice" else "card"
    pane = card.caller.pane or card.target
    return NeedView(
        id=f"card-{approval.id}",
        kind=kind,
        title=card.caller.name,
        detail=detail_line(card.sentence),
        since=approval.created,
        pane=pane.id if pane else None,
        approval=approval.id,
        workspace=pane.record.workspace if pane else None,
    )
