"""The sidebar's rows for what has no card and no pane's state to stand for it."""

from playwright.sync_api import expect

from tests.lab.browser.app import MARKUP
from tests.lab.panes import Shell, agent_without_a_box


def test_what_came_while_nobody_looked_is_listed_until_it_has_been_read(covey, visitor):
    covey.json("settings", "limits.queue_seconds", 0.05)
    covey.json("settings", "notifications.command", '["true"]')
    covey.json("prompt", agent_without_a_box(covey), "Deploy", "--no-wait")
    covey.json("wait", "--needs-me")
    Shell(covey, "--name", "builder").run("covey message owner 'Which port?'")
    covey.json("notify", MARKUP)
    page = visitor.page
    page.goto(covey.json("url")["url"])
    rows = page.get_by_role("list", name="Needs you").get_by_role("button")
    expect(rows).to_contain_text(["expired · The prompt “Deploy” was never typed", "mail · Which port?", MARKUP])
    expect(page).to_have_title("(3) Covey")
    for left in 2, 1, 0:
        rows.last.click()
        expect(rows).to_have_count(left)
    assert covey.json("needs")["needs"] == []

    page.get_by_role("button", name="Settings").click()
    page.get_by_role("button", name="Stop running it").click()
    expect(page.get_by_text("Name one as notifications.command")).to_be_visible()
