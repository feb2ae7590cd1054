"""The phases after a paste: see it land, press Enter, and press it again if it only made a new line.

Any one look can fall on a frame that is half drawn, so no phase gives up before its deadline.
"""

from dataclasses import replace

from covey.agents.delivery.paste_machine.states import (
    KEYBOARD_SECONDS,
    LANDING_SECONDS,
    REACTION_SECONDS,
    PasteState,
    PasteStep,
)
from covey.agents.delivery.snapshot import PaneSnapshot

# The pause before each repeat of Enter. One that follows the last too closely makes yet another new line.
ENTER_PAUSES = (0.1, 0.5)


def _has_landed(state: PasteState, pane: PaneSnapshot) -> bool:
    """Return whether the paste is in the box, and the agent is in a state in which Enter may follow it."""
    states = ("idle", "working") if state.purpose in ("forced", "unsent") else ("idle",)
    return pane.shows_paste and pane.judgement.state in states


def _note_if_shown(state: PasteState, pane: PaneSnapshot) -> PasteState:
    return replace(state, shown=True) if pane.shows_paste else state


def landing(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    """Wait for the paste to show, with the keyboard held. `confirming` is the same wait after the agent's delay."""
    state = _note_if_shown(state, pane)
    if state.late and pane.touches != state.touches:
        return _not_landed(state, pane)
    if not _has_landed(state, pane):
        return _not_landed(state, pane) if state.is_due(pane) else (state, [])
    if state.phase == "landing" and pane.shape and pane.shape.enter_delay:
        # An agent took the paste in before it drew it, so a delay counted from now is enough on any machine.
        return state.to("enter delay", pane.now + pane.shape.enter_delay), []
    if state.purpose == "recovery" and pane.likeness != "exact":
        return state.to("left alone"), []
    return _press_enter(replace(state, touches=pane.touches), pane)


def enter_delay(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    return (state.to("confirming", pane.now + KEYBOARD_SECONDS) if state.is_due(pane) else state), []


def _not_landed(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    changed = f"{pane.handle} changed after the paste, so Enter was not pressed"
    if state.purpose == "recovery":
        return state.to("left alone"), []
    if state.purpose == "forced":
        return state.fail(f"{changed}."), []
    if state.late:
        return state.fail(f"{changed}; the text may be in its input box"), []
    return replace(state, late=True).to("landing late", pane.now + LANDING_SECONDS), []


def landing_unsent(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    state = _note_if_shown(state, pane)
    if _has_landed(state, pane):
        return state.to("done"), []
    if state.is_due(pane):
        return state.fail(f"the paste did not show in the input box of {pane.handle}"), []
    return state, []


def landing_late(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    """Wait, without the keyboard, for an agent that is slow or began something of its own just then.

    Enter stays safe only while nobody else types.
    """
    state = _note_if_shown(state, pane)
    if state.settle and not state.shown and pane.dialogs != state.dialogs:
        return state.to("box gone"), []
    if pane.touches != state.touches or _has_landed(state, pane):
        return state.to("landing", pane.now + KEYBOARD_SECONDS), []
    if not state.is_due(pane):
        return state, []
    if pane.judgement.box == "draft":
        return state.to("landing late", pane.now + LANDING_SECONDS), []
    return state.fail(f"the paste did not show in the input box of {pane.handle}, so Enter was not pressed"), []


def box_gone(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    if pane.box or pane.agent_is_gone:
        return state.to("box back", pane.now + state.settle), []
    return state, []


def box_back(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    """Find out whether a box that went before the paste showed has come back without it."""
    if pane.judgement.box == "empty" and not state.is_due(pane):
        return state, []
    if pane.judgement.box == "draft" or pane.unwritten or pane.agent_is_gone:
        return state.to("landing", pane.now + KEYBOARD_SECONDS), []
    # Nothing was sent and nothing is in the box, so this repeats nothing.
    return state.afresh(), ["store untyped"]


def _press_enter(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    """Press Enter. An agent that needs a delay before it takes it for a new line when overloaded, and is watched."""
    state = replace(state, enters=state.enters + 1, draft=pane.box.text if pane.box else "")
    may_repeat = state.purpose == "prompt" and not state.raw and state.enters <= len(ENTER_PAUSES)
    if may_repeat and pane.shape and pane.shape.enter_delay:
        return state.to("awaiting reaction", pane.now + LANDING_SECONDS), ["enter"]
    return state.to("done"), ["enter"]


def awaiting_reaction(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    is_undisturbed = pane.judgement.state == "idle" and pane.touches == state.touches
    looks_the_same = pane.box is not None and (pane.box.text == state.draft or pane.drawing)
    if is_undisturbed and looks_the_same and not state.is_due(pane):
        return state, []
    return state.to("reading enter", pane.now + REACTION_SECONDS), []


def _made_new_line(state: PasteState, pane: PaneSnapshot) -> bool:
    box = pane.box
    if pane.touches != state.touches or box is None or not box.has_cursor:
        return False
    return box.text != state.draft and box.text.endswith("\n") and pane.likeness is not None


def reading_enter(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    """Wait for the screen to show what became of Enter. `repeating enter` is the same wait, with the keyboard held."""
    if _made_new_line(state, pane):
        if state.phase == "repeating enter":
            return _press_enter(state, pane)
        return state.to("pausing to repeat", pane.now + ENTER_PAUSES[state.enters - 1]), []
    was_taken = pane.judgement.state in ("working", "blocked") or pane.judgement.box == "empty"
    return (state.to("done") if was_taken or state.is_due(pane) else state), []


def pausing_to_repeat(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    return (state.to("repeating enter", pane.now + REACTION_SECONDS) if state.is_due(pane) else state), []
