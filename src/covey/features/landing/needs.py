"""The landings that have stopped, as needs."""

from collections.abc import Iterator
from dataclasses import dataclass

from covey.access.approvals.queue import Approvals
from covey.api.topics import AnySignal
from covey.base.ids import worded
from covey.base.readers import PAGE
from covey.features.landing.entries import Entries
from covey.features.landing.unattended import not_merged
from covey.features.needs.needs import NeedSource, notice_cards
from covey.features.needs.views import NeedView, detail_line


@dataclass
class LandingNeeds(NeedSource):
    """Lists each entry that needs the person, with its card."""

    entries: Entries
    approvals: Approvals

    def need_changes(self) -> list[AnySignal]:
        return [self.entries.changed]

    def needs(self) -> Iterator[NeedView]:
        cards = notice_cards(self.approvals)
        for entry in self.entries:
            if entry.needs_person:
                card = cards.get(entry.id)
                yield NeedView(
                    id=f"landing-{entry.id}",
                    kind="landing",
                    title=entry.name,
                    detail=detail_line(worded(not_merged(entry), PAGE)),
                    since=entry.ended or entry.created,
                    approval=card.id if card else None,
                    worktree=entry.name,
                    workspace=entry.workspace,
                )
