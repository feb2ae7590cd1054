"""Printing the output of checks for a command that waits for them."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import ExitStack, asynccontextmanager, suppress

from covey.agents.detect.watchers import Watchers
from covey.api.tool import Call
from covey.base.output_tail import plain_text
from covey.base.redact import CONTEXT, redact, redact_part
from covey.base.signals import Signal
from covey.features.landing.check_run import CheckRun

_LONGEST_HELD_LINE = 64 << 10
# A command whose standard error nobody reads still gets its answer.
_FLUSH_SECONDS = 2


class CheckPrinter:
    """Each method returns what is new since it was last called. For anyone but the owner, that is redacted."""

    def __init__(self, runs: Callable[[], Iterable[CheckRun | None]], is_owner: bool) -> None:
        self._runs = runs
        self._is_owner = is_owner
        self._shown: dict[CheckRun, int] = {}
        """How many bytes of each run have been shown."""
        self._over = {run for run in runs() if run and run.has_ended}
        """The runs that had ended before the caller came."""
        self._context = ""
        self._is_mid_line = False

    def output(self) -> str:
        runs = dict.fromkeys([*self._shown, *filter(None, self._runs())])
        return "".join(self._output_of(run) for run in runs if run not in self._over)

    def states(self) -> str:
        """Return lines that say what is being waited for. A subclass knows that."""
        return ""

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


def _is_read_by_person(call: Call, watchers: Watchers) -> bool:
    """Whether a person reads the caller's output. An agent would have a whole log in its context."""
    pane = call.caller.pane
    return call.caller.is_owner or (pane is not None and not pane.closed and watchers[pane].agent is None)


@asynccontextmanager
async def printing(call: Call, watchers: Watchers, printer: CheckPrinter, *changes: Signal[()]) -> AsyncIterator[None]:
    """Print what is new after each signal during a block, and the rest of the output once that has ended."""
    write = call.progress
    if write is None or not _is_read_by_person(call, watchers):
        yield
        return
    woken = asyncio.Event()

    async def keep_printing() -> None:
        while True:
            woken.clear()
            if text := printer.output() + printer.states():
                await write(text)
            await woken.wait()

    with ExitStack() as stack:
        for signal in changes:
            stack.enter_context(signal.listening(woken.set))
        stack.callback(asyncio.create_task(keep_printing()).cancel)
        yield
    if rest := printer.output():
        with suppress(TimeoutError):
            await asyncio.wait_for(write(rest), _FLUSH_SECONDS)
