"""The paste machine's states, events and effects."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

from covey.agents.delivery.holds import Hold
from covey.agents.delivery.snapshot import PaneSnapshot

# How long the person's keys are held back while a paste lands. It usually takes a few milliseconds.
KEYBOARD_SECONDS = 1.0
# A paste that has not shown in the box by now, on a loaded machine, went somewhere else.
LANDING_SECONDS = 20.0
# How long an agent gets to show what it made of a focus report, of Enter, or of the keys that delete a line.
REACTION_SECONDS = 3.0

Purpose = Literal["prompt", "forced", "unsent", "recovery", "take back"]
"""What the machine is run for.

A `prompt` waits for a clear moment and is submitted. `forced` text is submitted now or not at all. `unsent` text is
left for the person to send. `recovery` finishes a prompt that an earlier host pasted. `take back` deletes a prompt
that a stopped agent has put back in its box.
"""

PastePhase = Literal[
    # preparing.py
    "checking", "held", "awaiting quiet", "awaiting frame", "awaiting start", "settling", "focusing", "cursor away",
    "storing", "disk full", "stored",
    # clearing.py
    "awaiting restore", "taking back", "focusing to clear", "clearing",
    # submitting.py
    "landing", "enter delay", "confirming", "landing unsent", "landing late", "box gone", "box back",
    "awaiting reaction", "reading enter", "pausing to repeat", "repeating enter",
    # recovering.py
    "awaiting old paste", "awaiting paste end", "awaiting old enter", "asking record", "recovering",
    # The final ones.
    "done", "failed", "left alone",
]  # fmt: skip

Action = Literal[
    "store typed", "store untyped", "ask record", "expect own text", "forget own text", "announce",
    "paste", "end paste", "hand over", "focus", "delete line", "enter",
]  # fmt: skip
PasteEffect = Action | Hold
"""Something for the driver to do. A hold is shown as the reason why the turn is queued."""

PasteAnswer = Literal["stored", "not stored", "on record", "not on record"]
"""The driver's answer to `store typed` or `ask record`."""


class PasteEvent(NamedTuple):
    """A look at the pane, or an answer. The driver looks on entering a phase, at each signal and at the deadline."""

    kind: Literal["look"] | PasteAnswer
    pane: PaneSnapshot


@dataclass(frozen=True)
class PasteState:
    """How far some text has come on its way into, or out of, an agent's input box."""

    purpose: Purpose
    phase: PastePhase
    text: str = ""
    deadline: float | None = None
    while_working: bool = False
    """The text may go into the box of an agent that is at work."""
    raw: bool = False
    """The text is typed as given, and may be a command. Its Enter is never repeated."""
    reason: str | None = None
    """What holds the text, or why it failed."""
    box_was_missing: bool = False
    start_is_overdue: bool = False
    """The sign that the agent has started never came, and is awaited no longer."""
    touches: int = 0
    """The pane's count at the time of the paste, and later of the first Enter."""
    dialogs: int = 0
    """The pane's count at the time of the paste."""
    settle: float = 0
    """The agent's `settle`, at the time of the paste."""
    shown: bool = False
    """The paste has been seen in the box."""
    late: bool = False
    """The keyboard has been given back since the paste."""
    draft: str = ""
    """What the box showed before the latest key."""
    enters: int = 0
    cut_off: bool = False
    """What the box shows may be only the start of an earlier host's paste."""

    def to(self, phase: PastePhase, deadline: float | None = None) -> Self:
        return replace(self, phase=phase, deadline=deadline)

    def fail(self, reason: str) -> Self:
        return replace(self, phase="failed", deadline=None, reason=reason)

    def is_due(self, pane: PaneSnapshot) -> bool:
        return self.deadline is not None and pane.now >= self.deadline

    def afresh(self) -> "PasteState":
        """Return the first state for typing this prompt again, once it is certain that the agent has not had it."""
        return PasteState("prompt", "checking", self.text, raw=self.raw)


PasteStep = tuple[PasteState, list[PasteEffect]]
