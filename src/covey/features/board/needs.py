"""The tasks that are stuck or ready, and the races that wait for a pick, as needs."""

from collections.abc import Iterator
from dataclasses import dataclass

from covey.access.approvals.queue import Approval, Approvals
from covey.api.topics import AnySignal
from covey.features.board.attempts import Attempt, Attempts
from covey.features.board.races import RaceRecords
from covey.features.board.views import BoardViews
from covey.features.needs.needs import NeedSource, notice_cards
from covey.features.needs.views import NeedView, detail_line
from covey.features.rooms.rooms import Rooms


@dataclass
class BoardNeeds(NeedSource):
    """Lists a task for as long as it waits, even once its card has been dismissed."""

    attempts: Attempts
    races: RaceRecords
    views: BoardViews
    rooms: Rooms
    approvals: Approvals

    def need_changes(self) -> list[AnySignal]:
        return [self.attempts.changed, self.races.changed]

    def needs(self) -> Iterator[NeedView]:
        cards = notice_cards(self.approvals)
        alone = [one for one in self.attempts if not one.is_in_race]
        ready_card = cards.get(("ready", *((one.id, one.since) for one in alone if one.stage == "ready")))
        for attempt in alone:
            if attempt.stage == "stuck":
                card = cards.get(("attempt", attempt.id, attempt.since))
                yield self._need(attempt, f"It is stuck. {self.views.sentence(attempt)}", card)
            elif attempt.stage == "ready":
                yield self._need(attempt, "It is ready to land.", ready_card)
        for race in self.races:
            if self.races.status(race) == "finished" and (entries := self.races.entries(race)):
                last = max(entries, key=lambda one: one.since)
                need = self._need(last, "Its race has finished, and waits for a pick.", cards.get(("race", race.id)))
                yield need.model_copy(update={"pane": None, "worktree": None})

    def _need(self, attempt: Attempt, detail: str, card: Approval | None) -> NeedView:
        room = next((one for one in self.rooms if one.id == attempt.room), None)
        return NeedView(
            id=f"task-{attempt.task}",
            kind="task",
            title=detail_line(f"Task {attempt.task} ({attempt.title})"),
            detail=detail_line(detail),
            since=attempt.since,
            pane=self.views.pane_of(attempt),
            approval=card.id if card else None,
            task=attempt.task,
            room=room.name if room else None,
            worktree=attempt.name,
            workspace=room.workspace if room else None,
        )
