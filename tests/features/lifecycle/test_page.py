"""The page shows what harm has come to Covey itself."""

from playwright.sync_api import expect

from tests.lab.browser.app import HOST_AWAY, App
from tests.lab.harm import kill_keeper, notices


def test_a_killed_keeper_is_shown_at_once_and_again_after_the_next_start(app: App, out) -> None:
    app.covey.json("new")
    app.excuse(HOST_AWAY)
    kill_keeper(app.covey)
    expect(app.card).to_contain_text("Run `covey start` to bring the layout back")
    app.page.screenshot(path=out / "keeper-killed.png")
    app.covey.start()
    expect(app.card).not_to_contain_text("Run `covey start`")
    expect(app.card).to_contain_text("was killed or crashed")
    app.page.screenshot(path=out / "keeper-killed-restarted.png")
    app.card.get_by_role("button", name="Dismiss").click()
    expect(app.card).to_be_hidden()
    assert notices(app.covey) == []
