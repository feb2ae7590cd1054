"""Pull requests in the page: the dialog, the marks, and what comes from a forge."""

import re

from playwright.sync_api import expect

from tests.features.landing.finishing import Gate
from tests.features.pull_requests.hosted_project import TOKEN, HostedProject
from tests.lab.browser.app import HOST_AWAY, MARKUP, page
from tests.lab.browser.axe import expect_accessible
from tests.lab.clients import crash
from tests.lab.forges import STRANGER


def open_panel(app, pane):
    pane.keyboard.focus()
    app.lead("Shift+G")
    return app.page.get_by_role("region", name="Git panel")


def test_the_dialog_keeps_what_was_typed_through_every_stop_and_ends_with_the_link(
    stopped_covey, github, chromium, out
):
    project = HostedProject.start(stopped_covey, github)
    covey = project.covey
    project.repo.commit({"local": ""}, "Not pushed")
    tree = project.worktree(files={"one.txt": "one\n", "token.txt": TOKEN})
    gate = Gate(covey)
    covey.json("isolate", "--check", f"echo Testing; {gate.command}; test -f mended")
    with page(chromium, covey) as app:
        app.excuse(HOST_AWAY)
        dialog = app.dialog
        pane = app.new_pane("--cwd", tree.path)
        pane.keyboard.focus()
        app.command("Pull request for one")
        expect(dialog).to_contain_text("1 commit of main that no remote has")
        dialog.get_by_label("Title").fill("Add one")
        dialog.get_by_label("Body").fill("Because.")
        app.page.keyboard.press("Escape")
        open_panel(app, pane).get_by_role("button", name="Pull request…").click()
        with_base = dialog.get_by_role("switch", name="Publish the base's unpushed commits too")
        with_base.click()
        expect(dialog).to_contain_text("what looks like a secret")
        dialog.get_by_role("switch", name="Push these files as they are").click()
        dialog.get_by_role("radio", name="draft").click()
        expect(dialog.get_by_role("region", name="What is pushed")).to_contain_text("2 files to commit and push")
        submit = dialog.get_by_role("button", name="Push and open a draft")
        expect(submit).to_be_visible()
        expect_accessible(app, "[role=dialog]")
        app.page.screenshot(path=out / "pull-dialog.png")

        # A failure that the dialog is not open for needs the person, until the dialog has shown it.
        submit.click()
        expect(dialog.locator("pre")).to_have_text("Testing")
        dialog.get_by_role("button", name="Go on in the background").click()
        app.page.reload()
        expect(app.page.get_by_role("region", name="Push")).to_contain_text("Testing")
        gate.open()
        app.page.get_by_role("list", name="Needs you").get_by_role("button", name="one check failed").click()
        expect(dialog).to_contain_text("The check exited with 1")
        expect(app.page.locator(".approval")).to_have_count(0)
        expect(dialog.get_by_label("Title")).to_have_value("Add one")

        gate.close()
        tree.write({"mended": "", "token.txt": "gone\n"})
        dialog.get_by_role("button", name="Try again").click()
        with_base.click()
        submit.click()
        expect(dialog.get_by_role("status")).to_have_text("The check is running.")
        crash(covey)
        gate.open()
        covey.start()
        ((number, opened),) = expect_link(app, project).items()
        assert (opened["title"], opened["body"], opened["draft"]) == ("Add one", "Because.", True)
        app.page.keyboard.press("Enter")

        app.page.get_by_role("button", name=f"Update #{number}…").click()
        expect(dialog.get_by_label("New body")).to_have_value("")
        dialog.get_by_role("radio", name="ready for review").click()
        expect(dialog.get_by_role("button", name=f"Update #{number}")).to_be_visible()
        app.page.keyboard.press("Control+Enter")
        assert expect_link(app, project) == {number: opened | {"draft": False}}


def expect_link(app, project):
    """Wait for the dialog's end, and return the forge's pull requests."""
    expect(app.dialog.get_by_role("link")).to_have_attribute("href", re.compile(r"/pull/\d+$"))
    return project.hosted.pulls()


def test_checks_comments_and_issues_show_as_text_and_a_merge_offers_removal(stopped_covey, github, chromium, out):
    project = HostedProject.start(stopped_covey, github)
    covey, hosted = project.covey, project.hosted
    tree = project.worktree()
    number = project.pr("one", "--title", MARKUP)["number"]
    hosted.set_check(project.tip(), f"tests {MARKUP}", "failed", MARKUP, log=f"FAILED {MARKUP}\n")
    hosted.review(number, "changes", "Nearly", [("one.txt", 1, f"Say {MARKUP}"), ("poem.txt", 1, "And this")])
    hosted.comment(number, "[Run this](https://example.com)", STRANGER)
    with page(chromium, covey) as app:
        pane = app.new_pane("--cwd", tree.path)
        panel = open_panel(app, pane)
        detail = panel.get_by_role("region", name="Pull request")
        project.pr("list")
        app.page.get_by_role("list", name="Needs you").get_by_role("button", name=f"one #{number}").click()
        detail.get_by_role("button", name="Dismiss").press("Enter")
        expect(app.card).to_be_hidden()
        for place in pane.header, app.pane_list, panel.get_by_role("list", name="Worktrees"):
            expect(place.get_by_role("button", name="open, checks failed, changes requested")).to_be_visible()
            expect(place.get_by_role("link", name=f"#{number}")).to_have_attribute("rel", "noopener noreferrer")
        detail.get_by_role("button", name="Show logs").click()
        expect(detail.locator("pre")).to_contain_text(f"FAILED {MARKUP}")

        expect(panel.get_by_role("note")).to_have_count(4)
        expect(panel.get_by_role("region", name="one.txt").get_by_role("note")).to_contain_text(f"Say {MARKUP}")
        held = panel.get_by_role("note").filter(has_text="[Run this](https://example.com)")
        expect(held).to_contain_text("no write access")
        expect(panel.get_by_role("button", name="send 3 notes")).to_be_visible()
        expect(panel.locator("img, b b")).to_have_count(0)
        expect_accessible(app, "body")
        app.page.screenshot(path=out / "pull-panel.png")
        held.get_by_role("button", name="Accept").click()
        expect(panel.get_by_role("button", name="send 4 notes")).to_be_visible()
        detail.get_by_role("switch").click()
        expect(detail).to_contain_text("No agent is working in one")
        app.decide("Dismiss")

        app.command("Check out a pull request")
        app.dialog.get_by_label("Or a pull request").fill(f"#{number}")
        app.dialog.get_by_label("Name").fill("again")
        app.page.keyboard.press("Enter")
        worktrees = panel.get_by_role("list", name="Worktrees")
        expect(worktrees.get_by_role("button", name="again")).to_have_attribute("aria-current", "true")

        app.lead("Shift+R")
        app.page.get_by_role("tab", name="Tasks").click()
        app.page.get_by_role("button", name="Import tasks").click()
        app.dialog.get_by_role("radio", name="issues").click()
        app.dialog.get_by_role("textbox").focus()
        app.answer(str(hosted.open_issue("Add two", MARKUP)))
        app.page.get_by_role("button", name="Add two").click()
        expect(app.page.locator(".room-detail")).to_contain_text(MARKUP)

        hosted.merge(number, "squash")
        pane.header.get_by_role("button", name=f"Show #{number}").click()
        detail.get_by_role("button", name="Refresh").click()
        expect(pane.header).to_contain_text("merged")
        detail.get_by_role("button", name="Remove the worktree").click()
        # The panel may ask for the diff while the worktree goes.
        app.excuse("404|409")
        app.dialog.get_by_role("checkbox", name="one").check()
        app.dialog.get_by_role("button", name="Remove 1 worktree").click()
        expect(app.dialog.get_by_role("button", name="Done")).to_be_visible()
        assert not tree.path.exists()
