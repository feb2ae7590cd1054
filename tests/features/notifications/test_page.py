"""Who needs the person: the sidebar, the marks, and notifications."""

import json
import re

from playwright.sync_api import WebSocketRoute, expect

from tests.lab.browser.app import MARKUP, App
from tests.lab.browser.stand_ins import become, stand_in

# A browser without a desktop shows no notification and plays no sound, so these stand in for both.
DESKTOP = """
window.banners = [];
window.notes = 0;
window.Notification = class {
  static permission = "default";
  static async requestPermission() { return (this.permission = "granted"); }
  constructor(title, options) {
    for (const other of banners) other.open &&= other.tag !== options.tag;
    banners.push(Object.assign(this, options, { title, open: true }));
  }
  close() { this.open = false; }
};
OscillatorNode.prototype.start = () => notes++;
OscillatorNode.prototype.stop = () => {};
"""


def test_the_most_urgent_comes_first_everywhere(app: App) -> None:
    shell, busy, finished = app.new_pane(), stand_in(app, "busy"), stand_in(app, "finished")
    other = app.covey.root / "other"
    other.mkdir()
    app.covey.json("workspace", "new", other)
    stuck = stand_in(app, "stuck", "--workspace", "other")
    expect(stuck.section).to_be_visible()
    app.workspaces.first.click()
    expect(shell.keyboard).to_be_focused()
    icon, icons = app.page.locator("link[rel=icon]"), set()

    for pane, states, title in [
        (busy, ["working"], "working · Covey"),
        (finished, ["working", "done"], "(1) done · Covey"),
        (stuck, ["blocked:kind=permission"], "(2) blocked · Covey"),
    ]:
        become(app, pane, *states)
        expect(app.page).to_have_title(title)
        icons.add(icon.get_attribute("href"))
    assert len(icons) == 3
    rows = [r"stuckother\d+sblocked: permission", r"finishedproject\d+sdone", r"busyprojectworking\d+s", "shell-1idle"]
    expect(app.pane_list.get_by_role("button")).to_have_text([re.compile(row) for row in rows])
    expect(app.tabs.get_by_role("img")).to_have_accessible_name("done")
    expect(app.workspaces.last.get_by_role("img")).to_have_accessible_name("blocked")

    app.page.keyboard.press("Control+Shift+L")
    expect(stuck.keyboard).to_be_focused()
    for fact in "blocked", "permission", "Codex":
        expect(stuck.header).to_contain_text(fact)
    expect(app.page).to_have_title("(2) blocked · Covey")
    app.page.keyboard.press("Control+Shift+L")
    expect(finished.keyboard).to_be_focused()
    expect(finished.header).to_contain_text("idle")

    become(app, stuck, "idle")
    become(app, busy, "idle")
    expect(app.page).to_have_title("Covey")
    app.page.keyboard.press("Control+Shift+L")
    expect(app.notices).to_contain_text("No agent needs you.")
    shell.keyboard.press_sequentially("cat\n")
    expect(shell.header).to_contain_text("working")


def test_queued_prompts_can_be_seen_cancelled_and_interrupted(app: App) -> None:
    first, second, left_out = (stand_in(app, name) for name in ("first", "second", "left-out"))
    for pane in first, second:
        become(app, pane, "working")
    # The dialog ticks the agents that the page knows of when it opens.
    expect(app.pane_list.get_by_role("list", name="Agents").get_by_role("button")).to_have_count(3)
    app.page.get_by_role("button", name="Prompt agents").click()
    app.dialog.get_by_role("checkbox", name="left-out").uncheck()
    app.dialog.get_by_label("Prompt").fill(MARKUP)
    app.dialog.get_by_role("button", name="Send to 2 agents").click()

    queues = [pane.section.get_by_role("list", name="Queued prompts") for pane in (first, second, left_out)]
    for queue in queues[:2]:
        expect(queue).to_contain_text(MARKUP)
        expect(queue).to_contain_text("is working")
    expect(queues[2]).to_be_hidden()
    expect(app.pane_list.get_by_role("button", name="first")).to_contain_text("1 queued")
    queues[0].get_by_role("button", name="Cancel").click()
    expect(queues[0]).to_be_hidden()

    app.page.get_by_role("button", name="Interrupt every agent").click()
    expect(second.terminal).to_contain_text("^[")
    become(app, second, "idle")
    expect(app.notices).to_contain_text("Agents interrupted: 1. Queued prompts cancelled: 1. These did not stop: first")
    expect(queues[1]).to_be_hidden()


def test_alerts_reach_the_page_then_the_desktop_and_are_withdrawn(visitor: App) -> None:
    app, page = visitor, visitor.page
    page.add_init_script(DESKTOP)
    app.sign_in()
    app.covey.json("settings", "notifications.chime", "true")
    here = stand_in(app, "here")
    tabs = [app.covey.json("tab", "new")["tab"] for _ in range(2)]
    one, two = (stand_in(app, name, "--tab", tab) for name, tab in zip(("one", "two"), tabs, strict=True))
    here.terminal.click()

    def expect_banners(*titles: str) -> None:
        open_ones = "JSON.stringify(banners.filter((banner) => banner.open).map((banner) => banner.title))"
        page.wait_for_function(f"(titles) => {open_ones} === JSON.stringify(titles)", arg=list(titles))

    become(app, here, "blocked")
    become(app, one, "blocked")
    expect(app.notices.locator("strong")).to_have_text("one needs you")
    app.notices.get_by_role("button", name="Notify me").click()
    become(app, two, "blocked")
    expect_banners("2 updates")
    expect(app.notices).to_be_empty()
    notes = page.evaluate("notes")
    assert notes == 4  # Two chimes of two notes.

    become(app, one, "working")
    expect_banners("two needs you")
    assert page.evaluate("notes") == notes
    page.evaluate("banners.at(-1).onclick()")
    expect(two.keyboard).to_be_focused()
    expect_banners()

    become(app, one, "blocked")
    expect_banners("one needs you")
    app.tabs.nth(1).click()
    expect_banners()


def test_a_row_shows_unread_messages_and_the_last_answer(visitor: App) -> None:
    """Only a real agent gets these, so they are put into the state on its way to the page."""

    def relay(route: WebSocketRoute) -> None:
        def edit(message: str | bytes) -> None:
            if isinstance(message, str) and (parsed := json.loads(message))["type"] == "state":
                for pane in parsed["topics"].get("panes", []):
                    pane.update(unread=3, last_answer=MARKUP)
                message = json.dumps(parsed)
            route.send(message)

        route.connect_to_server().on_message(edit)

    stand_in(visitor, "writer")
    visitor.page.route_web_socket("**/api/ws", relay)
    visitor.sign_in()
    for fact in "3 unread", MARKUP:
        expect(visitor.pane_list.get_by_role("button", name="writer")).to_contain_text(fact)
