"""Starting, naming and closing panes."""

import subprocess

from playwright.sync_api import expect

from tests.lab.browser.app import PHONE, App


def test_starting_a_pane_from_the_dialog(app: App) -> None:
    folder = app.covey.user_home / "docs"
    subprocess.run(["git", "init", "-q", "-b", "drafts", folder], check=True, env=app.covey.env)
    app.page.get_by_role("button", name="Start a pane").click()
    expect(app.dialog.get_by_role("radio", name="Shell")).to_be_checked()
    expect(app.dialog.get_by_role("radio")).to_have_count(2)
    expect(app.dialog).to_contain_text("@openai/codex")

    app.dialog.get_by_label("Folder").fill(str(app.covey.folder / "nowhere"))
    app.dialog.get_by_role("button", name="Start").click()
    expect(app.dialog.get_by_role("alert")).to_contain_text("nowhere")
    app.excuse("status of 4")
    app.dialog.get_by_label("Folder").fill(str(folder))
    app.dialog.get_by_label("Name").fill("writer")
    app.page.keyboard.press("Enter")

    writer = app.focused_pane("writer")
    for fact in "~/docs", "drafts":
        expect(writer.header).to_contain_text(fact)
    writer.run("pwd")
    expect(writer.line(str(folder))).to_be_visible()

    ended = app.new_pane("--", "sh", "-c", "echo last words; exit 3")
    expect(ended.header).to_contain_text("exited 3")
    expect(ended.line("last words")).to_be_visible()
    expect(writer.keyboard).to_be_focused()


def test_a_header_names_relatives_and_has_a_menu(app: App) -> None:
    app.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    app.covey.json("policy", "set", "new", "allow")
    boss = app.new_pane("--name", "boss")
    boss.run("covey new --name helper")
    boss.header.get_by_role("button", name="1 helper").click()
    app.page.get_by_role("menuitem", name="helper").click()
    helper = app.focused_pane("helper")
    helper.header.get_by_role("button", name="started by boss").click()
    expect(boss.keyboard).to_be_focused()

    app.choose(boss.header.get_by_role("heading"), "Rename pane")
    app.answer("helper")
    expect(app.dialog.get_by_role("alert")).to_contain_text("helper")
    app.excuse("status of 4")
    app.answer("lead")
    expect(helper.header).to_contain_text("started by lead")
    expect(boss.keyboard).to_be_focused()

    for item, text in ("Copy handle", "helper"), ("Copy id", str(helper.id)):
        app.choose(app.pane_list.get_by_role("button", name="helper"), item)
        expect(app.notices).to_contain_text(f"Copied {text}")
        assert app.page.evaluate("navigator.clipboard.readText()") == text


def test_closing_can_be_undone_and_unsaved_work_asks_first(app: App) -> None:
    first, second = app.new_pane(), app.new_pane()
    second.run("kept=yes; echo set")
    expect(second.line("set")).to_be_visible()
    second.header.get_by_role("button", name="Close").click()
    expect(second.section).not_to_be_attached()
    expect(first.keyboard).to_be_focused()
    app.notices.get_by_role("button", name="Undo").click()
    expect(second.keyboard).to_be_focused()

    app.lead("Shift+W")
    expect(app.page.get_by_role("heading", name="No panes in project")).to_be_visible()
    app.notices.get_by_role("button", name="Undo").click()
    expect(first.keyboard).to_be_focused()
    second.run("echo kept=$kept")
    expect(second.line("kept=yes")).to_be_visible()

    (app.covey.folder / "notes.txt").write_text("one\n")
    app.covey.json("open", "notes.txt", "--keyboard")
    editor = app.focused_pane("notes.txt")
    expect(editor.section.get_by_role("textbox")).to_be_focused()
    app.page.keyboard.type("more")
    expect(editor.header).to_contain_text("unsaved")
    app.lead("w")
    expect(app.dialog).to_contain_text("The changes to notes.txt have not been saved.")
    app.page.keyboard.press("Enter")
    app.focused_pane("notes.txt")
    app.lead("w")
    app.dialog.get_by_role("button", name="Close without saving").click()
    expect(editor.section).not_to_be_attached()
    expect(second.keyboard).to_be_focused()
    app.excuse("status of 409")  # The editor's last draft can arrive after its pane has closed.


def test_a_phone_shows_one_pane_at_a_time(app: App) -> None:
    app.page.set_viewport_size(PHONE)
    first, second = app.new_pane("--name", "first"), app.new_pane("--name", "second", "--", "cat")
    expect(first.line("$")).to_be_visible()
    app.page.get_by_role("navigation", name="Panes in this tab").get_by_role("button", name="second").click()
    expect(second.section).to_be_in_viewport(ratio=1)
    expect(app.shown).to_have_count(1)
    app.page.get_by_role("group", name="Terminal keys").get_by_role("button", name="Up").click()
    expect(second.line("^[[A")).to_be_visible()

    app.page.get_by_role("button", name="Sidebar").click()
    app.dialog.get_by_role("button", name="first").click()
    expect(first.keyboard).to_be_focused()
    assert app.page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
