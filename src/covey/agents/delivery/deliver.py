"""Carry one turn from the head of its pane's queue to its outcome."""

from contextlib import suppress

from covey.agents.delivery.crash_recovery import recover
from covey.agents.delivery.pasting import holds_leftover, make_room
from covey.agents.delivery.turn_tracker import TurnOutcome, TurnTracker
from covey.agents.delivery.turns import Turn, Turns
from covey.agents.delivery.typing import repeat_early_enter, type_prompt
from covey.agents.detect.watcher import Watcher
from covey.agents.launch import headless
from covey.base.errors import CoveyError
from covey.base.signals import background, until

# An agent may say that it has stopped a frame before it puts the prompt back in its box.
RESTORING_SECONDS = 0.25
# On a busy machine that frame comes later. The turn's outcome does not wait so long, since it may never come.
LATE_RESTORING_SECONDS = 3.0


async def deliver(watcher: Watcher, turn: Turn, turns: Turns, resumed: bool) -> TurnOutcome:
    """Type the prompt unless the agent has it, and follow it to its end. An earlier host left a `resumed` turn."""
    watcher.stop_requested = False
    if file := watcher.pane.record.answer_file:
        turns.show(turn, "submitted")
        outcome = await headless.outcome(watcher.pane, file)
        return TurnOutcome("interrupted", f"{watcher.pane.handle} was stopped") if watcher.stop_requested else outcome
    try:
        outcome = await _type_and_follow(watcher, turn, turns, resumed)
    except Exception:
        watcher.leftover.turn_ended("failed")
        raise
    watcher.leftover.turn_ended(outcome.status)
    if outcome.status in ("interrupted", "failed") and watcher.runs_agent and watcher.now().state == "idle":
        watcher.turn_ended(outcome.status)
    if outcome.status == "interrupted" and watcher.stop_requested:
        await _clear_restored_prompt(watcher)
    return outcome


async def _type_and_follow(watcher: Watcher, turn: Turn, turns: Turns, resumed: bool) -> TurnOutcome:
    follower = TurnTracker(watcher, turn, turns)

    def submit() -> None:
        turns.mark_entered(turn)
        watcher.stop_requested = False
        follower.press_enter()

    with follower.listening():
        if turn.typed is not None:
            # Once Enter has been pressed, the box is the person's to use.
            watcher.leftover.expect(turn.text, exact_only=turn.entered is not None and watcher.now().box == "draft")
        if turn.typed is not None and resumed:
            was_pasted = turn.typed >= turn.created
            recovery = await recover(watcher, turn, submit, follower.is_on_record) if was_pasted else None
            if recovery == "cleared":
                turns.mark_untyped(turn)
            elif recovery is None:
                await follower.resume()
        if turn.typed is None:
            if problem := await type_prompt(watcher, turn, turns, submit):
                return TurnOutcome("unconfirmed", problem)
            if not turn.raw:
                await repeat_early_enter(watcher, submit)
        return await follower.outcome()


async def _clear_restored_prompt(watcher: Watcher) -> None:
    """Take the prompt of a turn that Covey stopped out of the box. After their own Esc, the person may edit it."""
    if await _is_restored_or_moot(watcher, RESTORING_SECONDS):
        await _clear_leftover(watcher)
    else:
        background(_clear_late_prompt(watcher))


async def _clear_late_prompt(watcher: Watcher) -> None:
    if await _is_restored_or_moot(watcher, LATE_RESTORING_SECONDS):
        # The pane may end meanwhile.
        with suppress(CoveyError):
            await _clear_leftover(watcher)


async def _is_restored_or_moot(watcher: Watcher, seconds: float) -> bool:
    """Wait for the prompt to come back to the box. A key or the next prompt ends the wait too."""
    leftover = watcher.leftover
    return await until(lambda: holds_leftover(watcher) or not leftover.is_possible, watcher.changed, timeout=seconds)


async def _clear_leftover(watcher: Watcher) -> None:
    if holds_leftover(watcher) and watcher.runs_agent:
        async with watcher.pane.keyboard():
            watcher.now()
            await make_room(watcher)


def remember_leftover(watcher: Watcher, turns: Turns) -> None:
    """Let a new host know a draft for Covey's own, if it is exactly the pane's last prompt and that had no answer."""
    if watcher.verdict.box == "draft" and (turn := turns.last_typed(watcher.pane.id)) and turn.ended is not None:
        watcher.leftover.expect(turn.text, exact_only=True)
        watcher.leftover.turn_ended(turn.status)
