"""Landing in the page: the Finish dialog, the queue, and what needs the person."""

import re

import psutil
from playwright.sync_api import expect

from tests.features.landing.finishing import Gate, agent_in, state, with_one_file_each
from tests.lab.browser.app import PHONE, page
from tests.lab.browser.axe import expect_accessible
from tests.lab.host import running
from tests.lab.panes import report
from tests.lab.repos import project, worktree
from tests.lab.waiting import eventually


def open_panel(app, pane):
    app.pane(pane).keyboard.focus()
    app.lead("Shift+G")


def open_dialog(app):
    app.page.get_by_role("region", name="Git panel").get_by_role("button", name="Finish").click()
    expect(app.dialog.get_by_label("Message for 1 uncommitted file")).to_be_visible()


def test_cancel_stops_the_check_and_a_failure_without_the_dialog_is_told(covey, chromium, out):
    repo = project(covey, {"a.txt": "a\n"})
    tree = worktree(covey, "one")
    tree.write({"a.txt": "changed\n"})
    gate = Gate(covey)
    covey.json("isolate", "--check", f"seq 5000; {gate.command}; echo 1 test failed; false")
    before = state(repo, tree)
    with page(chromium, covey) as app:
        pane = app.new_pane("--cwd", tree.path).id
        open_panel(app, pane)
        open_dialog(app)
        app.dialog.get_by_role("button", name="Commit and merge").click()
        check = psutil.Process(int(gate.arrivals()[0][0]))
        expect(app.dialog.locator("pre")).to_contain_text("4999\n5000")
        app.page.screenshot(path=out / "finish-checking.png")
        app.dialog.get_by_role("button", name="Cancel").click()
        expect(app.notices).to_contain_text("one was not merged, because the owner cancelled it")
        eventually(lambda: not running(check))

        open_dialog(app)
        app.dialog.get_by_label("Message").fill("Change a")
        app.dialog.get_by_role("button", name="Commit and merge").click()
        # Opening the dialog has run no check.
        assert len(gate.arrivals(2)) == 2
        app.dialog.get_by_role("button", name="Go on in the background").click()
        app.page.reload()
        expect(app.page.get_by_role("region", name="Landing queue")).to_contain_text("Its check runs.")
        gate.open()
        expect(app.page.locator(".approval")).to_contain_text("one was not merged")
        app.page.screenshot(path=out / "finish-failed-later.png")
        app.page.get_by_role("list", name="Needs you").get_by_role("button", name="one").click()
        expect(app.dialog.locator("pre")).to_contain_text("5000\n1 test failed")
        expect(app.dialog.get_by_label("Message")).to_have_value("Change a")
        app.dialog.get_by_role("button", name="Show the whole log").click()
        expect(app.dialog.locator("pre")).to_have_text(re.compile(r"^1\n2\n"))
        app.page.screenshot(path=out / "finish-stopped.png")
        app.dialog.get_by_role("button", name="Dismiss").click()
        expect(app.page.get_by_role("list", name="Needs you")).to_be_hidden()
        expect(app.page.locator(".approval")).to_be_hidden()
    assert state(repo, tree) == before


def test_a_turn_and_a_secret_each_stop_it_until_the_person_overrides_them(covey, chromium, out):
    repo = project(covey, {"a.txt": "a\n"})
    tree = worktree(covey, "one")
    tree.write({"token.txt": "ghp_" + "Zq7Lm2Xv9" * 4})
    with page(chromium, covey) as app:
        pane = agent_in(covey, tree)
        report(covey, pane, "state=working")
        # The dialog asks only once, as it opens.
        covey.json("wait", pane, "--state", "working")
        open_panel(app, pane)
        open_dialog(app)
        expect(app.dialog).to_contain_text("An agent is in a turn in one")
        app.dialog.get_by_role("switch", name="Finish it anyway").click()
        app.page.screenshot(path=out / "finish-in-a-turn.png")
        app.dialog.get_by_role("button", name="Commit and merge").click()
        expect(app.dialog.locator("pre")).to_have_text("token.txt:1: secret")
        assert repo.git("ls-files") == "a.txt"
        expect_accessible(app, "[role=dialog]")
        app.page.set_viewport_size(PHONE)
        app.dialog.get_by_role("switch", name="Merge these files as they are").click()
        app.page.screenshot(path=out / "finish-secret.png")
        app.dialog.get_by_role("button", name="Commit and merge").click()
        expect(app.notices).to_contain_text("merged one into main")


def test_worktrees_are_checked_together_and_several_land_at_once(covey, chromium, out):
    repo = project(covey, {"a.txt": "a\n"})
    with_one_file_each(covey, "left", "right", "docs")
    worktree(covey, "empty")
    gate = Gate(covey)
    gate.open()
    check = f"echo testing; {gate.command}; if test -e left -a -e right; then echo left meets right; exit 1; fi"
    covey.json("isolate", "--check", check)
    with page(chromium, covey) as app:
        open_panel(app, app.new_pane().id)
        panel = app.page.get_by_role("region", name="Git panel")
        panel.get_by_role("button", name="Check together").click()
        breaks = panel.get_by_role("list", name="Worktrees that break together")
        breaks.get_by_text("left and right").click()
        expect(breaks.locator("pre")).to_contain_text("left meets right")

        gate.close()
        panel.get_by_role("button", name="Land several").click()
        expect(app.dialog.get_by_role("checkbox", name="empty")).not_to_be_checked()
        app.dialog.get_by_role("radio", name="squash").click()
        app.page.screenshot(path=out / "finish-several.png")
        expect_accessible(app, "[role=dialog]")
        app.dialog.get_by_role("button", name="Land 3 worktrees").click()
        rows = panel.get_by_role("region", name="Landing queue")
        expect(rows.locator("pre")).to_have_text("testing")
        app.page.screenshot(path=out / "landing-queue.png")
        expect_accessible(app, ".git-panel")
        gate.open()
        expect(rows.get_by_role("listitem")).to_have_text([re.compile("^rightcheck failed")])
        expect(breaks).to_be_hidden()
        app.page.set_viewport_size(PHONE)
        app.page.screenshot(path=out / "landing-queue-phone.png")
    assert repo.git("log", "--format=%s").split("\n") == ["Finish docs", "Finish left", "Change"]
