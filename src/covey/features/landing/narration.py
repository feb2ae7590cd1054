"""The text that tells a waiting command how its entries go: their checks' output, and what they wait for."""

from covey.features.landing.check_printing import CheckPrinter
from covey.features.landing.entry import Entry

_WAITS = ("pending", "handed over", "in a turn")


class Narration(CheckPrinter):
    """The printer for the entries of one call."""

    def __init__(self, entries: list[Entry], is_owner: bool) -> None:
        super().__init__(lambda: (entry.progress.run for entry in entries), is_owner)
        self._entries = entries
        self._said: dict[Entry, str] = {}

    def states(self) -> str:
        lines = []
        # The answer tells how they ended, and comes at once when all have.
        if not all(entry.ended for entry in self._entries):
            for entry in self._entries:
                if (state := _state(entry)) and state != self._said.get(entry):
                    self._said[entry] = state
                    lines.append(self._line(f"{entry.name}: {state}"))
        return "".join(lines)


def _state(entry: Entry) -> str | None:
    progress = entry.progress
    if entry.ended and entry.outcome:
        return entry.outcome.verdict
    return progress.sentence if progress.stage in _WAITS or progress.is_behind_others else None
