"""Waiting for entries on behalf of a call, and printing how they go meanwhile."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from covey.agents.detect.watchers import Watchers
from covey.api.tool import Call
from covey.base.signals import until
from covey.features.landing.check import Checks
from covey.features.landing.entries import Entries
from covey.features.landing.entry import Entry
from covey.features.landing.narration import Narration

# A command whose standard error nobody reads still gets its answer.
_FLUSH_SECONDS = 2


@dataclass
class Following:
    """Waits for entries."""

    entries: Entries
    checks: Checks
    watchers: Watchers

    async def wait(
        self,
        call: Call,
        entries: list[Entry],
        is_over: Callable[[Entry], object],
        seconds: float | None,
        *,
        is_asker: bool,
    ) -> bool:
        """Wait until each entry has ended, or `is_over` holds for it. False means that the time ran out.

        An entry whose end is told to the owner, or to the call that asked for it, needs no card.
        """
        caller = call.caller
        own = [entry for entry in entries if caller.is_owner or (is_asker and entry.asker.key == caller.key)]
        narration = Narration(entries, caller.is_owner)
        write = call.progress if self._wants_progress(call) else None
        printing = asyncio.create_task(self._print(write, narration)) if write else None
        for entry in own:
            entry.progress.followers += 1
        try:
            in_time = await until(
                lambda: all(entry.ended or is_over(entry) for entry in entries), self.entries.changed, timeout=seconds
            )
        finally:
            if printing:
                printing.cancel()
            for entry in own:
                entry.progress.followers -= 1
        for entry in own:
            self.entries.mark_told(entry)
        if write and (rest := narration.output()):
            with suppress(TimeoutError):
                await asyncio.wait_for(write(rest), _FLUSH_SECONDS)
        return in_time

    def _wants_progress(self, call: Call) -> bool:
        """Whether a person reads the caller's output. An agent would have a whole log in its context."""
        pane = call.caller.pane
        return call.caller.is_owner or (pane is not None and not pane.closed and self.watchers[pane].agent is None)

    async def _print(self, write: Callable[[str], Awaitable[None]], narration: Narration) -> None:
        woken = asyncio.Event()
        with self.entries.changed.listening(woken.set), self.checks.wrote.listening(woken.set):
            while True:
                woken.clear()
                if text := narration.output() + narration.states():
                    await write(text)
                await woken.wait()
