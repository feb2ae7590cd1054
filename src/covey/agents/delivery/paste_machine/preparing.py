"""The phases before a paste: wait for a clear moment, get the box ready, and store that the prompt is being typed."""

from dataclasses import replace

from covey.agents.delivery.holds import Hold, box_obstacle, find_hold
from covey.agents.delivery.paste_machine.clearing import begin_clearing
from covey.agents.delivery.paste_machine.states import (
    KEYBOARD_SECONDS,
    LANDING_SECONDS,
    REACTION_SECONDS,
    PasteState,
    PasteStep,
)
from covey.agents.delivery.snapshot import PaneSnapshot
from covey.agents.detect.watcher import SYNC_LIMIT
from covey.base.retry import RETRY_SECONDS

# The sign that an agent has started can be turned off or scroll away. It is awaited this long.
START_SECONDS = 20.0
NOT_STORED = "Covey cannot write to its database, as when the disk is full"


def checking(state: PasteState, pane: PaneSnapshot, may_focus: bool = True) -> PasteStep:
    """Decide, with the keyboard held, whether to paste now, to get the box ready first, or not to paste yet."""
    if state.purpose == "prompt":
        if wait := _wait_for_clear_moment(state, pane):
            return wait
    elif reason := _refusal(state, pane):
        return _refuse(state, reason)
    if pane.holds_leftover:
        return begin_clearing(state, pane)
    if _is_empty_with_cursor(pane):
        return (state.to("storing"), ["store typed"]) if state.purpose == "prompt" else _paste(state, pane)
    if may_focus:
        # Only the cursor shows that a paste would go to the box. An agent also draws its box without the cursor while
        # a panel of its own, such as a shell, gets the keys.
        return state.to("focusing", pane.now + REACTION_SECONDS), ["focus"]
    reason = f"{pane.handle} has its cursor outside its input box"
    if state.purpose != "prompt":
        return _refuse(state, reason)
    return replace(state, touches=pane.touches).to("cursor away", pane.now + LANDING_SECONDS), [Hold(reason)]


def _is_empty_with_cursor(pane: PaneSnapshot) -> bool:
    return pane.box is not None and pane.box.empty and pane.box.has_cursor


def _wait_for_clear_moment(state: PasteState, pane: PaneSnapshot) -> PasteStep | None:
    """Return the wait that a prompt has to make, if any."""
    hold = find_hold(pane)
    if pane.starting and not state.start_is_overdue and (pane.judgement.can_type or not hold.reason):
        return state.to("awaiting start", pane.now + START_SECONDS), [Hold(f"{pane.handle} is starting")]
    keys_are_fresh = pane.now < pane.input_until
    if hold.reason or keys_are_fresh:
        state = replace(state, reason=hold.reason, box_was_missing=pane.box is None)
        return state.to("held", pane.input_until if keys_are_fresh else None), [hold]
    if pane.drawing:
        return state.to("awaiting frame", pane.now + SYNC_LIMIT), [hold]
    return None


def _refusal(state: PasteState, pane: PaneSnapshot) -> str | None:
    """Return why text that does not wait cannot be pasted."""
    if state.purpose == "forced":
        return box_obstacle(pane, state.while_working)
    if reason := find_hold(pane, state.while_working).reason:
        return reason
    return f"{pane.handle} is starting" if pane.starting else None


def _refuse(state: PasteState, reason: str) -> PasteStep:
    return state.fail(f"{reason}, so nothing was typed." if state.purpose == "forced" else reason), []


def held(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    if find_hold(pane).reason == state.reason and not state.is_due(pane):
        return state, []
    return _settle(state, pane) if state.box_was_missing else (state.to("checking"), [])


def awaiting_quiet(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    """Let the last keys take effect, since whoever asks for a paste may have typed there a moment ago."""
    if state.is_due(pane):
        return state.to("awaiting frame", pane.now + SYNC_LIMIT), []
    return state, []


def awaiting_frame(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    if pane.drawing and not state.is_due(pane):
        return state, []
    return state.to("checking"), []


def awaiting_start(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    if pane.starting and not state.is_due(pane):
        return state, []
    return _settle(replace(state, start_is_overdue=pane.starting), pane)


def _settle(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    """Give a box that has just appeared the time in which it may yet go again."""
    if pane.box and pane.shape and pane.shape.settle:
        return state.to("settling", pane.now + pane.shape.settle), []
    return state.to("checking"), []


def settling(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    if pane.box and not state.is_due(pane):
        return state, []
    return state.to("checking"), []


def focusing(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    if (pane.box and pane.box.has_cursor) or state.is_due(pane):
        return checking(state, pane, may_focus=False)
    return state, []


def cursor_away(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    """Wait for a key, since the cursor can come back with no change of state and only the person brings that about."""
    if find_hold(pane).reason or pane.touches != state.touches or state.is_due(pane):
        return state.to("checking"), []
    return state, []


def after_storing(state: PasteState, pane: PaneSnapshot, is_stored: bool) -> PasteStep:
    """Go on only once the disk says that the prompt is typed, so that no later host pastes it again."""
    if is_stored:
        return stored(state.to("stored", pane.now + SYNC_LIMIT), pane)
    return state.to("disk full", pane.now + RETRY_SECONDS), [Hold(NOT_STORED)]


def disk_full(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    return (state.to("checking") if state.is_due(pane) else state), []


def stored(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    """Paste, unless the agent has moved on while the disk was written."""
    if pane.drawing and not state.is_due(pane):
        return state, []
    if pane.agent_is_gone:
        return state.fail(f"the agent in {pane.handle} ended before the prompt was typed"), ["store untyped"]
    if box_obstacle(pane) or pane.drawing or not _is_empty_with_cursor(pane):
        return state.to("checking"), ["store untyped"]
    return _paste(state, pane)


def _paste(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    state = replace(state, touches=pane.touches, dialogs=pane.dialogs, settle=pane.shape.settle if pane.shape else 0)
    if state.purpose == "unsent":
        return state.to("landing unsent", pane.now + LANDING_SECONDS), ["paste", "forget own text", "hand over"]
    if state.purpose == "forced":
        return state.to("landing", pane.now + REACTION_SECONDS), ["announce", "paste"]
    return state.to("landing", pane.now + KEYBOARD_SECONDS), ["expect own text", "paste"]
