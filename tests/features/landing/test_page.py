"""The Finish dialog: cancelling, going on without it, and what stops a finish."""

import psutil
from playwright.sync_api import expect

from tests.features.landing.finishing import Gate, agent_in, last_record, state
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
    covey.json("isolate", "--check", f"{gate.command}; echo 1 test failed; false")
    before = state(repo, tree)
    with page(chromium, covey) as app:
        open_panel(app, app.new_pane("--cwd", tree.path).id)
        open_dialog(app)
        app.dialog.get_by_role("button", name="Commit and merge").click()
        check = psutil.Process(int(gate.arrivals()[0][0]))
        app.page.screenshot(path=out / "finish-checking.png")
        app.dialog.get_by_role("button", name="Cancel").click()
        expect(app.notices).to_contain_text("Finishing one was cancelled")
        eventually(lambda: not running(check))
        assert last_record(covey)[0] == "interrupted"

        open_dialog(app)
        app.dialog.get_by_label("Message").fill("Change a")
        app.dialog.get_by_role("button", name="Commit and merge").click()
        # Opening the dialog has run no check.
        assert len(gate.arrivals(2)) == 2
        app.dialog.get_by_role("button", name="Go on in the background").click()
        expect(app.notices.get_by_role("button", name="Cancel")).to_be_visible()
        gate.open()
        expect(app.notices).to_contain_text("one was not merged")
        app.page.screenshot(path=out / "finish-failed-later.png")
        open_dialog(app)
        expect(app.dialog.locator("pre")).to_have_text("1 test failed")
        expect(app.dialog.get_by_label("Message")).to_have_value("Change a")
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
