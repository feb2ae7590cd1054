"""One call's entry in the activity record, from before a change is made until its outcome is known."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from covey.access.activity import Activity, ActivityEntry
from covey.access.identity.callers import Caller
from covey.access.outcomes import RAN, Report, report_of_error
from covey.access.policy.policy import Group
from covey.api.command import Command
from covey.api.results import Result
from covey.base.errors import CoveyError, StorageError
from covey.base.shielding import ShieldedStep, collecting_steps
from covey.base.signals import background
from covey.store.database import Database

# What these do is typed into programs or shown in the page, and speed matters more than a power cut would.
_QUICK_GROUPS = (Group.ACTING, Group.SHOWING)
log = logging.getLogger(__name__)


class CallRecord:
    """Gives a call one entry at most. A call that raises a card is recorded by the queue instead."""

    def __init__(self, activity: Activity, database: Database, caller: Caller, command: Command) -> None:
        self.sentence = f"{caller.name} wants to use `{command.name}`."
        self.wanted = True
        """The call should get an entry, and does not have its outcome yet."""
        self._activity = activity
        self._database = database
        self._caller = caller
        self._command = command
        self._entry: ActivityEntry | None = None

    def end(self, report: Report) -> None:
        """Record the call's outcome, unless it has one already."""
        if not self.wanted:
            return
        self.wanted = False
        if self._entry is None:
            self._activity.note(self._caller, self._command.name, self.sentence, report.outcome, report.reason)
        else:
            self._activity.end(self._entry, report)

    async def run(self, action: Callable[[], Awaitable[Result]], changes: bool) -> Result:
        """Carry out the call and record how it went. The entry for a change is stored first."""
        if not (changes and self.wanted):
            result = await action()
            self.end(RAN)
            return result
        entry = await self._begin()
        with collecting_steps() as steps:
            try:
                result = await action()
            except asyncio.CancelledError:
                self.wanted = False
                background(self._end_after(entry, steps))
                raise
        self.end(result.report())
        return result

    async def _begin(self) -> ActivityEntry:
        self._entry = self._activity.note(self._caller, self._command.name, self.sentence, "running")
        wait_for_disk = self._command.group not in _QUICK_GROUPS
        try:
            self._activity.store(wait_for_disk)
            if wait_for_disk:
                await self._database.synced()
        except StorageError as error:
            # The owner must be able to close panes and remove worktrees in order to make room.
            if not self._caller.acts_for_owner:
                raise StorageError(f"Nothing was done, because it could not be recorded. {error}") from error
            log.warning("`%s` goes ahead, and will be recorded when there is room: %s", self._command.name, error)
        return self._entry

    async def _end_after(self, entry: ActivityEntry, steps: list[ShieldedStep]) -> None:
        if steps:
            await asyncio.wait([step.task for step in steps])
        self._activity.end(entry, _report_of_cancelled(steps))


def _report_of_cancelled(steps: list[ShieldedStep]) -> Report:
    """Return what became of a change whose call was cancelled, given its shielded steps, which have all ended."""
    achieved = []
    for step in steps:
        if step.task.cancelled():
            continue
        error = step.task.exception()
        if isinstance(error, CoveyError):
            return report_of_error(error)
        if error is not None:
            log.error("A step of a cancelled call failed", exc_info=error)
            return Report("failed", f"It failed inside the host ({type(error).__name__}); see host.log.")
        if step.achievement is not None:
            achieved.append(step.achievement)
        elif isinstance(result := step.task.result(), Result):
            report = result.report()
            too_late = "Its call was cancelled too late to stop it."
            return Report(report.outcome, f"{too_late} {report.reason}" if report.reason else too_late)
    if achieved:
        return Report("interrupted", f"its call was cancelled part-way, but {' and '.join(achieved)}")
    return Report("interrupted", "its call was cancelled before it had finished")
