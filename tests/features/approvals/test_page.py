"""The approval card."""

import shlex

import pytest
from playwright.sync_api import Browser, expect

from tests.lab.browser.app import MARKUP, App, Pane, page
from tests.lab.browser.axe import expect_accessible


@pytest.fixture
def asker(app: App) -> Pane:
    return app.new_pane("--name", "asker")


@pytest.fixture
def target(app: App) -> Pane:
    """At its prompt, since keys that come sooner are echoed twice."""
    pane = app.new_pane("--name", "target")
    expect(pane.line("$")).to_be_visible()
    return pane


def test_allow(app: App, asker: Pane, target: Pane) -> None:
    asker.run("covey send target hello; echo code $?")
    expect(app.card).to_contain_text("asker")
    expect(app.card).to_contain_text("hello")
    expect(app.card.get_by_role("timer")).to_contain_text("Expires in 9:")
    expect(target.section).to_have_css("outline-style", "dashed")
    expect(app.page).to_have_title("(1) blocked · Covey")

    app.decide("Allow")
    expect(target.line("$ hello")).to_be_visible()
    expect(asker.line("code 0")).to_be_visible()
    expect(app.card).to_be_hidden()
    expect(app.page).to_have_title("Covey")
    expect(asker.keyboard).to_be_focused()


def test_deny(app: App, asker: Pane, target: Pane) -> None:
    asker.run("covey send target hello; echo code $?")
    app.decide("Deny")
    expect(asker.line("code 1")).to_be_visible()
    expect(app.card).to_be_hidden()
    target.run("echo untouched")
    expect(target.line("$ echo untouched")).to_be_visible()


def test_enter_never_approves(app: App, asker: Pane, target: Pane) -> None:
    asker.run("covey send target hello; echo code $?")
    allow = app.card.get_by_role("button", name="Allow")
    expect(allow).to_be_enabled()
    expect(asker.keyboard).to_be_focused()
    app.page.keyboard.press("Enter")
    allow.press("Enter")
    app.page.keyboard.press("Escape")
    expect(asker.keyboard).to_be_focused()
    app.lead("g")
    expect(app.card).to_be_focused()
    app.card.get_by_role("button", name="Deny").press("Space")
    expect(asker.line("code 1")).to_be_visible()
    expect(asker.keyboard).to_be_focused()


def test_each_card_ignores_clicks_in_its_first_moment(app: App, asker: Pane, target: Pane) -> None:
    app.page.clock.install(time=0)
    expect(asker.line("$")).to_be_visible()
    app.page.clock.pause_at(3600)
    for text in "one", "two":
        app.covey.json("send", asker.id, f"covey send target {text} &", "--enter")
    expect(app.card).to_contain_text("1 of 2")

    allow = app.card.get_by_role("button", name="Allow")
    for _ in range(2):
        app.page.clock.run_for(399)
        expect(allow).to_be_disabled()
        app.page.clock.run_for(1)
        allow.click()
        expect(app.card.get_by_text("1 of 2")).to_be_hidden()
    expect(app.card).to_be_hidden()


def test_several_requests_are_decided_in_any_order(app: App, asker: Pane, target: Pane) -> None:
    asker.run("covey send target apple &")
    expect(app.card).to_contain_text("apple")
    asker.run("covey send target pear &")
    expect(app.card).to_contain_text("1 of 2")
    expect(app.card).to_contain_text("apple")

    app.card.get_by_role("button", name="Next request").click()
    expect(app.card).to_contain_text("2 of 2")
    app.decide("Allow")
    expect(target.line("$ pear")).to_be_visible()

    expect(app.card).to_contain_text("apple")
    [left] = app.covey.json("approvals")["approvals"]
    app.covey.json("deny", left["id"])
    expect(app.card).to_be_hidden()


def test_two_browsers_list_remember_and_decide_all_at_once(
    app: App, asker: Pane, target: Pane, chromium: Browser
) -> None:
    asks = ["send target a", "send target b", "key target c", "key target d", "close target"]
    asker.run("; ".join(f"covey {ask}{' --timeout 0' if 'close' not in ask else ''}" for ask in asks))
    expect(app.card).to_contain_text("1 of 5")
    expect(app.card).to_contain_text("target runs bash")
    with page(chromium, app.covey) as other:
        other.card.get_by_role("checkbox", name="from asker to target until either closes").click()
        other.decide("Allow and remember")
        expect(app.card).to_contain_text("1 of 3")
    expect(target.line("$ ab")).to_be_visible()

    app.decide("List the requests")
    app.decide("3. asker wants to close target")
    expect(app.card).to_contain_text("3 of 3")
    app.card.get_by_role("button", name="Deny", exact=True).click()
    expect(app.card).to_contain_text("2 of 2")
    for button in app.card.get_by_role("button", name="Allow").all():
        expect(button).to_be_enabled()
    expect_accessible(app, ".approvals")
    app.decide("Allow all 2")
    expect(target.line("$ abcd")).to_be_visible()
    expect(app.card).to_be_hidden()


def test_a_question(app: App, asker: Pane) -> None:
    asker.run(f"covey ask Which {shlex.quote(MARKUP)} Other; covey ask Name; covey ask More")
    expect(app.card.get_by_role("button", name=MARKUP)).to_be_enabled()
    expect(asker.keyboard).to_be_focused()
    expect_accessible(app, ".approvals")
    app.decide("Other")
    expect(asker.line("Other")).to_be_visible()

    expect(app.card).to_contain_text("asker asks: Name")
    app.card.get_by_role("textbox").fill("In my")
    expect(app.card.get_by_role("button", name="Answer")).to_be_enabled()
    # This is how Safari reports the Enter that ends a composition.
    app.card.get_by_role("textbox").dispatch_event("keydown", {"key": "Enter", "keyCode": 229})
    app.card.get_by_role("textbox").fill("In my words")
    app.page.keyboard.press("Enter")
    expect(asker.line("In my words")).to_be_visible()
    expect(asker.keyboard).to_be_focused()

    expect(app.card).to_contain_text("asker asks: More")
    app.decide("Dismiss")
    expect(asker.section).to_contain_text("dismissed")


def test_markup_stays_text(app: App) -> None:
    folder = app.covey.root / MARKUP
    folder.mkdir()
    app.covey.json("start", cwd=folder)
    asker, target = (app.pane(app.covey.json("new", cwd=folder)["pane"]) for _ in range(2))
    asker.run(f"covey send {target.id} {shlex.quote(MARKUP)}")

    for place in app.card.locator("pre"), target.header, app.workspaces.last:
        expect(place).to_contain_text(MARKUP)
    expect(app.page.locator("b, img[src=x]")).to_have_count(0)
