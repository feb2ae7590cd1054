"""A failed turn and a usage limit in the page."""

import pytest
from playwright.sync_api import expect

from tests.lab.agent_panes import start
from tests.lab.browser.app import signed_out_page
from tests.lab.script import Quota, Step


@pytest.fixture
def visitor(chromium, lab):
    with signed_out_page(chromium, lab.covey) as app:
        yield app


def test_the_pane_offers_to_release_retry_dismiss_and_hand_over(lab, visitor, out):
    covey = lab.covey
    pane = start(lab, "pi")
    lab.model.respond = lambda request: Step(quota=Quota("credit"))
    covey.json("prompt", pane, "Write a parser", code=1)
    page = visitor.page
    page.goto(covey.json("url")["url"])
    limit, failure = (page.get_by_role("group", name=name) for name in ("Usage limit", "Failed turn"))
    expect(limit).to_contain_text("has not said until when")
    expect(page.get_by_role("list", name="Needs you")).to_contain_text("Its work is held until you release it")
    page.screenshot(path=out / "usage-limit.png")
    limit.get_by_role("button", name="Hand over…").click()
    expect(page.get_by_role("menuitem", name="Hand the work to Codex…")).to_be_visible()
    page.keyboard.press("Escape")

    lab.model.say(error=400)
    failure.get_by_role("button", name="Retry").click()
    expect(page.get_by_role("list", name="Queued prompts")).to_contain_text("is at its usage limit")
    limit.get_by_role("button", name="Release").click()
    expect(failure).to_contain_text("scripted failure")
    failure.get_by_role("button", name="Dismiss").click()
    expect(failure).to_have_count(0)
    assert covey.json("needs")["needs"] == []
