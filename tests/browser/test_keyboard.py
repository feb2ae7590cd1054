"""The palette, the shortcuts, and who has the keyboard."""

from playwright.sync_api import expect

from tests.lab.browser.app import App
from tests.lab.panes import Shell


def test_shortcuts_and_terminals_leave_each_other_alone(app: App) -> None:
    pane = app.new_pane("--", "sh", "-c", "stty raw -echo; echo ready; cat -v")
    expect(pane.line("ready")).to_be_visible()
    pane.terminal.click()
    keyboard = app.page.keyboard
    for key in "[", "]", ",", ".", "L":
        keyboard.press(f"Control+Shift+{key}")
    for key in "Escape", "y", "b", "b":
        app.lead(key)
    for key in "Control+k", "Control+x", "Control+l", "Control+p", "Alt+b", "Alt+Shift+X", "Shift+Tab":
        keyboard.press(key)
    expect(pane.line("^K^X^L^P^[b^[X^[[Z")).to_be_visible()

    keyboard.press("Control+Shift+X")
    expect(app.page.get_by_label("Keys after the leader")).to_contain_text("Split right")
    for theme, other in ("dark", "light"), ("light", "dark"):
        app.page.emulate_media(color_scheme=theme)
        expect(app.page.get_by_label("Keys after the leader")).to_contain_text(f"Use the {other} theme")
    keyboard.press("s")
    expect(app.pane_list.get_by_role("button")).to_be_focused()
    keyboard.press("ArrowUp")
    expect(app.workspaces).to_be_focused()
    keyboard.press("Escape")
    expect(pane.keyboard).to_be_focused()


def test_the_palette_runs_actions_and_goes_to_panes(app: App) -> None:
    first, second = app.new_pane("--name", "first"), app.new_pane("--name", "second")
    expect(second.section).to_be_visible()
    first.terminal.click()
    app.page.keyboard.press("Control+Shift+Space")
    for heading in "Agents", "Pane", "Tab", "Workspace", "App":
        options = app.dialog.get_by_role("group", name=heading, exact=True).get_by_role("option")
        expect(options.first).to_be_visible()
        # No slip of a finger should lead to that one.
        unbound = ["Let new agents skip approvals…"] if heading == "Workspace" else []
        expect(options.filter(has_not_text="Ctrl+Shift+")).to_have_text(unbound)
    shortcuts = app.dialog.locator(".shortcut").all_text_contents()
    assert len(set(shortcuts)) == len(shortcuts)
    app.page.keyboard.type("no such thing")
    expect(app.dialog).to_contain_text("Nothing matches")
    app.page.keyboard.press("Escape")
    expect(first.keyboard).to_be_focused()

    app.command("second")
    expect(second.keyboard).to_be_focused()
    app.command("Find in terminal")
    expect(second.section.locator("input")).to_be_focused()
    app.command("Show or hide the files")
    expect(app.page.get_by_role("tree")).to_be_focused()
    app.command("Rename tab")
    expect(app.dialog.get_by_role("textbox")).to_be_focused()
    app.answer("work")
    expect(app.tabs).to_have_text(["work"])
    app.command("Close pane")
    expect(first.keyboard).to_be_focused()
    app.command("Reopen second")
    expect(second.keyboard).to_be_focused()


def test_what_an_agent_shows_never_takes_the_keyboard(app: App) -> None:
    covey = app.covey
    typing = app.new_pane("--name", "typing")
    agent = Shell(covey, "--name", "agent")
    other = app.pane(agent.id)
    expect(other.section).to_be_visible()
    typing.terminal.click()
    current = app.pane_list.locator("[aria-current=true]")

    app.lead("z")
    expect(other.section).to_be_hidden()
    agent.run("covey focus agent; covey notify 'Look <b>here'")
    expect(other.section).to_be_visible()
    expect(app.notices).to_contain_text("agentLook <b>here")
    expect(typing.keyboard).to_be_focused()
    app.lead("a")
    expect(app.dialog).to_contain_text("Rename typing")
    app.page.keyboard.press("Escape")
    expect(typing.keyboard).to_be_focused()

    ran = set()

    def action(name: str) -> None:
        ran.add(name)
        covey.json("action", name)

    for name, selected in ("next-pane", "agent"), ("previous-pane", "typing"), ("next-needing", "typing"):
        action(name)
        expect(current).to_contain_text(selected)
    action("maximise")
    expect(other.section).to_be_hidden()
    action("maximise")
    action("toggle-explorer")
    expect(app.page.get_by_role("tree")).to_be_attached()
    action("toggle-sidebar")
    expect(app.pane_list).to_be_hidden()
    expect(typing.keyboard).to_be_focused()
    agent.run("covey focus agent --keyboard")
    expect(other.keyboard).to_be_focused()

    covey.json("new", "--name", "later", "--tab", covey.json("tab", "new")["tab"])
    covey.json("workspace", "new", covey.user_home)
    covey.json("new", "--name", "away", "--workspace", "home")
    for name, first_shown in [
        ("previous-workspace", "typing"),
        ("next-tab", "later"),
        ("previous-tab", "typing"),
        ("next-workspace", "away"),
    ]:
        action(name)
        expect(app.shown.first).to_have_attribute("aria-label", first_shown)
        expect(app.page.locator("section[data-pane]:visible textarea:focus")).to_have_count(1)
    assert ran == set(covey.json("action")["actions"])


def test_a_cue_waits_for_a_pause_in_the_typing_and_then_the_keyboard_follows(visitor: App) -> None:
    app, covey = visitor, visitor.covey
    covey.json("policy", "set", "focus", "allow")
    typing = app.new_pane("--", "cat")
    agent = Shell(covey, "--tab", covey.json("tab", "new")["tab"])
    app.page.clock.install()
    app.sign_in()
    covey.json("focus", typing.id)
    expect(typing.keyboard).to_be_focused()

    app.page.clock.pause_at(app.page.evaluate("Date.now() / 1000 + 3600"))
    app.page.keyboard.type("half a ")
    agent.run(f"covey focus {agent.id}; covey notify Asked")
    expect(app.notices).to_contain_text("Asked")
    app.page.keyboard.type("word")
    covey.json("wait", typing.id, "--text", "half a word")
    app.page.clock.resume()
    expect(app.pane(agent.id).keyboard).to_be_focused()
