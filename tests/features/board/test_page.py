"""The board in the page, with stand-in agents: on the computer, on a linked machine and on a phone."""

from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.features.machines.conftest import other_machine as other_machine
from tests.features.pull_requests.conftest import github as github
from tests.features.pull_requests.hosted_project import HostedProject
from tests.lab import stand_in_coder
from tests.lab.browser.app import HOST_AWAY, MARKUP, PHONE, App, page
from tests.lab.browser.axe import expect_accessible
from tests.lab.panes import listed
from tests.lab.proxy import https_proxy
from tests.lab.repos import project
from tests.lab.waiting import eventually


def start(stopped_covey, *agents):
    """Start a host with stand-in agents, and return its project's repository."""
    stand_in_coder.install(stopped_covey, *agents)
    repo = project(stopped_covey, {"README": "Hello\n"})
    stopped_covey.start()
    return repo


def titles(app, stage):
    return app.page.get_by_role("region", name=stage, exact=True).locator(".task-card-title")


def card(app, task):
    return app.page.locator(f'[data-task="{task}"]')


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def test_a_backlog_is_written_and_ordered_and_no_typed_word_is_lost(app, out):
    covey, keys, dialog = app.covey, app.page.keyboard, app.dialog
    pane = app.new_pane()
    pane.run("echo ready")
    expect(pane.line("ready")).to_be_visible()
    size = [listed(covey, pane.id)[one] for one in ("cols", "rows")]
    app.lead("L")
    expect(app.page.get_by_role("heading", name="From a backlog to your branch")).to_be_visible()
    keys.press("n")
    for title in f"Schema {MARKUP}", "Client":
        keys.insert_text(title)
        keys.press("Enter")
    expect(titles(app, "Backlog")).to_have_text([f"Schema {MARKUP}", "Client"])
    keys.press("Escape")

    # What is typed outlasts a click beside the dialog, a reload and a refusal.
    keys.press("Shift+N")
    dialog.get_by_label("Title").fill("Docs")
    dialog.get_by_label("After these tasks").fill("99")
    dialog.locator("[type=file]").set_input_files({"name": "a.txt", "mimeType": "text/plain", "buffer": b"Notes"})
    expect(button(dialog, "Remove a.txt")).to_be_visible()
    app.page.mouse.click(5, 500)
    app.page.reload()
    expect(titles(app, "Backlog").first).to_be_focused()
    keys.press("Shift+N")
    app.excuse("409")
    button(dialog, "Add the task").click()
    expect(dialog.get_by_role("alert")).to_contain_text("99")
    dialog.get_by_label("After these tasks").fill("1")
    keys.press("Enter")
    expect(card(app, 3)).to_contain_text("after #1")
    expect(card(app, 3)).to_have_attribute("data-relation", "after")
    assert covey.json("task", "show", 3)["attachments"] == ["a.txt"]

    card(app, 3).drag_to(card(app, 1), target_position={"x": 20, "y": 4})
    expect(titles(app, "Backlog").first).to_have_text("Docs")
    titles(app, "Backlog").first.focus()
    expect(card(app, 1)).to_have_attribute("data-relation", "before")
    keys.press("Shift+ArrowDown")
    eventually(lambda: [one["task"] for one in covey.json("task")["tasks"]] == [1, 3, 2])
    keys.press("e")
    dialog.get_by_label("After these tasks").fill("")
    button(dialog, "Remove a.txt").click()
    button(dialog, "Save").click()
    expect(card(app, 3)).not_to_contain_text("after")
    expect(dialog).to_have_count(0)

    keys.press("i")
    dialog.get_by_role("textbox").fill("".join(f"- Chore {number}\n" for number in range(200)))
    keys.press("Control+Enter")
    expect(app.page.get_by_role("region", name="Backlog")).to_contain_text("203")
    expect(dialog).to_have_count(0)
    keys.press("End")
    expect(button(app.page, "#203 Chore 199")).to_be_in_viewport()
    assert titles(app, "Backlog").count() < 100
    app.page.screenshot(path=out / "board-backlog.png")

    keys.press("Escape")
    expect(pane.keyboard).to_be_focused()
    expect(pane.line("ready")).to_be_visible()
    assert [listed(covey, pane.id)[one] for one in ("cols", "rows")] == size


def test_a_run_stops_for_the_person_who_reads_answers_and_lands(stopped_covey, chromium, out):
    covey, repo = stopped_covey, start(stopped_covey, "coder", "critic")
    covey.json("task", "add", "Greet", "--body", f"$ echo '{MARKUP}' > greeting")
    covey.json("task", "add", "Paint", "--body", "$ echo Which colour do you want?")
    with page(chromium, covey) as app:
        app.excuse(HOST_AWAY)
        keys, dialog = app.page.keyboard, app.dialog
        app.command("Run the board")
        expect(dialog.get_by_role("checkbox", name="Coder")).to_be_checked()
        dialog.get_by_label("Reviewer").select_option("critic")
        dialog.get_by_label("Check that").fill("echo All is well")
        expect_accessible(app, "[role=dialog]")
        app.page.screenshot(path=out / "board-run.png")
        dialog.get_by_label("Base branch").fill("nowhere")
        app.excuse("409")
        button(dialog, "Run 2 tasks").click()
        expect(dialog.get_by_role("alert")).to_contain_text("nowhere")
        dialog.get_by_label("Base branch").fill("main")
        dialog.get_by_label("Budget").fill("2.5")
        app.excuse("400")
        button(dialog, "Run 2 tasks").click()
        expect(dialog.get_by_role("alert")).to_contain_text("does not record its tokens")
        dialog.get_by_label("Budget").fill("")
        button(dialog, "Run 2 tasks").click()
        expect(titles(app, "Ready")).to_have_text(["Greet"])
        expect(card(app, 2)).to_contain_text("Its agent asks: Which colour do you want?")
        expect(button(app.page, "Board, 2 for you")).to_be_visible()
        expect_accessible(app, ".board")
        app.page.screenshot(path=out / "board-columns.png")

        titles(app, "Stuck").focus()
        keys.press("g")
        expect(app.shown.filter(has=app.page.locator(":focus"))).to_be_visible()
        app.card.get_by_role("button", name="Show on the board").click()
        task = app.page.locator(".task-page")
        button(task, "Back to the board").click()
        titles(app, "Stuck").focus()
        keys.press("r")
        dialog.get_by_label("Your answer").fill("Blue.\n$ echo blue > colour")
        keys.press("Control+Enter")
        expect(titles(app, "Ready")).to_have_text(["Greet", "Paint"])
        expect(titles(app, "Ready").last).to_be_focused()

        keys.press("ArrowUp")
        keys.press("l")
        for text in MARKUP, "All is well", "It looks right.", "unknown":
            expect(task).to_contain_text(text)
        expect(task.get_by_role("group", name="greeting", exact=True)).to_contain_text(MARKUP)
        expect_accessible(app, ".board")
        app.page.screenshot(path=out / "board-task.png")
        keys.press("l")
        expect(dialog).to_contain_text("Land #1 on main?")
        keys.press("Enter")
        covey.json("restart")
        app.page.reload()
        assert covey.json("task", "show", 1)["stage"] == "ready"
        button(task, "Land").click()
        expect(task).to_contain_text("It has landed on main")
        assert repo.read("greeting") == f"{MARKUP}\n"
        expect(task.get_by_role("group", name="greeting", exact=True)).to_contain_text(MARKUP)
        keys.press("Escape")
        expect(titles(app, "Done")).to_be_focused()


def test_a_task_is_begun_again_or_taken_over_or_landed_as_a_pull_request(stopped_covey, github, chromium):
    stand_in_coder.install(stopped_covey)
    hosted = HostedProject.start(stopped_covey, github)
    covey = hosted.covey
    covey.json("task", "add", "Sign", "--body", '$ basename "$PWD" > signed')
    covey.json("task", "add", "Paint", "--body", "$ echo blue > colour")
    covey.json("task", "run", "--agents", "coder")
    with page(chromium, covey) as app:
        task = app.page.locator(".task-page")

        def choose(action, confirmation):
            button(task, "Actions for this task").click()
            app.page.get_by_role("menuitem", name=action).click()
            button(app.dialog, confirmation).click()

        app.lead("L")
        card(app, 2).click()
        choose("Take over…", "Take over")
        eventually(lambda: covey.json("task", "show", 2)["stage"] is None)
        assert "task-2-paint" in [one["name"] for one in covey.json("worktree", "list")["worktrees"]]

        button(task, "Back to the board").click()
        card(app, 1).click()
        choose("Begin again…", "Begin again")
        eventually(lambda: [one["stage"] for one in covey.json("task", "show", 1)["attempts"]] == [None, "ready"])
        name = covey.json("task", "show", 1)["attempts"][-1]["name"]
        expect(task.get_by_role("group", name="signed", exact=True)).to_contain_text(name)
        choose("Land as a pull request…", "Push it")
        expect(task.get_by_role("link", name="Pull request 1")).to_be_visible()
        assert [one["name"] for one in hosted.pr("list")["pulls"]] == [name]


def test_a_race_on_a_linked_machine_is_compared_and_one_entry_picked(stopped_covey, other_machine, chromium, out):
    near, far = stopped_covey, other_machine(stopped_covey, "box.test").far
    stand_in_coder.install(near, "coder", "critic")
    near.start()
    repo = start(far, "coder", "critic")
    near.json("machine", "add", "box", "box.test")
    with page(chromium, near) as app:
        app.command("box:project")
        app.command("Start a race")
        app.dialog.get_by_label("What to do").fill('Sign it\n$ basename "$PWD" > signed')
        app.dialog.get_by_label("Judge").select_option("critic")
        button(app.dialog, "Start the race").click()
        expect(card(app, 1)).to_contain_text("Pick the entry to land")
        card(app, 1).click()
        expect(app.page.get_by_role("group", name="Verdict of critic")).to_contain_text("It is the clearest.")
        entry = app.page.get_by_role("group", name="race-1-coder", exact=True)
        expect(entry.get_by_role("group", name="signed", exact=True)).to_contain_text("race-1-coder")
        expect_accessible(app, ".board")
        app.page.screenshot(path=out / "board-race.png")
        button(entry, "Pick…").click()
        button(app.dialog, "Land").click()
        expect(app.page.locator(".task-page")).to_contain_text("It has landed on main")
        assert repo.read("signed") == "race-1-coder\n"


def test_a_phone_with_only_the_boards_right_adds_reads_lands_and_answers(stopped_covey, chromium, out):
    covey, repo = stopped_covey, start(stopped_covey)
    covey.json("task", "add", "Greet", "--body", "$ echo Good morning > greeting")
    covey.json("task", "add", "Sign", "--after", 1, "--body", "$ echo With which name?")
    covey.json("task", "run", "--agents", "coder", "--no-wait")
    with (
        https_proxy(covey) as url,
        chromium.new_context(viewport=PHONE, is_mobile=True, has_touch=True, ignore_https_errors=True) as context,
    ):
        phone = App(context.new_page(), covey)
        phone.address, screen = urlsplit(url).netloc, phone.page
        covey.json("settings", "public_url", url)
        pairing = covey.json("pair")
        covey.json("devices", "grant", pairing["device"], "board")
        covey.json("devices", "withhold", pairing["device"], "watch")
        screen.goto(pairing["url"])
        screen.get_by_role("list", name="Boards").get_by_role("button", name="1 ready").tap()
        button(screen, "Pause").tap()
        expect(button(screen, "Resume")).to_be_visible()
        button(screen, "New task…").tap()
        phone.dialog.get_by_label("Title").fill("From the train")
        button(phone.dialog, "Add the task").tap()
        expect(titles(phone, "Backlog")).to_have_text(["Sign", "From the train"])
        expect_accessible(phone, "main")
        screen.screenshot(path=out / "board-phone.png")

        card(phone, 1).tap()
        expect(screen.get_by_role("group", name="greeting", exact=True)).to_contain_text("Good morning")
        screen.screenshot(path=out / "board-phone-task.png")
        button(screen, "Land").tap()
        expect(screen.get_by_role("main")).to_contain_text("It has landed on main")
        assert repo.read("greeting") == "Good morning\n"
        screen.go_back()
        expect(titles(phone, "Done")).to_have_text(["Greet"])

        button(screen, "Resume").tap()
        expect(card(phone, 2)).to_contain_text("With which name?")
        card(phone, 2).tap()
        screen.get_by_role("button", name="Answer").tap()
        phone.dialog.get_by_label("Your answer").fill("With mine.\n$ echo Mine > signed")
        screen.screenshot(path=out / "board-phone-question.png")
        button(phone.dialog, "Send to coder").tap()
        expect(screen.get_by_role("group", name="signed", exact=True)).to_contain_text("Mine")
        assert not phone.unexcused()
