"""The phases that finish typing a prompt which an earlier host had pasted when it crashed.

Had anyone typed between the paste and the crash, the turn would have ended. So until Enter was pressed, and while
nobody has typed under this host, a draft that looks like the prompt is the prompt.
"""

from dataclasses import replace

from covey.agents.delivery.own_text import can_be_cut_off, may_be_cut_off
from covey.agents.delivery.paste_machine.clearing import begin_clearing
from covey.agents.delivery.paste_machine.states import KEYBOARD_SECONDS, PasteEffect, PasteState, PasteStep
from covey.agents.delivery.snapshot import PaneSnapshot

# How long a paste that the earlier host wrote gets to show in the box.
SHOWING_SECONDS = 10.0
# How long an agent gets to act on an Enter that the earlier host may have written.
ENTER_SECONDS = 2.0


def begin_recovery(text: str, raw: bool, was_entered: bool, now: float) -> PasteState:
    if was_entered:
        return PasteState("recovery", "awaiting old enter", text, now + ENTER_SECONDS, raw=raw)
    return PasteState("recovery", "awaiting old paste", text, now + KEYBOARD_SECONDS, raw=raw)


def awaiting_old_paste(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    """Wait for the paste to show in an idle agent's box. `awaiting paste end` is the longer second part of the wait."""
    has_draft = pane.judgement.state == "idle" and pane.judgement.box == "draft"
    if not (has_draft or pane.touches or pane.agent_is_gone):
        if not state.is_due(pane):
            return state, []
        if state.phase == "awaiting old paste":
            effects: list[PasteEffect] = []
            if can_be_cut_off(state.text) and pane.judgement.box == "empty":
                # Most agents show nothing of a paste until its end comes, and take every key for more of it.
                effects.append("end paste")
            return state.to("awaiting paste end", pane.now + SHOWING_SECONDS), effects
        if pane.judgement.state == "idle" and pane.judgement.box == "empty" and not pane.is_linked:
            # The host went between storing that it would paste and pasting, so the paste is cut off at its very start.
            return replace(state, cut_off=True).to("asking record"), ["ask record"]
    # In a linked pane the person's keys do not pass through Covey, so a label there may be for a paste of theirs.
    if pane.box and pane.shape and not pane.is_linked:
        state = replace(state, cut_off=may_be_cut_off(pane.box.text, state.text, pane.shape))
    if state.cut_off or pane.likeness:
        return state.to("asking record"), ["ask record"]
    return state.to("left alone"), []


def awaiting_old_enter(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    if not pane.likeness:
        return state.to("left alone"), []
    return (state.to("asking record"), ["ask record"]) if state.is_due(pane) else (state, [])


def recovering(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    """Submit or delete the draft, now that neither a hook nor the transcript says that the agent has had the prompt."""
    if pane.touches:
        return state.to("left alone"), []
    if pane.likeness == "exact":
        return state.to("landing", pane.now + KEYBOARD_SECONDS), []
    if state.cut_off or pane.likeness:
        # A label cannot show that all of the paste arrived, so the prompt is typed afresh.
        return begin_clearing(state, pane)
    return state.to("left alone"), []
