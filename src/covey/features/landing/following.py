"""Waiting for entries on behalf of a call, and printing how they go meanwhile."""

from collections.abc import Callable
from dataclasses import dataclass

from covey.agents.detect.watchers import Watchers
from covey.api.tool import Call
from covey.base.signals import until
from covey.base.waits import Awaited, awaiting
from covey.features.landing.check import Checks
from covey.features.landing.check_printing import printing
from covey.features.landing.entries import Entries
from covey.features.landing.entry import Entry
from covey.features.landing.narration import Narration


def _awaited(entries: list[Entry]) -> Awaited:
    left = [one for one in entries if not one.ended] or entries
    count = f"{len(left):,} of {len(entries):,} left. " if len(entries) > 1 else ""
    return Awaited(
        f"{count}{left[0].name}: {left[0].progress.sentence}",
        turns=[one.turn for one in left if one.turn],
        cards=[one.progress.approval for one in left if one.progress.approval],
    )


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
        async with printing(call, self.watchers, narration, self.entries.changed, self.checks.wrote):
            for entry in own:
                entry.progress.followers += 1
            try:
                with awaiting(lambda: _awaited(entries), self.entries.changed):
                    in_time = await until(
                        lambda: all(one.ended or is_over(one) for one in entries), self.entries.changed, timeout=seconds
                    )
            finally:
                for entry in own:
                    entry.progress.followers -= 1
            for entry in own:
                self.entries.mark_told(entry)
        return in_time
