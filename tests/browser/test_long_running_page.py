"""A page that stays open for days."""

import re
from datetime import datetime, timedelta

from playwright.sync_api import Route, expect

from tests.lab.browser.app import HOST_AWAY, App
from tests.lab.clients import Web
from tests.lab.repos import project
from tests.lab.transcript_samples import write_turns
from tests.lab.waiting import eventually


def test_a_long_conversation_lets_go_of_its_start_and_can_page_back_to_it(app: App) -> None:
    write_turns(app.covey.user_home, app.covey.folder, "long", [(f"Q{n}", f"A{n}") for n in range(250)])
    app.lead("h")
    messages, earlier = app.dialog.locator(".message"), app.dialog.get_by_text("Show earlier messages")
    for count in range(120, 421, 60):
        earlier.click()
        expect(messages).to_have_count(count)
    # The page keeps the person's place in the next frame, which would undo a scroll that came before it.
    expect(earlier).not_to_be_in_viewport()
    app.dialog.get_by_role("log").evaluate("(log) => log.scrollTo(0, log.scrollHeight)")
    expect(messages).to_have_count(400)
    # A frame passes before the click, so the page knows that the person has gone back.
    earlier.scroll_into_view_if_needed()
    earlier.click()
    expect(messages).to_have_count(460)
    assert messages.all_text_contents() == [text for n in range(20, 250) for text in (f"Prompt: Q{n}", f"A{n}")]


def test_midnight_a_slow_host_a_broken_answer_and_an_upgrade(app: App) -> None:
    covey, page, web = app.covey, app.page, Web(app.covey)
    owner = web.sign_in()
    for text in "Ask @owner-2 or me@owner.example", "Ask @owner":
        covey.json("room", "post", "project", "--from", "ci", text)
    app.lead("Shift+R")
    expect(page.locator(".post[data-for-owner] p")).to_have_text(["Ask @owner"])
    page.clock.set_fixed_time(datetime.now() + timedelta(days=1))
    expect(page.locator(".post time").first).to_have_text(re.compile(r"^\w+ \d+, "))

    # However many changes come while an answer is awaited, they cost one more call.
    held: list[Route] = []
    calls: list[str] = []
    page.route("**/api/tools/task", lambda route: held.append(route), times=1)
    page.on("request", lambda request: calls.append(request.url.rpartition("/")[2]))
    page.get_by_role("tab", name="Tasks").click()
    for number in range(3):
        web.request("/api/tools/task", {"action": "add", "room": "project", "task": f"Job {number}"}, owner)
        covey.json("workspace", "rename", 1, name := f"step{number}")
        expect(app.workspaces).to_have_text(name)
    eventually(lambda: page.title() and held)
    assert calls.count("task") == 1
    held[0].continue_()
    expect(page.get_by_role("list", name="Open").get_by_role("listitem")).to_have_count(3)

    page.route("**/api/tools/activity", lambda route: route.fulfill(json={}))
    app.excuse("TypeError")
    page.get_by_role("button", name="Settings").click()
    app.dialog.get_by_role("tab", name="Activity").click()
    expect(page.get_by_role("heading", name="The page cannot be drawn")).to_be_visible()
    page.get_by_role("button", name="Try again").click()
    app.dialog.get_by_role("button", name="Close dialog").click()

    page.route(page.url, lambda route: route.fulfill(body='<script src="/assets/index-newer.js"></script>'), times=1)
    app.excuse(HOST_AWAY)
    covey.json("restart")
    with page.expect_navigation():
        app.notices.get_by_role("button", name="Reload").click()
    expect(page.get_by_role("button", name="New pane")).to_be_visible()


def test_the_history_pages_back_to_older_conversations_and_searches_them(app: App) -> None:
    for number in range(55):
        write_turns(app.covey.user_home, app.covey.folder, f"talk{number}", [(f"Topic {number:02}", "Yes")])
    app.lead("h")
    rows, older = app.dialog.get_by_role("option"), app.dialog.get_by_text("Show older conversations")
    expect(rows).to_have_count(50)
    older.click()
    expect(rows).to_have_count(55)
    expect(older).to_have_count(0)
    app.dialog.get_by_role("combobox").fill("Topic 07")
    expect(rows).to_have_text([re.compile("Topic 07")])


def test_open_panels_catch_up_after_a_restart(app: App) -> None:
    covey, panel = app.covey, app.page.locator(".side-panel")
    repo = project(covey, {"first.txt": "1"})
    app.excuse(HOST_AWAY)

    app.lead("e")
    expect(panel.get_by_role("treeitem", name="first.txt")).to_be_visible()
    repo.write({"second.txt": "2"})
    covey.json("restart")
    expect(panel.get_by_role("treeitem", name="second.txt")).to_be_visible()

    app.lead("Shift+G")
    expect(panel.get_by_role("region", name="second.txt")).to_be_visible()
    covey.json("restart")
    for name in "third.txt", "fourth.txt":
        repo.write({name: "3"})
        expect(panel.get_by_role("region", name=name)).to_be_visible()
    expect(panel.get_by_role("alert")).to_have_count(0)

    app.lead("Shift+R")
    expect(panel).to_contain_text("Nothing has been said yet")
    covey.json("restart")
    covey.json("room", "post", repo.path.name, "--from", "ci", "Back again")
    expect(panel.locator(".post")).to_contain_text("Back again")
