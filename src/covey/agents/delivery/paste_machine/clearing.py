"""The phases that take a prompt of Covey's own out of an agent's input box."""

from dataclasses import replace

from covey.agents.delivery.paste_machine.states import REACTION_SECONDS, PasteState, PasteStep
from covey.agents.delivery.snapshot import PaneSnapshot


def awaiting_restore(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    """Wait for a stopped agent to put the prompt back in its box. A key or the next prompt ends the wait too."""
    if pane.holds_leftover:
        return state.to("taking back"), []
    if not pane.may_get_leftover:
        return state.to("done"), []
    return (state.to("left alone") if state.is_due(pane) else state), []


def taking_back(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    return begin_clearing(state, pane) if pane.holds_leftover else (state.to("done"), [])


def begin_clearing(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    """Begin to delete the draft, which must be Covey's own."""
    if pane.box is None or pane.shape is None or not pane.shape.clear:
        return _stop_clearing(state, is_empty=False)
    if not pane.box.has_cursor:
        return state.to("focusing to clear", pane.now + REACTION_SECONDS), ["focus"]
    return _delete_line(state, pane)


def focusing_to_clear(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    if pane.box and pane.box.has_cursor:
        return _delete_line(state, pane)
    return _stop_clearing(state, is_empty=False) if state.is_due(pane) else (state, [])


def clearing(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    """Delete the next line once the agent has drawn its box without the last."""
    if pane.box and pane.box.text != state.draft and not pane.drawing:
        return _delete_line(state, pane)
    return _stop_clearing(state, pane.judgement.box == "empty") if state.is_due(pane) else (state, [])


def _delete_line(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    if pane.box and not pane.box.empty and pane.judgement.state == "idle":
        return replace(state, draft=pane.box.text).to("clearing", pane.now + REACTION_SECONDS), ["delete line"]
    return _stop_clearing(state, pane.judgement.box == "empty")


def _stop_clearing(state: PasteState, is_empty: bool) -> PasteStep:
    if state.purpose == "recovery":
        return (state.afresh(), ["store untyped"]) if is_empty else (state.to("left alone"), [])
    # Whatever is in the box from now on is not tried again.
    return state.to("done" if state.purpose == "take back" else "checking"), ["forget own text"]
