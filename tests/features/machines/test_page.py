"""Another machine in the app."""

from playwright.sync_api import expect

from tests.features.machines.links import BOX
from tests.features.rooms.test_page import Panel
from tests.lab.browser.app import MARKUP, PHONE, page
from tests.lab.browser.axe import expect_accessible
from tests.lab.panes import Shell


def test_a_machine_is_linked_worked_in_and_lost_in_the_page(stopped_covey, other_machine, chromium, out):
    near, sshd = stopped_covey, other_machine(stopped_covey, "box.test")
    far = sshd.far
    near.start(), far.start()
    (far.folder / "only-there.txt").write_text("Far away\n")
    (far.user_home / "api").mkdir()
    far.json("workspace", "rename", "project", MARKUP)
    asker = Shell(far, "--name", "asker")
    with page(chromium, near) as app:
        app.excuse("409")
        app.command("Settings")
        app.dialog.get_by_role("tab", name="Machines").click()
        app.dialog.get_by_label("Name").fill("box")
        app.dialog.get_by_label("SSH target").fill("box.test")
        app.dialog.get_by_label("Path of covey").fill("~/nowhere")
        app.dialog.get_by_role("button", name="Link").click()
        expect(app.dialog.get_by_role("alert")).to_contain_text("Covey is not installed on box")
        app.dialog.get_by_label("Path of covey").fill("")
        app.dialog.get_by_role("button", name="Link").click()
        expect(app.dialog.get_by_role("listitem")).to_contain_text("connected")
        app.page.screenshot(path=out / "machines-settings.png")
        expect_accessible(app, ".dialog")
        app.page.keyboard.press("Escape")

        app.page.get_by_role("button", name="New pane").click()
        app.dialog.get_by_role("radio", name="SSH").click()
        app.dialog.get_by_label("SSH target").fill("box")
        app.page.keyboard.press("Enter")
        expect(app.pane(1).keyboard).to_be_focused()
        app.pane(1).run("echo $HOME")
        expect(app.pane(1).line(str(far.user_home))).to_be_visible()

        expect(app.workspaces).to_have_text(["project", MARKUP])
        app.workspaces.last.click()
        pane = app.pane(BOX + asker.id)
        pane.run("clear; seq 200000; cat only-there.txt")
        expect(pane.line("Far away")).to_be_visible()

        # Its cards and notices come here, and what the page asks about a path goes there.
        pane.run("clear; covey notify 'Nearly done'; covey new --name helper")
        expect(app.notices).to_contain_text("asker on box")
        expect(app.card).to_contain_text("On box: asker wants to start a shell named helper")
        app.page.screenshot(path=out / "machines-card.png")
        app.decide("Allow")
        expect(app.pane_list).to_contain_text("box:helper")
        near.json("open", "only-there.txt", "--workspace", "box:")
        expect(app.page.locator(".cm-content")).to_contain_text("Far away")
        far.json("open", "http://127.0.0.1:9/")
        expect(app.page.get_by_text("A preview on box")).to_be_visible()
        near.json("focus", pane.id)

        sshd.cut()
        expect(app.page.locator(".link-banner")).to_contain_text("The link to box is down.")
        expect(app.page.get_by_role("navigation", name="Workspaces")).to_contain_text("link down")
        pane.keyboard.press_sequentially("lost")
        far.json("run", asker.id, "clear; echo meanwhile")
        app.page.emulate_media(color_scheme="dark")
        app.page.screenshot(path=out / "machines-down.png")
        sshd.mend()
        expect(pane.line("meanwhile")).to_be_visible()
        pane.run("echo back")
        expect(pane.line("back")).to_be_visible()

        app.command("New workspace")
        expect(app.dialog.get_by_role("radio", name="box")).to_be_checked()
        app.dialog.get_by_role("combobox", name="Folder").fill("~/a")
        app.dialog.get_by_role("option", name="api").click()
        app.page.screenshot(path=out / "machines-composer.png")
        app.dialog.get_by_role("button", name="Start 1 pane").click()
        expect(app.workspaces).to_have_text(["project", MARKUP, "api"])
        assert far.json("panes")["panes"][-1]["cwd"] == str(far.user_home / "api")

        app.page.set_viewport_size(PHONE)
        sshd.cut()
        expect(app.page.get_by_role("button", name="Reconnect box")).to_be_visible()
        app.page.screenshot(path=out / "machines-phone.png")


def test_a_reply_in_a_linked_room_reaches_its_sender(box, stopped_covey, chromium):
    ann = Shell(box.far, "--name", "ann")
    ann.run("covey message owner Ready?")
    with page(chromium, stopped_covey) as app:
        panel = Panel(app)
        app.command("Show or hide the rooms")
        panel.choose(panel.title, "box:")
        expect(panel.posts).to_contain_text(["Ready?"])
        panel.posts.first.press("Enter")
        panel.box.fill("Go on")
        panel.box.press("Enter")
        expect(panel.posts).to_contain_text(["Ready?", "Go on"])
        expect(panel.box).to_have_attribute("placeholder", "Message box:ann")
    assert "Go on" in ann.run("covey inbox").out
