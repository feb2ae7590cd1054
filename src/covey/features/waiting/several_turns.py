"""Waiting for all of several turns, or for the first of them."""

from collections.abc import Sequence
from typing import Self

from covey.access.identity.callers import Caller
from covey.agents.delivery.turns import Turn
from covey.api.redaction_kinds import PartlyMasked, Prose
from covey.api.results import Waited
from covey.base import call_clock
from covey.base.hints import use
from covey.base.redact import mask_prose
from covey.features.prompts.answers import TurnResult, TurnWaiter

# What the answers of all the turns share in plain text, so that the last one is not cut off by the first.
PLAIN_CHARACTERS = 48_000


class SeveralTurns(Waited, Prose, PartlyMasked):
    """How each of several turns stands, in the order in which they were named."""

    turns: list[TurnResult]

    def with_output_masked(self) -> Self:
        return self.model_copy(update={"turns": [turn.with_output_masked() for turn in self.turns]})

    def plain(self) -> str:
        share = PLAIN_CHARACTERS // max(1, sum(1 for turn in self.turns if turn.reply))
        parts = [_section(turn, share) for turn in self.turns]
        if still_open := [str(turn.turn) for turn in self.turns if not turn.ended]:
            parts.append(f"Go on waiting with {use('wait', turn=','.join(still_open))}; do not send them again.")
        return "\n\n".join(parts)

    def source(self) -> str | None:
        return ", ".join(dict.fromkeys(filter(None, (turn.source() for turn in self.turns)))) or None

    def exit_code(self) -> int:
        return super().exit_code() or max(turn.exit_code() for turn in self.turns if turn.ended)


def _section(turn: TurnResult, share: int) -> str:
    heading = f"[Turn {turn.turn} of {turn.handle}: {turn.status}{f', {turn.reason}' if turn.reason else ''}]"
    reply = turn.reply or ""
    if len(reply) > share:
        # A secret is recognised only whole.
        reply = f"{mask_prose(reply)[:share]}… [{use('wait', turn=turn.turn)} gives all of it.]"
    return f"{heading}\n{reply}" if reply else heading


async def wait_for_turns(
    waiter: TurnWaiter, caller: Caller, turns: Sequence[Turn], for_any: bool, seconds: float
) -> SeveralTurns:
    """Wait until the turns have ended, or waiting for one would be a deadlock.

    Meanwhile the end of each is mailed as if nobody waited, so a wait that is cancelled loses no answer. That mail is
    taken back with the result.
    """
    enough = any if for_any else all
    deadline = call_clock.now() + seconds
    stuck: list[Turn] = []
    while not enough(turn.ended for turn in turns) and not stuck:
        still_open = [turn for turn in turns if turn.ended is None]
        stuck = await waiter.until_one_ends(caller, still_open, max(0.0, deadline - call_clock.now()))
        if not any(turn.ended for turn in still_open):
            break
    results = await waiter.collect(caller, turns, stuck)
    return SeveralTurns(turns=results, timed_out=not enough(one.ended for one in results))
