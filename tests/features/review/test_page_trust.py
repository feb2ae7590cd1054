"""Trusting a repository from the page."""

from playwright.sync_api import expect

from tests.lab.browser.app import MARKUP, page
from tests.lab.files import write
from tests.lab.repos import POEM, project, worktree


def test_the_panel_shows_the_diff_once_the_card_is_allowed_and_can_take_trust_back(covey, chromium, out):
    repo = project(covey, {"a.txt": POEM, ".gitattributes": "*.txt filter=loud\n"})
    repo.git("config", "filter.loud.clean", f"sed s/quiet/LOUD/ # {MARKUP}")
    repo.edit("a.txt", "line 3\n", "quiet\n")
    covey.json("new")
    with page(chromium, covey) as app:
        app.excuse("409")
        panel = app.page.get_by_role("region", name="Git panel")
        app.lead("Shift+G")
        expect(panel).to_contain_text("it is not trusted")
        expect(app.page.get_by_text(f"filter.loud.clean = sed s/quiet/LOUD/ # {MARKUP}")).to_be_visible()
        app.page.screenshot(path=out / "git-untrusted.png")
        app.page.get_by_role("button", name="Trust this repository").click()
        expect(panel.get_by_role("region", name="a.txt")).to_contain_text("LOUD")
        app.page.screenshot(path=out / "git-trusted.png")
        panel.get_by_role("button", name="Stop trusting").click()
        expect(panel).to_contain_text("it is not trusted")


def test_a_dialog_that_was_refused_shows_the_card_and_keeps_what_was_typed(stopped_covey, chromium, out):
    covey = stopped_covey
    write(covey.home, {"agents/cat.toml": 'name = "Cat"\nexecutables = ["cat"]\n'})
    repo = project(covey, {"a.txt": POEM})
    repo.git("config", "core.hooksPath", ".husky")
    covey.start()
    with page(chromium, covey) as app:
        app.excuse("409")
        app.lead("o")
        app.dialog.get_by_role("combobox").first.fill(str(repo.path))
        app.dialog.get_by_role("switch", name="own git worktree").click()
        app.dialog.get_by_role("button", name="Start 1 pane").click()
        expect(app.dialog.get_by_role("alert")).to_contain_text("core.hookspath")
        app.page.screenshot(path=out / "git-untrusted-dialog.png")
        app.dialog.get_by_role("button", name="Trust this repository").click()
        expect(app.dialog.get_by_role("button", name="Trust this repository")).to_be_hidden()
        app.dialog.get_by_role("button", name="Start 1 pane").click()
        expect(app.pane(1).header).to_contain_text("covey/")


def test_the_finish_and_clean_up_dialogs_show_the_card_and_look_again_once_it_is_allowed(covey, chromium, out):
    repo = project(covey, {"a.txt": POEM})
    tree = worktree(covey, "one")
    tree.write({"a.txt": "changed\n"})
    repo.git("config", "core.hooksPath", ".husky")
    covey.json("new", "--cwd", tree.path)
    with page(chromium, covey) as app:
        app.excuse("409")
        panel = app.page.get_by_role("region", name="Git panel")
        app.lead("Shift+G")
        for button in "Finish", "Clean up worktrees":
            covey.json("trust", "off")
            panel.get_by_role("button", name=button).click()
            expect(app.dialog).to_contain_text("it is not trusted")
            app.page.screenshot(path=out / f"git-untrusted-{button.split()[0].lower()}.png")
            app.dialog.get_by_role("button", name="Trust this repository").click()
            expect(app.dialog).to_contain_text("1 uncommitted file")
            expect(app.dialog).not_to_contain_text("it is not trusted")
            app.dialog.get_by_role("button", name="Cancel").click()
