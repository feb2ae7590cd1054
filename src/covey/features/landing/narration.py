"""The text that tells a waiting command how its entries go: their checks' output, and what they wait for."""

from covey.base.output_tail import plain_text
from covey.base.redact import CONTEXT, redact, redact_part
from covey.features.landing.check_run import CheckRun
from covey.features.landing.entry import Entry

_LONGEST_HELD_LINE = 64 << 10
_WAITS = ("pending", "handed over", "in a turn")


class Narration:
    """Each method returns what is new since it was last called. For anyone but the owner, that is redacted."""

    def __init__(self, entries: list[Entry], is_owner: bool) -> None:
        self._entries = entries
        self._is_owner = is_owner
        self._said: dict[Entry, str] = {}
        self._shown: dict[CheckRun, int] = {}
        """How many bytes of each run have been shown."""
        self._over = {run for entry in entries if (run := entry.progress.run) and run.has_ended}
        """The runs that had ended before the caller came."""
        self._context = ""
        self._is_mid_line = False

    def output(self) -> str:
        runs = dict.fromkeys([*self._shown, *(run for entry in self._entries if (run := entry.progress.run))])
        return "".join(self._output_of(run) for run in runs if run not in self._over)

    def states(self) -> str:
        lines = []
        # The answer tells how they ended, and comes at once when all have.
        if not all(entry.ended for entry in self._entries):
            for entry in self._entries:
                if (state := _state(entry)) and state != self._said.get(entry):
                    self._said[entry] = state
                    lines.append(self._line(f"{entry.name}: {state}"))
        return "".join(lines)

    def _line(self, text: str) -> str:
        start = "\n" if self._is_mid_line else ""
        self._is_mid_line = False
        return f"{start}{text if self._is_owner else redact(text)}\n"

    def _output_of(self, run: CheckRun) -> str:
        heading = "" if run in self._shown else self._line(run.heading)
        data = run.since(self._shown.get(run, 0))
        held = 0 if run.has_ended else self._unfinished(data)
        self._shown[run] = run.size - held
        text = plain_text(data[: len(data) - held])
        if text and not self._is_owner:
            known = self._context + text
            text = redact_part(known, len(self._context), len(known))
            self._context = known[-CONTEXT:]
        if text:
            self._is_mid_line = not text.endswith("\n")
        if run.has_ended and self._is_mid_line and all(one.has_ended for one in self._shown):
            self._is_mid_line = False
            text += "\n"
        return heading + text

    def _unfinished(self, data: bytes) -> int:
        """Return how many of the last bytes cannot be shown yet, as they may be half a secret or control sequence."""
        rest = data.rpartition(b"\n")[2]
        is_plain = rest.isascii() and rest.decode().isprintable()
        return 0 if (self._is_owner and is_plain) or len(rest) > _LONGEST_HELD_LINE else len(rest)


def _state(entry: Entry) -> str | None:
    progress = entry.progress
    if entry.ended and entry.outcome:
        return entry.outcome.verdict
    return progress.sentence if progress.stage in _WAITS or progress.is_behind_others else None
