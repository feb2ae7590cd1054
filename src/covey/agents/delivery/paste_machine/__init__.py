"""The state machine for all text that Covey puts into an agent's input box, or takes out. It does no I/O.

A prompt goes `checking`, `storing`, `landing`, `done`. Every other phase is a wait on the way, or deals with an agent
that is slow or surprising. `delivery/pasting.py` is the driver.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

from covey.agents.delivery.paste_machine import clearing, preparing, recovering, submitting
from covey.agents.delivery.paste_machine.states import PasteEvent, PastePhase, PasteState, PasteStep
from covey.agents.delivery.snapshot import PaneSnapshot

LookSignal = Literal["judgement", "output", "keys"]


class PhaseRule(NamedTuple):
    """What a phase makes of a look at the pane, and what the driver has to do meanwhile."""

    look: Callable[[PasteState, PaneSnapshot], PasteStep]
    wakes: tuple[LookSignal, ...] = ()
    """What leads to another look, besides the deadline."""
    keyboard: bool = False
    """The person's keys are held back."""
    fresh: bool = True
    """Each look takes in all that the agent has written. A phase that only waits makes do with what has been read."""
    waits_for: str | None = None
    """Why a phase may last with no deadline."""


def _ignore(state: PasteState, pane: PaneSnapshot) -> PasteStep:
    return state, []


PHASES: dict[PastePhase, PhaseRule] = {
    "checking": PhaseRule(preparing.checking, keyboard=True),
    "held": PhaseRule(preparing.held, ("judgement",), fresh=False, waits_for="the hold to end, or the turn to expire"),
    "awaiting quiet": PhaseRule(preparing.awaiting_quiet, fresh=False),
    "awaiting frame": PhaseRule(preparing.awaiting_frame, ("output",), fresh=False),
    "awaiting start": PhaseRule(preparing.awaiting_start, ("output",), fresh=False),
    "settling": PhaseRule(preparing.settling, ("judgement",), fresh=False),
    "focusing": PhaseRule(preparing.focusing, ("output",), keyboard=True),
    "cursor away": PhaseRule(preparing.cursor_away, ("judgement", "keys"), fresh=False),
    "storing": PhaseRule(_ignore, keyboard=True, waits_for="the disk"),
    "disk full": PhaseRule(preparing.disk_full, fresh=False),
    "stored": PhaseRule(preparing.stored, ("output",), keyboard=True),
    "awaiting restore": PhaseRule(clearing.awaiting_restore, ("judgement",), fresh=False),
    "taking back": PhaseRule(clearing.taking_back, keyboard=True),
    "focusing to clear": PhaseRule(clearing.focusing_to_clear, ("output",), keyboard=True),
    "clearing": PhaseRule(clearing.clearing, ("output",), keyboard=True),
    "landing": PhaseRule(submitting.landing, ("output",), keyboard=True),
    "enter delay": PhaseRule(submitting.enter_delay, keyboard=True, fresh=False),
    "confirming": PhaseRule(submitting.landing, ("output",), keyboard=True),
    "landing unsent": PhaseRule(submitting.landing_unsent, ("output",)),
    "landing late": PhaseRule(submitting.landing_late, ("output", "keys")),
    "box gone": PhaseRule(submitting.box_gone, ("judgement",), fresh=False, waits_for="the box or the agent's end"),
    "box back": PhaseRule(submitting.box_back, ("judgement",)),
    "awaiting reaction": PhaseRule(submitting.awaiting_reaction, ("output", "keys")),
    "reading enter": PhaseRule(submitting.reading_enter, ("output",)),
    "pausing to repeat": PhaseRule(submitting.pausing_to_repeat, fresh=False),
    "repeating enter": PhaseRule(submitting.reading_enter, ("output",), keyboard=True),
    "awaiting old paste": PhaseRule(recovering.awaiting_old_paste, ("judgement", "keys")),
    "awaiting paste end": PhaseRule(recovering.awaiting_old_paste, ("judgement", "keys")),
    "awaiting old enter": PhaseRule(recovering.awaiting_old_enter, ("judgement",)),
    "asking record": PhaseRule(_ignore, waits_for="the transcript to be read"),
    "recovering": PhaseRule(recovering.recovering, keyboard=True),
}
"""Every phase that is not final."""


def step(state: PasteState, event: PasteEvent) -> PasteStep:
    """Return the next state, and what the driver is to do. An event that the phase does not await changes nothing."""
    match state.phase, event.kind:
        case phase, "look" if phase in PHASES:
            return PHASES[phase].look(state, event.pane)
        case "storing", "stored" | "not stored":
            return preparing.after_storing(state, event.pane, event.kind == "stored")
        case "asking record", "on record":
            return state.to("left alone"), []
        case "asking record", "not on record":
            return state.to("recovering"), []
    return state, []
