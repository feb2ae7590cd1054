"""The Languages section of Settings."""

from playwright.sync_api import expect

from tests.lab.browser.app import MARKUP, App
from tests.lab.browser.axe import expect_accessible
from tests.lab.files import write
from tests.lab.languages import TY


def test_a_server_is_trusted_installed_watched_and_stopped_from_the_app(app: App) -> None:
    covey, installer = app.covey, app.covey.user_home / ".local/bin/uv"
    write(covey.folder, {"a.py": "answer = 42\n"})
    write(installer.parent, {"uv": f"#!/bin/sh\ncat {covey.root}/said; exit 1"})
    write(covey.root, {"said": MARKUP})
    installer.chmod(0o755)
    write(covey.home, {"languages/zig.toml": 'files.".zig" = "zig"\nservers.zls.command = ["false"]'})
    write(covey.folder, {"a.zig": ""})
    covey.json("lsp", "symbols", "a.zig", code=4)
    app.decide("Allow in this folder")
    app.page.get_by_role("button", name="Settings").click()
    app.dialog.get_by_role("tab", name="Languages").click()
    python = app.dialog.get_by_role("listitem").filter(has_text="Python")
    expect(python).to_contain_text("uv tool install ty")
    expect(app.dialog.get_by_role("switch", name="Install missing servers")).not_to_be_checked()

    app.dialog.get_by_role("button", name="Revoke: zig in").click()
    expect(app.dialog.get_by_role("button", name="Revoke")).to_be_hidden()

    app.excuse("status of 4")
    python.get_by_role("button", name="Install ty").click()
    expect(python).to_contain_text(MARKUP)
    installer.write_text(f"#!/bin/sh\nln -s {TY} ~/.local/bin/ty")
    python.get_by_role("button", name="Install ty").click()
    expect(python).to_contain_text("Installed")

    covey.json("lsp", "hover", "a.py:1:1")
    expect(python).to_contain_text("Running")
    expect_accessible(app, "[role=dialog]")
    app.dialog.get_by_role("button", name="Stop ty in").click()
    expect(python).to_contain_text("Installed")
