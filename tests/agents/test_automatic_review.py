"""Codex's own reviewer decides on its requests, whether or not the person could see a card."""

import json

import pytest

from tests.lab.agent_panes import start
from tests.lab.cells import SHIPPED_MODEL, cell
from tests.lab.page import open_page
from tests.lab.panes import only_card


def request_under_a_page(lab, page, *args):
    pane = start(lab, "codex", "--", "--model", SHIPPED_MODEL, *args)
    page.socket.send(json.dumps({"type": "looking", "attentive": False, "visible": True, "tab": None, "panes": []}))
    lab.model.say(tool=cell(lab.codex.shell("touch made")), when="Make it")
    return lab.covey.json("prompt", pane, "Make it", "--no-wait")["turn"]


@pytest.mark.parametrize(
    ("args", "verdict"), [(["--approve-for-me"], "allow"), (["-c", "approvals_reviewer='auto_review'"], "deny")]
)
def test_the_reviewer_decides_while_a_page_is_visible(lab, args, verdict):
    covey = lab.covey
    review = lab.model.say(f'{{"outcome": "{verdict}"}}', when="whose request action you are assessing")
    with open_page(covey) as page:
        turn = request_under_a_page(lab, page, *args)
        assert covey.json("wait", "--turn", turn, "--timeout", 20)["status"] == "answered"
    assert review.seen.is_set()
    assert (covey.folder / "made").exists() == (verdict == "allow")


def test_a_request_from_a_cell_has_a_card_when_the_person_reviews(lab):
    covey = lab.covey
    with open_page(covey) as page:
        turn = request_under_a_page(lab, page)
        card = only_card(covey)
        assert "Would you like to" not in covey.json("read", 1)["text"]
        covey.json("approve", card["id"])
        covey.json("wait", "--turn", turn)
    assert (covey.folder / "made").exists()
