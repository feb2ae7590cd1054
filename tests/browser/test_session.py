"""Signing in and staying connected."""

from playwright.sync_api import Browser, expect

from tests.lab.browser.app import HOST_AWAY, App, signed_out_page


def test_a_link_signs_in_for_good_and_leaves_no_trace(app: App) -> None:
    assert app.page.url == f"http://{app.address}/"
    assert app.page.context.cookies() == []
    app.page.reload()
    expect(app.page.get_by_role("heading", name="No panes in project")).to_be_visible()


def test_a_link_works_once(visitor: App, chromium: Browser) -> None:
    link = visitor.link()
    visitor.sign_in(link)
    with signed_out_page(chromium, visitor.covey) as second:
        second.page.goto(link)
        expect(second.page.get_by_role("alert")).to_be_visible()
        expect(second.page.get_by_text("covey url", exact=True)).to_be_visible()
        second.excuse("401")

    visitor.page.goto("about:blank")
    visitor.sign_in(link)  # The browser that used it is still signed in.
    visitor.excuse("401")


def test_a_link_pasted_in_an_open_tab_signs_in_every_tab(visitor: App) -> None:
    other_tab = visitor.page.context.new_page()
    for tab in other_tab, visitor.page:
        tab.goto(f"http://{visitor.address}/")
        expect(tab.get_by_text("covey url", exact=True)).to_be_visible()
    visitor.sign_in()
    expect(other_tab.get_by_role("button", name="New pane")).to_be_visible()


def test_a_token_the_host_does_not_know_leads_to_signing_in(app: App) -> None:
    app.page.evaluate("localStorage.setItem('covey.token', 'stale')")
    app.page.reload()
    expect(app.page.get_by_role("heading", name="Sign in to Covey")).to_be_visible()
    app.excuse("401|WebSocket connection")


def test_the_page_carries_on_after_a_restart(app: App) -> None:
    shell = app.new_pane()
    shell.run("kept=yes; echo before")
    expect(shell.line("before")).to_be_visible()

    with app.page.expect_websocket():
        app.covey.json("restart")
    app.covey.json("send", shell.id, "echo meanwhile", "--enter")
    expect(shell.line("meanwhile")).to_be_visible()
    shell.run("echo kept=$kept")
    expect(shell.line("kept=yes")).to_be_visible()
    expect(shell.line("before")).to_have_count(1)
    app.excuse(HOST_AWAY)


def test_the_page_says_when_the_host_is_away(app: App) -> None:
    notice = app.page.get_by_text("Reconnecting")
    app.covey.stop()
    expect(notice).to_be_visible()
    app.covey.start()
    expect(notice).to_be_hidden()
    expect(app.new_pane().line("$")).to_be_visible()
    app.excuse(HOST_AWAY)
