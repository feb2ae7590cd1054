"""The Agents section of Settings."""

from pathlib import Path

from playwright.sync_api import expect

from tests.lab.browser.app import App
from tests.lab.browser.axe import expect_accessible


def test_an_agent_is_connected_after_the_change_is_shown(app: App, out: Path) -> None:
    home = app.covey.user_home
    (program := home / ".local/bin/gemini").parent.mkdir(parents=True)
    program.write_text("#!/bin/sh\necho 0.73.1\n")
    program.chmod(0o755)
    app.page.get_by_role("button", name="Settings").click()
    app.dialog.get_by_role("tab", name="Agents").click()
    row, file = app.dialog.get_by_role("listitem", name="Gemini CLI"), home / ".gemini/settings.json"
    expect(app.dialog.get_by_role("listitem")).to_have_count(28)
    expect(row).to_contain_text("0.73.1")
    expect(row).to_contain_text("Tested with 0.72.0 · No call yet")

    row.get_by_role("button", name="Connect").click()
    expect(row).to_contain_text(f"In {file}:")
    assert not file.exists()
    expect_accessible(app, "[role=dialog]")
    app.page.screenshot(path=out / "settings-agents.png")
    row.get_by_role("button", name="Make this change").click()
    expect(row.get_by_role("status")).to_contain_text("is connected")
    assert "mcpServers" in file.read_text()

    row.get_by_role("button", name="Disconnect").click()
    row.get_by_role("button", name="Make this change").click()
    expect(row.get_by_role("button", name="Connect Gemini CLI", exact=True)).to_be_visible()
    assert not file.exists()
    file.write_text("{")
    app.excuse("409")
    row.get_by_role("button", name="Connect").click()
    expect(row.get_by_role("alert")).to_contain_text("is not valid JSON")
