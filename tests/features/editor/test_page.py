"""Files in editor panes."""

import subprocess

from playwright.sync_api import Locator, expect

from tests.lab.browser.app import HOST_AWAY, MARKUP, App
from tests.lab.browser.axe import expect_accessible
from tests.lab.waiting import eventually


class Editor:
    """A new file, opened with `covey open`."""

    def __init__(self, app: App, name: str, content: bytes, place: str = "") -> None:
        self.app, self.path = app, app.covey.folder / name
        self.path.write_bytes(content)
        self.id = app.covey.json("open", name + place)["pane"]
        self.section = app.pane(self.id).section
        self.text = self.section.locator(".cm-content")
        self.lines = self.section.locator(".cm-line")
        self.status = self.section.locator(".editor-bar").get_by_role("status")
        self.alert = self.section.get_by_role("alert")
        expect(self.text).to_be_focused()

    def button(self, name: str) -> Locator:
        return self.section.get_by_role("button", name=name, exact=True)

    def save(self) -> bytes:
        expect(self.status).to_have_text("Unsaved")
        self.text.press("ControlOrMeta+s")
        expect(self.status).to_have_text("Saved")
        return self.path.read_bytes()

    def regain_focus(self) -> None:
        self.text.blur()
        self.text.focus()

    def unsaved_on_host(self) -> bool:
        return next(pane["unsaved"] for pane in self.app.covey.json("panes")["panes"] if pane["pane"] == self.id)


def test_it_loads_on_demand_and_opens_at_a_line_in_colour(app: App) -> None:
    scripts = "performance.getEntriesByType('resource').filter(({ name }) => name.includes('/codeEditor-')).length"
    assert app.page.evaluate(scripts) == 0
    name = f"{MARKUP}.py"
    editor = Editor(
        app, name, "".join(f"def f{n}(): return '{MARKUP}'  # {n}\n" for n in range(1, 401)).encode(), ":200"
    )
    assert app.page.evaluate(scripts) == 1
    current = editor.section.locator(".cm-activeLine")

    def expect_line(number: int) -> None:
        expect(current).to_have_text(f"def f{number}(): return '{MARKUP}'  # {number}")
        expect(current).to_be_in_viewport()

    expect_line(200)
    expect(current.get_by_text("def", exact=True)).to_be_visible()
    editor.text.press("ControlOrMeta+g")
    app.page.keyboard.type("7\n")
    expect_line(7)
    app.covey.json("open", f"{name}:200")
    expect_line(200)
    app.covey.json("open", f"{name}:350")
    expect_line(350)

    app.lead("f")
    expect(editor.section.get_by_role("textbox", name="Find")).to_be_focused()
    expect_accessible(app, ".editor-view")


def test_saving_keeps_line_ends_encoding_and_mode(app: App) -> None:
    windows = Editor(app, "windows.txt", "\ufeffcafé\r\nend\r\n".encode("utf-16-le"))
    windows.path.chmod(0o750)
    app.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    app.page.evaluate("navigator.clipboard.writeText('pasted\\r\\n')")
    app.page.keyboard.press("ControlOrMeta+v")
    app.page.keyboard.type("typed\n")
    assert windows.save() == "\ufeffpasted\r\ntyped\r\ncafé\r\nend\r\n".encode("utf-16-le")
    assert windows.path.stat().st_mode & 0o777 == 0o750

    mixed = Editor(app, "mixed.txt", b"a\r\nb\nc\rd\r\n")
    app.page.keyboard.press("ArrowRight")
    app.page.keyboard.type("1\n2")
    assert mixed.save() == b"a1\n2\r\nb\nc\rd\r\n"

    latin = Editor(app, "latin.txt", b"caf\xe9")
    app.page.keyboard.type("日")
    app.page.keyboard.press("ControlOrMeta+s")
    expect(latin.alert).to_contain_text("is in latin-1")
    latin.path.write_bytes(b"caf\xe9\r\n")
    latin.regain_focus()
    expect(latin.section).to_contain_text("CRLF")
    expect(latin.alert).to_contain_text("is in latin-1")
    latin.path.write_bytes(b"caf\xe9")
    app.page.keyboard.press("Backspace")
    app.page.keyboard.type("é")
    assert latin.save() == b"\xe9caf\xe9"
    expect(latin.alert).to_be_hidden()
    app.excuse("409")


def test_unsaved_text_outlasts_an_agent_a_reload_and_a_restart(app: App) -> None:
    app.covey.json("policy", "set", "close", "allow")
    shell = app.new_pane()
    editor = Editor(app, "notes.txt", b"old")
    app.page.keyboard.type("x")
    eventually(editor.unsaved_on_host)
    app.page.keyboard.press("ControlOrMeta+z")
    eventually(lambda: not editor.unsaved_on_host())

    app.page.keyboard.type("new and ")
    eventually(editor.unsaved_on_host)
    shell.run(f"covey close {editor.id}")
    expect(shell.terminal).to_contain_text("unsaved changes")

    app.page.on("dialog", lambda leaving: leaving.accept())
    # The reload always comes before this draft has reached the host.
    app.page.evaluate("() => { window.fetch = () => new Promise(() => {}) }")
    # The browser moves the cursor on a focus by script, and CodeMirror puts it back only within 200 ms.
    editor.text.press("Home")
    app.page.keyboard.type("very ")
    app.page.reload()
    expect(editor.text).to_have_text("very new and old")
    app.covey.json("restart")
    editor.text.press("End")
    app.page.keyboard.type("er")
    assert editor.save() == b"very new and older"
    assert not editor.unsaved_on_host()
    app.excuse(HOST_AWAY)


def test_a_change_on_disk_is_never_overwritten_silently(app: App) -> None:
    editor = Editor(app, "shared.txt", b"first")
    editor.path.write_text("second")
    editor.regain_focus()
    expect(editor.text).to_have_text("second")

    app.page.keyboard.type("mine ")
    editor.path.write_text("third")
    editor.button("Save and close").click()
    expect(editor.alert).to_contain_text("changed on disk")
    app.page.reload()
    expect(editor.alert).to_contain_text("changed on disk")
    expect(editor.text).to_have_text("mine second")
    expect_accessible(app, ".editor-view")
    editor.button("Reload from disk").click()
    expect(editor.text).to_have_text("third")
    expect(editor.status).to_have_text("Saved")

    app.page.keyboard.type("my ")
    editor.path.write_text("fourth")
    app.page.keyboard.press("ControlOrMeta+s")
    expect(editor.alert).to_be_visible()
    assert editor.path.read_text() == "fourth"
    editor.button("Overwrite").click()
    expect(editor.alert).to_be_hidden()
    assert editor.path.read_text() == "my third"

    editor.path.unlink()
    editor.regain_focus()
    editor.button("Save it again").click()
    expect(editor.status).to_have_text("Saved")
    assert editor.path.read_text() == "my third"


def test_it_serves_as_the_editor_of_git(app: App) -> None:
    def git(*args: str) -> str:
        return subprocess.check_output(["git", *args], cwd=app.covey.folder, env=app.covey.env, text=True)

    git("init", "-q")
    for key, value in ("user.name", "A"), ("user.email", "a@example.com"), ("core.editor", "covey open --wait"):
        git("config", key, value)
    shell = app.new_pane()
    shell.run("git commit --allow-empty; echo ended $?")
    text = app.page.get_by_role("textbox", name="COMMIT_EDITMSG")
    expect(text).to_be_focused()
    app.page.keyboard.type("Subject\n\nBody")
    app.page.keyboard.press("ControlOrMeta+Enter")
    expect(shell.line("ended 0")).to_be_visible()
    expect(text).not_to_be_attached()
    expect(shell.keyboard).to_be_focused()
    assert git("log", "--format=%B").strip() == "Subject\n\nBody"
