"""The Git panel."""

import shutil

import psutil
from playwright.sync_api import expect

from tests.lab import stand_in_coder
from tests.lab.agent_panes import prompts_seen, until_ready
from tests.lab.browser.app import MARKUP, PHONE, page
from tests.lab.browser.axe import expect_accessible
from tests.lab.model import Step
from tests.lab.panes import Shell, listed
from tests.lab.repos import POEM, project, worktree, worktree_named
from tests.lab.waiting import eventually

CODE = 'def greet(name):\n    """Say hello."""\n    return "Hello, " + name\n\n\nprint(greet("world"))\n'


def pictures(app, out, name):
    for theme in "light", "dark":
        app.page.emulate_media(color_scheme=theme)
        expect(app.page.locator("html")).to_have_attribute("data-theme", theme)
        app.page.screenshot(path=out / f"git-{name}-{theme}.png")


def test_review_an_isolated_agents_work_hand_it_a_conflict_and_finish(lab, chromium, out):
    covey = lab.covey
    lab.model.respond = lambda request: Step("Done.")
    repo = project(covey, {"greet.py": CODE, "poem.txt": POEM})
    with page(chromium, covey) as app:
        view, panel = app.page, app.page.get_by_role("region", name="Git panel")
        app.lead("o")
        app.dialog.get_by_role("combobox").first.fill(str(repo.path))
        app.dialog.get_by_label("First task").fill("Greet politely")
        app.dialog.get_by_role("switch", name="own git worktree").click()
        app.dialog.get_by_role("button", name="Start 1 pane").click()
        expect(app.pane(1).header).to_contain_text("covey/greet-politely")
        covey.json("wait", "--turn", 1)
        tree = worktree_named(covey, "greet-politely")

        app.lead("Shift+G")
        expect(panel.get_by_role("switch", name="Isolate new agents")).not_to_be_checked()
        expect(panel).to_contain_text("Nothing has changed")
        tree.edit("greet.py", '"Hello, " + name', 'f"Good day, {name}"')
        tree.write({"logo.png": b"\0\1", f"{MARKUP}.txt": MARKUP})
        file = panel.get_by_role("region", name="greet.py")
        keyword = file.locator("code[data-kind=added] span").first
        expect(keyword).to_have_text("return")
        expect(keyword).to_have_css("color", "rgb(124, 49, 184)")
        expect(panel.get_by_role("region", name=MARKUP).locator("code")).to_have_text(MARKUP)
        expect(panel.get_by_role("region", name="logo.png")).to_contain_text("A binary file, 2 bytes")

        def note(line, text, meanwhile=lambda: None):
            file.get_by_role("button", name=f"Add a note on {line}", exact=True).click()
            meanwhile()
            view.keyboard.insert_text(text)
            view.keyboard.press("Control+Enter")
            expect(file.get_by_role("note").filter(has_text=text)).to_be_visible()

        def answer_late():
            route, response = eventually(lambda: view.title() and held)[0]
            with view.expect_request_finished(lambda request: request == route.request):
                route.fulfill(response=response)

        # The answer to one note comes when the next has been begun.
        held = []
        view.route("**/api/tools/review", lambda route: held.append((route, route.fetch())), times=1)
        note("line 3", "Too formal")
        note("removed line 3", "This was fine", answer_late)
        tree.write({"greet.py": "import sys\n\n" + tree.read("greet.py")})
        view.reload()
        expect(file.get_by_role("button", name="Edit the note on line 5")).to_be_visible()
        expect_accessible(app, ".git-panel")
        pictures(app, out, "unified")
        panel.get_by_role("radio", name="side by side").click()
        expect(file.locator("code[data-kind=removed] + button + code")).to_contain_text("Good day")
        expect(app.pane(1).header.get_by_text("covey/greet-politely", exact=True)).to_be_in_viewport()
        pictures(app, out, "split")
        panel.get_by_role("radio", name="unified").click()

        until_ready(covey, 1)
        covey.json("send", 1, "half a thought")
        expect(panel.get_by_role("button", name="Cannot paste: claude-1 has unsent text")).to_be_disabled()
        covey.json("key", 1, "C-u")
        panel.get_by_role("button", name="Send 2 notes to claude-1").click()
        expect(file.get_by_role("note")).to_have_count(0)
        eventually(lambda: "Too formal" in prompts_seen(lab)[-1])
        assert 'greet.py:3 (a removed line)\n> return "Hello, " + name\nThis was fine' in prompts_seen(lab)[-1]
        assert 'greet.py:5\n> return f"Good day, {name}"\nToo formal' in prompts_seen(lab)[-1]

        until_ready(covey, 1)
        note("line 1", "Is this needed?")
        app.pane(1).keyboard.press("Backspace")
        panel.get_by_role("button", name="Paste unsent").click()
        expect(file.get_by_role("note")).to_have_count(0)
        expect(app.pane(1).keyboard).to_be_focused()
        covey.json("key", 1, "Enter")
        eventually(lambda: "Is this needed?" in prompts_seen(lab)[-1])

        repo.commit({"greet.py": CODE.replace("Hello,", "Hi,")})
        warning = "greet-politely and main would conflict"
        expect(panel.get_by_role("list", name="Conflicts")).to_have_text(f"{warning} in greet.py")
        expect(app.pane(1).header.get_by_role("button", name=warning)).to_be_visible()
        expect(app.notices).to_contain_text(warning)
        panel.get_by_role("button", name="Finish").click()
        expect(app.dialog).to_contain_text("Nothing was changed")
        pictures(app, out, "conflict")
        app.dialog.get_by_role("button", name="Hand the conflict to claude-1").click()
        eventually(lambda: "conflicts with the branch main" in prompts_seen(lab)[-1])
        expect(view.locator(".approval")).to_contain_text("was asked to mend that, and changed nothing")

        repo.git("reset", "-q", "--hard", "HEAD^")
        expect(panel.get_by_role("list", name="Conflicts")).to_have_count(0)
        view.get_by_role("list", name="Needs you").get_by_role("button", name="greet-politely").click()
        app.dialog.get_by_label("Message for 3 uncommitted files").fill("Be polite")
        app.dialog.get_by_label("Check").fill("echo 1 test failed; false")
        view.keyboard.press("Enter")
        expect(app.dialog.locator("pre")).to_have_text("1 test failed")
        app.dialog.get_by_label("Check").fill("true")
        view.keyboard.press("Enter")
        expect(app.notices).to_contain_text("merged greet-politely into main")
        assert (repo.git("log", "-1", "--format=%s"), "Good day" in repo.read("greet.py")) == ("Be polite", True)

        # Beside an agent in a worktree, the next one still branches from the folder.
        panel.get_by_role("switch", name="Isolate new agents").click()
        expect(panel.get_by_role("switch", name="Isolate new agents")).to_be_checked()
        app.pane(1).keyboard.focus()
        app.lead("r")
        expect(app.dialog.get_by_role("switch", name="Own worktree")).to_be_checked()
        app.dialog.get_by_label("Name").fill("second")
        view.keyboard.press("Enter")
        expect(app.pane(2).header).to_contain_text("covey/second")
        assert [one["base"] for one in covey.json("worktree", "list")["worktrees"]] == ["main", "main"]

        # Where the panel would squeeze the panes, the selected one has the room.
        expect(app.shown).to_have_count(2)
        view.set_viewport_size({"width": 1200, "height": 800})
        expect(app.shown).to_have_count(1)
        expect(app.pane(2).section).to_be_visible()
        app.lead("Shift+G")
        expect(app.shown).to_have_count(2)


def test_the_clean_up_dialog_ticks_only_what_holds_no_work(app, out):
    covey, view, panel = app.covey, app.page, app.page.get_by_role("region", name="Git panel")
    app.lead("Shift+G")
    expect(panel).to_contain_text("No repository")
    repo = project(covey, {"poem.txt": POEM, ".gitignore": "build/\n"})
    trees = {name: worktree(covey, name) for name in ("spare", "dirty", "ahead", "busy", "halfway", "gone")}
    trees["halfway"].git("bisect", "start")
    trees["spare"].write({"build/out.o": "x"})
    trees["dirty"].write({"big.txt": "x\n" * 2000})
    trees["ahead"].commit({"done.txt": "\u202edone\tat\rlast\r\n"})
    server = app.new_pane("--name", "server", "--cwd", trees["busy"].path, "--", "cat")
    shutil.rmtree(trees["gone"].path)
    # The panel turns to a newly selected pane's worktree, whatever was chosen before.
    expect(server.section).to_be_visible()

    panel.get_by_role("button", name="covey/ahead").click()
    panel.get_by_role("radio", name="against base").click()
    expect(panel.locator("code[data-kind=added]")).to_have_text("⟨U+202E⟩done\tat⟨U+000D⟩last")
    panel.get_by_role("button", name="Add a note on line 1").click()
    view.keyboard.insert_text("Why?")
    panel.get_by_role("button", name="Save note").click()
    expect(panel.get_by_role("button", name="No agent is working in this worktree")).to_be_disabled()
    view.set_viewport_size(PHONE)
    pictures(app, out, "phone")
    panel.get_by_role("button", name="covey/dirty").click()
    panel.get_by_role("button", name="Show it").click()
    expect(panel.locator("code[data-kind=added]")).to_have_count(2000)
    panel.get_by_role("button", name="covey/spare").click()

    panel.get_by_role("button", name="Clean up worktrees").click()
    rows = app.dialog.get_by_role("listitem")
    facts = ["would go: build/", "1 uncommitted file: big.txt", "1 unmerged commit", "Still open there: server"]
    expect(rows).to_contain_text([*facts, "In the middle of a bisect"])
    expect(app.dialog.get_by_role("status")).to_contain_text("Removed the worktree gone")
    assert [box.is_checked() for box in app.dialog.get_by_role("checkbox").all()] == [True, *[False] * 4]
    expect_accessible(app, "[role=dialog]")
    pictures(app, out, "clean-up")

    # Work that came after the dialog opened is not covered by its tick.
    app.excuse("409")
    trees["spare"].write({"late.txt": "late\n"})
    for name in "dirty", "ahead", "busy", "halfway":
        app.dialog.get_by_role("checkbox", name=name).check()
    app.dialog.get_by_role("button", name="Remove 5 worktrees").click()
    expect(app.dialog.get_by_role("alert")).to_contain_text("spare has 1 uncommitted file (late.txt)")
    expect(rows).to_have_count(1)
    assert (repo.branches(), covey.json("panes")["panes"]) == (["covey/ahead", "covey/spare", "main"], [])
    expect(app.dialog.get_by_role("status")).to_contain_text("the Git panel can restore it")
    app.dialog.get_by_role("button", name="Done").click()
    panel.get_by_role("button", name="restore a worktree").click()
    app.dialog.get_by_role("button", name="Restore dirty").click()
    expect(app.dialog).to_be_hidden()
    assert trees["dirty"].read("big.txt").count("x") == 2000


def test_a_new_pane_takes_a_model_and_a_worktree_and_a_card_allows_four_helpers(stopped_covey, chromium, out):
    covey = stopped_covey
    stand_in_coder.install(covey)
    covey.start()
    project(covey, {"poem.txt": POEM})
    tree = worktree(covey, "poem")
    lead = Shell(covey, "--name", "lead")
    with page(chromium, covey) as app:
        app.lead("n")
        app.dialog.get_by_role("radio", name="Coder").click()
        app.dialog.get_by_label("Existing worktree").select_option("poem")
        app.dialog.get_by_label("Model").fill("small")
        expect_accessible(app, "[role=dialog]")
        app.page.screenshot(path=out / "new-pane.png")
        app.page.keyboard.press("Enter")
        expect(app.dialog).to_have_count(0)
        started = listed(covey, 2)
        assert (started["cwd"], psutil.Process(started["pid"]).cmdline()[-2:]) == (str(tree.path), ["--model", "small"])

        ended = lead.begin("covey new --agent coder")
        app.page.get_by_role("checkbox", name="Let lead start 4 helpers").click()
        app.page.screenshot(path=out / "helpers-card.png")
        app.page.get_by_role("button", name="Allow").first.click()
        assert "Opened pane 3" in ended().out
        assert [pair["sentence"] for pair in covey.json("policy")["pairs"]] == ["lead may start 3 more helpers"]
