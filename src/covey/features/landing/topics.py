"""What the page is sent of the landing queues."""

from covey.api.topics import Crossing, Source, Topic, joined
from covey.base.signals import Signal, Throttle
from covey.features.landing.check import Checks
from covey.features.landing.entries import Entries
from covey.features.landing.views import CheckOutput, EntryView

_OUTPUT_SECONDS = 0.2


def _landings(entries: Entries) -> Source[list[EntryView]]:
    """The entries that are in a landing queue, and those that have stopped and need the person."""
    return Source(lambda: list(map(EntryView.of, entries.outstanding())), [entries.changed])


def _check_outputs(entries: Entries, checks: Checks) -> Source[list[CheckOutput]]:
    """The last lines of each check that is running for a landing queue."""
    changed: Signal[()] = Signal()
    throttle = Throttle(changed.emit)
    checks.wrote.connect(lambda: throttle.ask(_OUTPUT_SECONDS))

    def read() -> list[CheckOutput]:
        runs = dict.fromkeys(run for entry in entries if (run := entry.progress.run) and not run.has_ended)
        return [CheckOutput(log=run.log, text=run.last_lines()) for run in runs]

    return Source(read, [changed])


LANDINGS = Topic[list[EntryView]]("landings", _landings, crossing=Crossing([], joined, shortens=True))
CHECK_OUTPUTS = Topic[list[CheckOutput]]("check_outputs", _check_outputs, crossing=Crossing([], joined))
