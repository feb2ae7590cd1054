"""Made-up snapshots of a pane, for the tests of the two state machines."""

from covey.agents.delivery.snapshot import PaneSnapshot
from covey.agents.detect.input_box import Box
from covey.agents.detect.state import Judgement
from tests.lab.simulated_agent import definition

PLAIN = definition(folded=r"\[Pasted (?P<chars>\d+) chars\]")
SLOW = definition(settle=1.0, enter_delay=0.1)
"""An agent like Gemini CLI, whose box may go again and whose Enter may make a new line."""


def pane(state="idle", text="", *, cursor=True, agent=PLAIN, **facts):
    """Return a snapshot at time 0. `text` is what the input box holds, or None if there is no box."""
    box = None
    kind = None
    if text is not None:
        box = Box(not text, "", "", None, "", text, cursor)
        kind = "draft" if text else "empty"
    reason = "permission" if state == "blocked" else None
    return PaneSnapshot(0, "sim-1", agent, Judgement(state, reason, kind), box, **facts)
