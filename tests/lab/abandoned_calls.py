"""Have Codex walk away from a call, for the tests of what becomes of its result."""

import json

from tests.lab.agent_panes import start
from tests.lab.cells import SHIPPED_MODEL, STILL_RUNNING, cell

PATIENCE = 0.3
LONG = {"timeout": 600}


def start_codex(lab):
    return start(lab, "codex", "--", "--model", SHIPPED_MODEL)


def times_heard(lab, text):
    """How often the newest request to the model, which holds the whole conversation, has this text."""
    return json.dumps(lab.model.requests[-1].body).count(text)


def leave_in_a_cell(lab, pane, call):
    """Have Codex make a call and get control back. Returns a function that lets it end its turn.

    Control can come back before the call has reached Covey, so wait for a sign of the call before ending the turn.
    """
    lab.model.say(tool=cell(call, PATIENCE), when="Begin")
    giving_up = lab.model.say("I give up.", hold="before", when=STILL_RUNNING)
    turn = lab.covey.json("prompt", pane, "Begin", "--no-wait")["turn"]
    assert giving_up.seen.wait(30)

    def end_turn():
        giving_up.release.set()
        assert lab.covey.json("wait", "--turn", turn)["reply"] == "I give up."

    return end_turn
