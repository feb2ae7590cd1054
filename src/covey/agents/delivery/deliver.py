"""Carry one turn from the head of its pane's queue to its outcome."""

from contextlib import suppress

from covey.agents.delivery.pasting import recover_prompt, take_back_prompt, type_prompt
from covey.agents.delivery.turn_tracker import TurnTracker
from covey.agents.delivery.turns import Turn, TurnOutcome, Turns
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
    while turn.typed is None and (reason := watcher.prompts_wait_for):
        turns.show(turn, "queued", reason)
        await until(lambda: watcher.prompts_wait_for != turn.reason, watcher.changed, timeout=None)
        turns.show(turn, "queued")
    try:
        outcome = await _type_and_follow(watcher, turn, turns, resumed)
    except Exception:
        watcher.leftover.turn_ended("failed")
        raise
    watcher.leftover.turn_ended(outcome.status)
    if outcome.status in ("interrupted", "failed") and watcher.runs_agent and watcher.judge_now().state == "idle":
        watcher.turn_ended(outcome.status)
    # After their own Esc, the person may want to edit the prompt that comes back to the box.
    stopped_by_covey = outcome.status == "interrupted" and watcher.stop_requested
    if stopped_by_covey and not await take_back_prompt(watcher, RESTORING_SECONDS):
        background(_take_back_late(watcher))
    return outcome


async def _type_and_follow(watcher: Watcher, turn: Turn, turns: Turns, resumed: bool) -> TurnOutcome:
    tracker = TurnTracker(watcher, turn, turns)
    with tracker.listening():
        if turn.typed is None:
            typing = await type_prompt(watcher, tracker)
        else:
            # Once Enter has been pressed, the box is the person's to use.
            exact_only = turn.entered is not None and watcher.judge_now().box == "draft"
            watcher.leftover.expect(turn.text, exact_only)
            if turn.was_given_at_launch or not resumed:
                return await tracker.outcome(missed=resumed)
            typing = await recover_prompt(watcher, tracker)
        if typing.phase == "failed":
            return TurnOutcome("cancelled" if turn.typed is None else "unconfirmed", typing.reason)
        return await tracker.outcome(missed=typing.phase == "left alone")


async def _take_back_late(watcher: Watcher) -> None:
    # The pane may end meanwhile.
    with suppress(CoveyError):
        await take_back_prompt(watcher, LATE_RESTORING_SECONDS)


def remember_leftover(watcher: Watcher, turns: Turns) -> None:
    """Let a new host know a draft for Covey's own, if it is exactly the pane's last prompt and that had no answer."""
    if watcher.judgement.box != "draft":
        return
    turn = turns.last_typed(watcher.pane.id)
    if turn and turn.ended is not None:
        watcher.leftover.expect(turn.text, exact_only=True)
        watcher.leftover.turn_ended(turn.status)
