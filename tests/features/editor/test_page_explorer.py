"""The tree of a workspace's files."""

import time

from playwright.sync_api import expect

from tests.lab.browser.app import MARKUP, PHONE, App
from tests.lab.browser.axe import expect_accessible


def test_files_open_by_keyboard_and_by_mouse(app: App) -> None:
    root = app.covey.folder
    for folder in ".git", "empty", "src/deep":
        (root / folder).mkdir(parents=True)
    for name in MARKUP, "readme.md", "rules.md", "src/main.py":
        (root / name).write_text(f"Text of {name}")
    (root / "zero.bin").write_bytes(b"\0")
    app.covey.json("action", "toggle-explorer")
    tree = app.page.get_by_role("tree", name="Files")
    rows, current = tree.get_by_role("treeitem"), tree.get_by_role("treeitem", selected=True)
    expect(rows).to_have_text(["empty", "src", MARKUP, "readme.md", "rules.md", "zero.bin"])

    def press(*keys: str, reaching: str) -> None:
        for key in keys:
            tree.press(key)
        expect(current).to_have_text(reaching)

    press("End", reaching="zero.bin")
    devtools, now = app.page.context.new_cdp_session(app.page), time.time()
    for key in "ru":  # At one moment, however slow the machine, so that they spell one name.
        devtools.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "timestamp": now})
    expect(current).to_have_text("rules.md")
    press("Home", "ArrowDown", "ArrowRight", reaching="src")
    expect(rows.get_by_text("deep")).to_be_visible()
    expect_accessible(app, ".explorer")
    press("ArrowRight", "ArrowDown", "Enter", reaching="main.py")
    editor = app.page.get_by_role("textbox", name="main.py")
    expect(editor).to_have_text("Text of src/main.py")
    expect(editor).to_be_focused()

    (root / "added.txt").touch()
    press("ArrowLeft", "ArrowLeft", reaching="src")
    expect(rows).to_have_text(["empty", "src", MARKUP, "added.txt", "readme.md", "rules.md", "zero.bin"])

    rows.get_by_text("empty").click()
    expect(rows.nth(1)).to_have_text("This folder is empty.")
    rows.get_by_text(MARKUP).click()
    expect(app.page.get_by_role("textbox", name=MARKUP)).to_have_text(f"Text of {MARKUP}")
    rows.get_by_text("zero.bin").click()
    expect(app.page.get_by_text("is not a text file")).to_be_visible()
    app.excuse("409")

    app.page.set_viewport_size(PHONE)
    expect(app.shown).to_have_count(1)
    rows.get_by_text("readme.md").click()
    expect(app.page.get_by_role("textbox", name="readme.md")).to_be_focused()
    expect(tree).to_be_hidden()
