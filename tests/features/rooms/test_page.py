"""The Rooms panel, mail on panes, and the conversations that the owner runs."""

import json
from pathlib import Path

from playwright.sync_api import Browser, Locator, expect

from covey.features.round_tables.rules import MARKER
from tests.lab.agent_panes import start, until_ready
from tests.lab.browser.app import MARKUP, PHONE, App, page
from tests.lab.browser.axe import expect_accessible
from tests.lab.browser.file_drops import copy_image
from tests.lab.callers import Member
from tests.lab.clients import Web
from tests.lab.host import Lab
from tests.lab.panes import listed
from tests.lab.waiting import eventually


class Panel:
    def __init__(self, app: App) -> None:
        self.app = app
        self.all = app.page.get_by_role("region", name="Rooms panel")
        self.title = self.all.get_by_title("Switch room")
        self.box = self.all.locator("textarea")
        self.log = self.all.get_by_role("log")
        self.posts = self.all.get_by_role("article")

    def show(self, section: str) -> None:
        self.all.get_by_role("tab", name=section).click()

    def button(self, name: str) -> Locator:
        return self.all.get_by_role("button", name=name)

    def choose(self, button: Locator, item: str) -> None:
        button.click()
        self.app.page.get_by_role("menuitem", name=item).click()

    def do(self, item: str) -> None:
        self.choose(self.button("Room actions"), item)


def test_the_discussion(app: App, out: Path) -> None:
    covey, web, panel, keys = app.covey, Web(app.covey), Panel(app), app.page.keyboard
    ann, bob = Member(web, "ann"), Member(web, "bob")
    bob("peers")
    ann("message", to="owner", text=f"Which port, @owner? {MARKUP}")
    expect(app.page.get_by_role("img", name="1 for you")).to_be_visible()
    app.notices.get_by_role("button", name="Read").click()
    expect(panel.box).to_be_focused()
    expect(panel.posts).to_contain_text([MARKUP])
    expect(app.page.get_by_role("img", name="for you")).to_have_count(0)

    # A reply, from the keyboard alone, with a mention and a picture.
    keys.press("ArrowUp")
    keys.press("Enter")
    expect(panel.box).to_have_attribute("placeholder", "Message ann")
    panel.box.press_sequentially("Ask @B")
    expect(panel.all.get_by_role("option", selected=True, name="@bob")).to_be_visible()
    keys.press("Enter")
    keys.type("now")
    copy_image(app)
    keys.press("ControlOrMeta+V")
    expect(panel.all.get_by_role("img", name="image.png")).to_be_visible()
    app.page.reload()
    expect(panel.box).to_have_value("Ask @bob now")
    panel.box.press("Enter")
    expect(app.pane(ann.id).section.locator(".arrival")).to_contain_text("owner Ask @bob now")
    expect(panel.posts.last.locator("mark")).to_have_text("@bob")
    expect(panel.posts.last.get_by_role("img", name="image.png")).to_have_js_property("naturalWidth", 16)
    [answer] = ann("inbox")["messages"]
    assert (answer["role"], answer["answers"], bob.mail()) == ("owner", answer["id"] - 1, [])
    picture = Path(answer["text"].split("`")[1])
    assert picture.read_bytes().startswith(b"\x89PNG")
    owner = web.sign_in()
    assert web.request(f"/api/upload?path={picture}", None, ann.token, "GET")[0] == 403
    (covey.folder / "other.png").write_text("Not an upload")
    assert web.request(f"/api/upload?path={covey.folder}/other.png", None, owner, "GET") == (204, "")

    # What is refused comes back, and each room has its own draft.
    panel.all.get_by_role("radio", name="prompt").click()
    panel.box.fill("Do it")
    keys.press("Enter")
    expect(panel.all.get_by_role("alert")).to_contain_text("Only a running agent takes a prompt")
    expect(panel.box).to_have_value("Do it")
    covey.json("room", "post", "project", "--from", "owner", "Deploy")
    expect(panel.posts.last).to_have_accessible_name("From owner (label) (a label) to all")
    app.page.screenshot(path=out / "rooms-discussion.png")
    expect_accessible(app, ".side-panel")
    for number in range(130):
        web.request("/api/rooms/builds", {"text": f"Build {number}.", "from": "ci"}, owner)
    panel.choose(panel.title, "builds")
    expect(panel.box).to_have_value("")
    expect(panel.posts).to_have_count(100)
    expect(panel.posts.last).to_be_in_viewport()
    panel.button("Show earlier messages").click()
    expect(panel.posts).to_have_count(130)
    covey.json("room", "post", "builds", "Latest")
    expect(panel.button("Jump to latest")).to_have_text("Jump to latest 1")
    expect(panel.posts.nth(30)).to_be_in_viewport()
    panel.button("Jump to latest").click()
    expect(panel.log.get_by_text("Latest")).to_be_in_viewport()

    app.command("Search the discussion")
    expect(panel.all.get_by_role("textbox", name="Search builds")).to_be_focused()
    keys.type("BUILD 29.")
    expect(panel.posts.locator("p")).to_have_text(["Build 129.", "Build 29."])
    panel.posts.last.click()
    found = panel.log.locator("[data-found]")
    expect(found).to_contain_text("Build 29.")
    expect(found).to_be_focused()
    expect(found).to_be_in_viewport()
    expect(panel.posts).to_have_count(79)
    app.page.screenshot(path=out / "rooms-found.png")
    panel.button("Jump to latest").click()
    expect(panel.log.get_by_text("Latest", exact=True)).to_be_in_viewport()
    panel.button("Search the discussion").click()
    keys.type("Build 0. ci")
    expect(panel.posts).to_have_count(13)
    panel.button("Show in the discussion").last.press("Enter")
    panel.button("Show later messages").click()
    expect(panel.posts).to_have_count(131)
    expect(panel.posts.nth(50)).to_be_in_viewport()
    expect(panel.button("Show later messages")).to_have_count(0)
    panel.button("Search the discussion").click()
    keys.press("Escape")
    expect(panel.box).to_be_focused()
    exports = {}
    for form in "Markdown", "JSON Lines":
        with app.page.expect_download() as download:
            panel.do(f"Export as {form}")
        exports[download.value.suggested_filename] = download.value.path().read_text()
    assert exports["builds.md"].endswith("> Latest\n")
    assert [json.loads(line)["from"] for line in exports["builds.jsonl"].splitlines()] == ["ci"] * 130 + ["owner"]
    panel.do("Clear the discussion")
    app.dialog.get_by_role("button", name="Clear").click()
    expect(panel.log).to_contain_text("Nothing has been said yet")
    covey.json("room", "post", "builds", "Afresh")
    expect(panel.posts.locator("p")).to_have_text(["Afresh"])

    app.page.set_viewport_size(PHONE)
    panel.choose(panel.title, "project")
    expect(panel.box).to_have_value("Do it")
    expect(panel.button("Send")).to_be_in_viewport(ratio=1)
    app.page.screenshot(path=out / "rooms-phone.png")
    panel.button("Close the panel").click()
    expect(panel.all).to_have_count(0)


def test_members_tasks_and_notes(app: App, out: Path) -> None:
    covey, web, panel, keys = app.covey, Web(app.covey), Panel(app), app.page.keyboard
    app.lead(",")
    app.dialog.get_by_role("tab", name="General").click()
    app.dialog.get_by_role("radio", name="manual").click()
    expect(app.dialog.get_by_role("radio", name="manual")).to_be_checked()
    keys.press("Escape")
    ann, bob, cat = (Member(web, name) for name in ("ann", "bob", "cat"))
    members = panel.all.get_by_role("list", name="Members").locator("> li")

    panel.choose(app.pane(ann.id).header.get_by_role("button", name="Pane actions"), "Add to room")
    app.dialog.get_by_role("option", name="New room").click()
    app.excuse("status of 400")
    app.answer("Not a name")
    expect(app.dialog.get_by_role("alert")).to_contain_text("A room's name has")
    app.answer("Design")
    expect(panel.title).to_have_text("design")
    expect(panel.button("Add members")).to_be_focused()
    keys.press("Enter")
    for name in "bob", "cat":
        app.dialog.get_by_role("checkbox", name=name).check()
    expect_accessible(app, ".dialog")
    app.dialog.get_by_role("button", name="Add 2 panes").click()
    expect(members).to_contain_text(["ann", "bob", "cat"])
    panel.choose(panel.button("Actions for cat"), "Move to room")
    app.dialog.get_by_role("option", name="project").click()
    expect(panel.title).to_have_text("project")
    panel.choose(panel.button("Actions for cat"), "Remove from the room project")
    eventually(lambda: listed(covey, cat.id)["room"] is None)
    panel.choose(panel.title, "design")
    panel.show("Members")
    panel.choose(panel.button("Actions for ann"), "Make coordinator")
    expect(members.first.get_by_role("img", name="Coordinator")).to_be_visible()

    bob("claim", paths=["src/api", "README.md"])
    cat("claim", paths=["docs"])
    expect(panel.all.get_by_role("heading", name="Claimed by cat, in no room")).to_be_visible()
    ann("message", to="bob", text="Wake up", wake=True)
    held = members.last.get_by_role("group", name="Held mail")
    expect(held).to_contain_text("1 message held bob is not running an agent")
    expect(held.get_by_role("button", name="Deliver now")).to_be_disabled()
    app.page.screenshot(path=out / "rooms-members.png")
    expect_accessible(app, ".side-panel")
    panel.button("Release docs").click()
    expect(panel.all.get_by_role("list", name="Claims of cat")).to_have_count(0)
    panel.button("Release src/api").click()
    expect(panel.all.get_by_role("list", name="Claims of bob")).to_have_text("README.md Release", use_inner_text=True)
    app.pane(bob.id).section.get_by_role("button", name="Dismiss").click()
    expect(held).to_have_count(0)
    assert "chose not to wake bob" in ann.mail()[-1][1]

    app.command("Show the tasks")
    new_task = panel.all.get_by_role("textbox", name="New task")
    expect(new_task).to_be_focused()
    new_task.fill(f"Schema {MARKUP}")
    keys.press("Enter")
    panel.choose(panel.button("Actions for task 1"), "Add a task after this")
    expect(new_task).to_be_focused()
    new_task.fill("Client")
    keys.press("Enter")
    expect(panel.all.get_by_role("list", name="Waiting")).to_contain_text("after #1")
    bob("task", action="claim", task="1")
    expect(panel.all.get_by_role("list", name="In progress")).to_contain_text(f"Schema {MARKUP}bob")
    app.page.screenshot(path=out / "rooms-tasks.png")
    expect_accessible(app, ".side-panel")
    panel.choose(panel.button("Actions for task 1"), "Mark done")
    app.answer("In schema.sql")
    expect(panel.all.get_by_role("list", name="Open")).to_contain_text("Client")
    assert bob("task", action="show", task="1")["result"] == "In schema.sql"

    ann("note", key="port", value="8000")
    panel.show("Notes")
    panel.all.get_by_title("Edit").click()
    app.dialog.get_by_role("textbox", name="Value").fill("9000")
    bob("note", key="port", value="8080")
    expect(app.dialog.get_by_role("alert")).to_contain_text("bob has set this note to:8080")
    app.dialog.get_by_role("button", name="Replace it").click()
    expect(panel.all.get_by_role("list", name="Notes")).to_contain_text("9000")
    expect(app.dialog).to_have_count(0)
    app.page.screenshot(path=out / "rooms-notes.png")
    expect_accessible(app, ".side-panel")

    panel.do("Rename room")
    app.answer("review")
    expect(panel.title).to_have_text("review")
    panel.do("Delete room")
    app.dialog.get_by_role("button", name="Delete").click()
    expect(panel.title).to_have_text("project")
    assert listed(covey, ann.id)["room"] is None
    app.lead("Shift+R")
    expect(panel.all).to_have_count(0)


def test_the_owner_runs_conversations_between_real_agents(lab: Lab, chromium: Browser, out: Path) -> None:
    covey, model = lab.covey, lab.model
    with page(chromium, covey) as app:
        panel, keys = Panel(app), app.page.keyboard
        ann, bob = (app.pane(start(lab, "claude", "--name", name)) for name in ("ann", "bob"))
        first = model.say("Tabs, **surely**.", hold="before", when="turn 1 of 6")
        second = model.say(f"Agreed.\n{MARKER}", hold="before", when="turn 2 of 6")
        expect(bob.header.get_by_title("Switch agent")).to_be_visible()
        ann.keyboard.focus()
        app.lead("Shift+Y")
        app.dialog.get_by_role("textbox", name="Topic").fill("Tabs or spaces?")
        app.dialog.get_by_role("checkbox", name="bob").check()
        app.dialog.get_by_role("combobox", name="Room").fill("style")
        app.page.screenshot(path=out / "table-setup.png")
        expect_accessible(app, ".dialog")

        # An answer about the first turn that reaches the page during the second does not set the page back.
        late = []

        def hold_lookup(route):
            if "wait" in route.request.post_data_json and not late:
                late.append((route, route.fetch()))
            else:
                route.fallback()

        app.page.route("**/api/tools/table", hold_lookup)
        app.dialog.get_by_role("button", name="Start").click()
        eventually(lambda: app.page.wait_for_timeout(10) or late)
        first.release.set()
        expect(app.dialog.get_by_role("status")).to_have_text("Turn 2 of 6 · bob")
        [(route, answer)] = late
        route.fulfill(response=answer)
        app.page.screenshot(path=out / "table-progress.png")
        expect_accessible(app, ".dialog")
        expect(app.dialog.get_by_role("status")).to_have_text("Turn 2 of 6 · bob")
        second.release.set()
        expect(app.dialog.get_by_role("status")).to_have_text("They agreed after 2 turns.")
        app.dialog.get_by_role("button", name="Read the discussion").click()
        expect(panel.posts.locator("strong")).to_have_text("surely")

        reply = model.say("Let me see.", hold="before", when="Exchange with")
        panel.choose(ann.header.get_by_role("button", name="In the room project"), "Exchange with")
        app.dialog.get_by_role("option", name="bob").click()
        assert reply.seen.wait(30) and "> Tabs, **surely**." in (reply.request.prompt or "")
        app.page.reload()
        strip = bob.section.get_by_role("group", name="Exchange")
        expect(strip).to_contain_text("Turn 1 of 2 · bob")

        # Mail for an agent in the middle of a turn is held, unless the owner insists.
        told = model.say("Read it.", when="You have mail")
        covey.json("message", "bob", "Mind the linter", "--wake")
        held = bob.section.get_by_role("group", name="Held mail")
        expect(held).to_contain_text("1 message held")
        app.page.screenshot(path=out / "rooms-panes.png")
        expect_accessible(app, ".pane-notes")
        strip.get_by_role("button", name="Stop").click()
        expect(app.notices).to_contain_text("You stopped it after 0 turns.")
        held.get_by_role("button", name="Deliver now").click()
        expect(held).to_have_count(0)
        covey.json("wait", bob.id, "--text", "You have mail")
        reply.release.set()
        assert told.seen.wait(30)
        covey.json("wait", bob.id, "--text", "Read it.")

        for _ in ann, bob:
            model.say("Noted.", when="Use tabs")
        panel.choose(panel.title, "project")
        panel.all.get_by_role("radio", name="prompt").click()
        panel.box.fill("Use tabs")
        keys.press("Enter")
        for pane in ann, bob:
            covey.json("wait", pane.id, "--text", "Noted.")
            until_ready(covey, pane.id)
        expect(panel.posts.last).to_contain_text("Use tabs")

        ann.header.get_by_role("button", name="Show as a chat").click()
        expect(ann.section.get_by_role("textbox", name="Message ann")).to_be_focused()
        app.command("Bring an answer here")
        app.dialog.get_by_role("option", name="bob").click()
        expect(ann.terminal).to_contain_text("bob answered")
        expect(ann.terminal.locator("textarea")).to_be_focused()
        eventually(lambda: covey.json("explain", ann.id)["evidence"]["input box"] == "draft")

        # Another program in the same pane is drawn, and takes keys.
        app.lead("Shift+R")
        panel.choose(bob.header.get_by_title("Switch agent"), "Switch to a shell")
        app.dialog.get_by_role("button", name="Switch").click()
        bob.run("echo $((6 * 7))")
        expect(bob.line("42")).to_be_visible()
