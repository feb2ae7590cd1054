"""Starting a workspace with a team."""

from pathlib import Path

from playwright.sync_api import Browser, expect

from tests.lab.agent_panes import prompts_seen, start
from tests.lab.browser.app import App, page
from tests.lab.host import Lab


def test_with_no_agent_it_offers_shells_and_saves_the_team(app: App) -> None:
    for name in "code/shop", "code/site", "code/.secret":
        (app.covey.user_home / name).mkdir(parents=True)
    app.choose(app.workspaces, "Close workspace")
    app.page.get_by_role("button", name="Start a workspace").click()
    expect(app.dialog).to_contain_text("No agent is installed")
    expect(app.dialog.get_by_text("@openai/codex")).to_be_visible()
    folder, options, keyboard = app.dialog.get_by_role("combobox"), app.dialog.get_by_role("option"), app.page.keyboard
    keyboard.press("Enter")
    expect(app.dialog.get_by_role("alert")).to_have_text("Choose a folder for the workspace.")

    keyboard.type("~/c")
    expect(options).to_have_text(["code"])
    keyboard.press("Tab")
    expect(options).to_have_text(["shop", "site"])
    keyboard.press("Escape")
    expect(options).to_have_count(0)
    keyboard.type("s")
    expect(options).to_have_count(2)
    for key in "ArrowDown", "ArrowDown", "Enter":
        keyboard.press(key)
    expect(folder).to_have_value("~/code/site/")

    app.dialog.get_by_role("button", name="Increase").click()
    app.dialog.get_by_label("Team name").fill("pair")
    keyboard.press("Enter")
    expect(app.dialog.get_by_role("button", name="Forget pair")).to_be_visible()
    app.dialog.get_by_role("button", name="Start 2 panes").click()
    expect(app.focused_pane("shell-1").header).to_contain_text("~/code/site")
    expect(app.shown).to_have_count(2)

    app.lead("o")
    app.dialog.get_by_role("group", name="Recent folders").get_by_role("button", name="project").click()
    app.dialog.get_by_role("button", name="pair", exact=True).click()
    app.dialog.get_by_role("button", name="Forget pair").click()
    expect(app.dialog.get_by_role("button", name="Forget pair")).to_be_hidden()
    app.dialog.get_by_role("button", name="Start 2 panes").click()
    expect(app.focused_pane("shell-3").header).to_contain_text(str(app.covey.folder))
    assert app.covey.json("team")["teams"] == {}

    # A workspace's mode shows however its folder is spelled.
    app.covey.json("mode", "skip", "--workspace", "site")
    app.covey.json("team", "save", "solo", "codex")
    app.lead("o")
    app.dialog.get_by_role("button", name="solo", exact=True).click()
    for typed, skips in ("~/code/site/", True), ("~/code/shop/", False), ("code/site", True):
        folder.fill(typed)
        expect(app.dialog.get_by_role("switch", name="Skip approvals")).to_be_checked(checked=skips)

    before = app.covey.json("workspaces")
    for name in "shop", "site":
        failed = app.covey.json("team", "start", "crew", "shell", "codex", "--folder", f"~/code/{name}", code=1)
        assert "npm install" in failed["error"]
    assert app.covey.json("workspaces") == before


def test_real_agents_start_with_a_task_and_share_a_prompt(lab: Lab, chromium: Browser, out: Path) -> None:
    # Codex asks about its hooks once, at its first start.
    lab.covey.json("close", start(lab, "codex"))
    for _ in range(2):
        lab.model.say("The plan is ready.", when="Make a plan")
        lab.model.say("It is built.", when="Build it")
    with page(chromium, lab.covey) as app:
        app.lead("o")
        app.dialog.get_by_role("button", name="project").click()
        app.dialog.get_by_label("Claude Code model").fill("haiku")
        app.dialog.get_by_label("Claude Code flags").fill("--permission-mode 'acceptEdits'")
        app.dialog.get_by_role("button", name="Add Codex").click()
        app.dialog.get_by_label("First task").fill("Make a plan")
        app.page.screenshot(path=out / "composer.png")
        app.page.keyboard.press("Control+Enter")

        rows = app.pane_list.get_by_role("button")
        expect(rows.filter(has_text="The plan is ready.")).to_have_count(2, timeout=60_000)
        claude = app.focused_pane("claude-2")
        for option in "Haiku", "accept edits on":
            expect(claude.terminal).to_contain_text(option)
        app.lead("p")
        app.page.keyboard.type("Build it")
        app.page.keyboard.press("Control+Enter")
        expect(rows.filter(has_text="It is built.")).to_have_count(2, timeout=60_000)
        app.page.screenshot(path=out / "team.png")
    assert prompts_seen(lab) == ["Make a plan"] * 2 + ["Build it"] * 2
