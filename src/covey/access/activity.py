"""The record of who asked for what, and how it went.

Noting a request costs a call no more than a dictionary entry. The entry for a change is stored before it is made.
"""

import time
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, get_args

from covey.access.approvals.cards import masked_line
from covey.access.approvals.queue import Approval, Approvals
from covey.access.identity.callers import Caller
from covey.access.outcomes import Failure, Outcome, Report, report_of_error
from covey.base.errors import StorageError
from covey.base.ids import ApprovalId, PaneId
from covey.base.signals import Signal, Throttle
from covey.store.database import Database

KEPT = 10_000
"""The number of requests that simply ran which are kept. As many others are kept besides."""
MAX_TEXT = 500
BATCH_SECONDS = 0.25
# Few enough that writing them holds up no call for long.
BATCH_ROWS = 200
# Finding the oldest rows walks an index, so it is done once in this many.
TRIM_EVERY = 1000

Filter = Literal["all", "asked", "refused", "failed"]
_FILTERS: dict[Filter, str] = {
    "all": "1",
    "asked": "approval IS NOT NULL",
    "refused": "outcome IN ('refused', 'denied')",
    "failed": f"outcome IN {get_args(Failure)}",
}
# What became of the requests that an earlier host left open.
_LEFT_OPEN: dict[Outcome, Report] = {
    "waiting": Report("withdrawn", "the host ended"),
    "running": Report("interrupted", "the host ended while it ran, so it may have been done in whole or in part"),
}


@dataclass(slots=True)
class ActivityEntry:
    """One request, and how it went."""

    id: int
    time: float
    caller: str
    pane: PaneId | None
    """The caller's pane."""
    tool: str
    sentence: str
    outcome: Outcome
    reason: str | None
    approval: ApprovalId | None


def _report_of_card(approval: Approval) -> Report:
    """Return where a card stands, and how what it allowed went."""
    if approval.error:
        return report_of_error(approval.error)
    if approval.status == "pending":
        return Report("waiting")
    if not approval.finished:
        return Report("running")
    report = approval.report
    if report and report.outcome != "ran":
        return report
    choice = approval.choice
    reason = choice.label if choice and choice.covers else approval.reason
    if reason is None and approval.by.device:
        reason = f"by {approval.by.name}"
    reasons = filter(None, [reason, report.reason if report else None])
    return Report("no answer" if approval.status == "expired" else approval.status, "; ".join(reasons) or None)


@lru_cache(256)
def _masked(text: str) -> str:
    return masked_line(text, MAX_TEXT)


class Activity:
    """The activity record, which is written to the database in batches."""

    def __init__(self, database: Database, approvals: Approvals) -> None:
        self.changed: Signal[()] = Signal()
        self.called: Signal[Caller] = Signal()
        self._database = database
        self._unwritten: dict[int, ActivityEntry] = {}
        self._cards: dict[int, ActivityEntry] = {}
        self._flush_timer = Throttle(self.flush)
        self._last_id: int = database.execute("SELECT coalesce(max(id), 0) FROM activity")[0][0]
        self._trimmed_at = 0
        for outcome, report in _LEFT_OPEN.items():
            statement = "UPDATE activity SET outcome = ?, reason = ? WHERE NOT routine AND outcome = ?"
            database.execute(statement, report.outcome, report.reason, outcome)
        approvals.progressed.connect(self._record_card)

    def note(
        self, caller: Caller, tool: str, sentence: str, outcome: Outcome, reason: str | None = None
    ) -> ActivityEntry:
        """Add an entry, which is stored with the next batch."""
        entry = self._new(caller, tool, sentence, outcome, reason)
        self._put(entry)
        return entry

    def end(self, entry: ActivityEntry, report: Report) -> None:
        """Give a running entry its outcome, which is stored as soon as the caller has had its answer."""
        self._put(replace(entry, outcome=report.outcome, reason=report.reason))
        self._flush_soon()

    def _new(self, caller: Caller, tool: str, sentence: str, outcome: Outcome, reason: str | None) -> ActivityEntry:
        self._last_id += 1
        self.called.emit(caller)
        pane = caller.pane.id if caller.pane else None
        return ActivityEntry(self._last_id, time.time(), caller.name, pane, tool, sentence, outcome, reason, None)

    def _record_card(self, approval: Approval) -> None:
        card = approval.card
        row = self._cards.pop(approval.id, None) or self._new(card.caller, card.tool, card.sentence, "waiting", None)
        if not approval.finished:
            self._cards[approval.id] = row
        report = _report_of_card(approval)
        self._put(replace(row, outcome=report.outcome, reason=report.reason, approval=approval.id))
        if approval.granted:
            # What the card allows begins in a later turn of the loop.
            self.flush(wait_for_disk=not approval.finished)

    def _put(self, row: ActivityEntry) -> None:
        self._unwritten[row.id] = row
        if len(self._unwritten) == BATCH_ROWS:
            self._flush_soon()
        self._flush_timer.ask(BATCH_SECONDS)

    def _flush_soon(self) -> None:
        self._flush_timer.cancel()
        self._flush_timer.ask(0)

    def flush(self, wait_for_disk: bool = False) -> None:
        """Store what has been noted, now or else when there is room."""
        try:
            self.store(wait_for_disk)
        except StorageError:
            self._unwritten = dict(list(self._unwritten.items())[-KEPT:])
            self._flush_timer.ask(BATCH_SECONDS)

    def store(self, wait_for_disk: bool) -> None:
        """Store what has been noted, or raise StorageError. With `wait_for_disk`, `Database.synced` waits for it."""
        if not self._unwritten:
            return
        with self._database.transaction() if wait_for_disk else self._database.batch():
            for row in self._unwritten.values():
                texts = _masked(row.sentence), row.outcome, row.reason and _masked(row.reason)
                values = (row.id, row.time, row.caller, row.pane, row.tool, *texts, row.approval, row.outcome == "ran")
                self._database.execute("REPLACE INTO activity VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *values)
            if self._last_id >= self._trimmed_at + TRIM_EVERY:
                self._trim()
        self._unwritten = {}
        self.changed.emit()

    def _trim(self) -> None:
        self._trimmed_at = self._last_id
        newest_unwanted = "SELECT id FROM activity WHERE routine = ? ORDER BY id DESC LIMIT 1 OFFSET ?"
        for routine in 0, 1:
            statement = f"DELETE FROM activity WHERE routine = ? AND id <= ({newest_unwanted})"
            self._database.execute(statement, routine, routine, KEPT)

    def entries(self, only: Filter, caller: str | None, last: int | None) -> list[ActivityEntry]:
        """Return the latest entries, oldest first."""
        self.flush()
        statement = f"SELECT * FROM activity WHERE {_FILTERS[only]} AND caller = coalesce(?, caller) ORDER BY id DESC"
        rows = self._database.execute(f"{statement} LIMIT ?", caller, last or -1)
        # The last column only sorts rows for trimming.
        return [ActivityEntry(*row[:-1]) for row in reversed(rows)]

    def counts(self, caller: str | None) -> dict[Filter, int]:
        sums = ", ".join(f"coalesce(sum({test}), 0)" for test in _FILTERS.values())
        (row,) = self._database.execute(f"SELECT {sums} FROM activity WHERE caller = coalesce(?, caller)", caller)
        return dict(zip(_FILTERS, row, strict=True))

    def callers(self, only: Filter) -> dict[str, int]:
        """Return the number of entries for each caller, the busiest first."""
        statement = f"SELECT caller, count(*) FROM activity WHERE {_FILTERS[only]} GROUP BY caller ORDER BY 2 DESC"
        return {row[0]: row[1] for row in self._database.execute(statement)}
