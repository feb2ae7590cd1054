"""Telling the owner how an entry ended when nobody was waiting for it. One that stopped has a card until dealt with."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field, replace

from covey.access.activity import Activity
from covey.access.approvals.cards import DISMISS, Card, Choice
from covey.access.approvals.queue import Approval, Approvals
from covey.access.identity.callers import Guest
from covey.base.errors import LimitError
from covey.base.ids import Sentence
from covey.base.redact import redact
from covey.base.signals import Throttle
from covey.features.landing.entries import Entries
from covey.features.landing.entry import Entry
from covey.features.landing.queue import LandingQueue
from covey.features.landing.views import report_of
from covey.features.notifications.alerts import Alerts
from covey.git.names import name_list
from covey.workspace.panes import Panes

_SPEAKER = Guest("covey landing", "the landing queue")
# The entries of one batch end together, and a caller may be about to ask how.
_GATHER_SECONDS = 0.3
_OUTPUT_LINES = 8


def not_merged(entry: Entry) -> str:
    return Sentence(f"{entry.name} was not merged. ", entry.outcome.said if entry.outcome else "")


@dataclass
class UnattendedEntries:
    """Keeps a card up for each entry that needs the person, and gives notice of those that landed."""

    entries: Entries
    queue: LandingQueue
    approvals: Approvals
    activity: Activity
    panes: Panes
    alerts: Alerts
    _cards: dict[Entry, Approval] = field(default_factory=dict)
    _landed: list[Entry] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._telling = Throttle(self.tell)
        self.entries.ended.connect(self._on_ended)
        self.entries.changed.connect(self._withdraw_settled)

    def tell(self) -> None:
        """Put up the cards that are missing, and give the notice that is due."""
        for entry in self.entries:
            if entry.needs_person and entry not in self._cards:
                # Past the limit of cards an entry is still listed, and gets its card when another's goes.
                with suppress(LimitError):
                    self._cards[entry] = self.approvals.ask(self._card(entry), lasting=True)
        landed = [entry for entry in self._landed if not entry.is_told]
        self._landed = []
        if len(landed) == 1 and landed[0].outcome:
            self.tell_owner(landed[0].outcome.said)
        elif landed:
            self.tell_owner(f"Merged {name_list([entry.name for entry in landed])}. Nothing was pushed.")

    def tell_owner(self, text: str) -> None:
        self.alerts.tell_owner("Finish", text)

    def _on_ended(self, entry: Entry) -> None:
        outcome = entry.outcome
        if outcome is None or entry.options.dry_run:
            return
        if not entry.progress.is_recorded_by_call:
            report = report_of(outcome)
            sentence = f"{entry.asker.name} wants the queue to land {entry.name} on {entry.into}."
            self.activity.note(entry.asker.caller(self.panes), "finish", sentence, report.outcome, report.reason)
        if outcome.verdict == "merged":
            self._landed.append(entry)
        self._telling.ask(_GATHER_SECONDS)

    def _withdraw_settled(self) -> None:
        for entry, approval in list(self._cards.items()):
            if not entry.needs_person or self.entries.of(entry.worktree) is not entry:
                del self._cards[entry]
                # Later, since this may be the card's own choice at work.
                asyncio.get_running_loop().call_soon(self.approvals.withdraw, approval, "it has been dealt with")
                self._telling.ask(_GATHER_SECONDS)

    def _card(self, entry: Entry) -> Card:
        dismiss = replace(DISMISS, then=lambda: self.entries.mark_told(entry))
        retry = Choice("retry", "Try again", "allowed", then=lambda: self.queue.add(entry.repeated()))
        output = redact(entry.outcome.output or "") if entry.outcome else ""
        detail = "\n".join(output.split("\n")[-_OUTPUT_LINES:])
        sentence = redact(not_merged(entry))
        return Card(_SPEAKER, "finish", sentence, detail, kind="notice", choices=(dismiss, retry), single=entry.id)
