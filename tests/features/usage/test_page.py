"""Usage and catching up, in the page."""

from playwright.sync_api import expect

from tests.lab.browser.app import MARKUP
from tests.lab.browser.axe import expect_accessible
from tests.lab.spending import codex_limits, converse, request


def test_the_person_catches_up_and_goes_on_to_the_charts(app):
    covey, dialog = app.covey, app.dialog
    converse(covey, request(2), request(3, ago=10 * 86400), request(1, MARKUP, ago=10 * 86400))
    codex_limits(covey, primary=(300, 42, 600))
    covey.json("task", "add", "Write it")
    covey.json("task", "claim", 1)
    covey.json("task", "done", 1)

    app.page.get_by_role("button", name="Catch up").click()
    expect(dialog.get_by_role("region", name="Finished")).to_contain_text("Task 1 (Write it) is done")
    expect_accessible(app, ".dialog")
    assert covey.json("digest")["news"]["finished"]["count"] == 0

    dialog.get_by_role("button", name="Usage").click()
    expect(dialog.get_by_role("definition").first).to_have_text("$5.00 + unknown")
    expect(dialog.get_by_role("group", name="Each day's cost").get_by_role("img")).to_have_count(30)
    expect(dialog.get_by_role("meter", name="codex, 5 hours")).to_have_attribute("aria-valuenow", "42")
    dialog.get_by_label("Group by").select_option("model")
    expect(dialog.get_by_role("rowheader")).to_have_text(["claude-opus-4-5", MARKUP])
    expect_accessible(app, ".dialog")
    dialog.get_by_role("radio", name="7 days").click()
    expect(dialog.get_by_role("definition").first).to_have_text("$2.00")
