"""Settings and themes."""

import re
import tomllib

from playwright.sync_api import expect

from tests.lab.browser.app import MARKUP, App
from tests.lab.browser.axe import expect_accessible
from tests.lab.panes import Shell


def test_settings_apply_at_once_and_are_kept(app: App) -> None:
    root = app.page.locator("html")
    app.page.emulate_media(color_scheme="dark")
    expect(root).to_have_attribute("data-theme", "dark")
    app.page.emulate_media(color_scheme="light")
    expect(root).to_have_attribute("data-theme", "light")

    app.page.get_by_role("button", name="Settings").click()
    app.dialog.get_by_role("radio", name="dark").click()
    expect(root).to_have_attribute("data-theme", "dark")
    app.dialog.get_by_role("button", name="Increase").click()
    expect(app.dialog.get_by_role("group", name="Text size")).to_have_text("14")
    finishes = app.dialog.get_by_role("switch", name="An agent finishes")
    finishes.press("Space")
    expect(finishes).not_to_be_checked()
    app.dialog.get_by_role("tab", name="Permissions").click()
    app.dialog.get_by_role("button", name="Acting").click()
    rules = app.dialog.get_by_role("radiogroup", name="prompt")
    expect(rules.get_by_role("radio", checked=True)).to_have_text("ask")
    rules.get_by_role("radio", name="off").click()
    expect(rules.get_by_role("radio", checked=True)).to_have_text("off")
    expect(app.dialog.get_by_text("Mixed")).to_be_visible()

    assert tomllib.loads((app.covey.home / "config.toml").read_text()) == {
        "app": {"theme": "dark", "font_size": 14},
        "notifications": {"finished": False},
        "policy": {"tools": {"prompt": "off"}},
    }
    app.covey.json("settings", "app.theme", "system")
    expect(root).to_have_attribute("data-theme", "light")


def test_permissions_and_activity_are_live(app: App) -> None:
    covey, dialog, config = app.covey, app.dialog, app.covey.home / "config.toml"
    shell, target = Shell(covey), covey.json("new", "--", "cat")["pane"]
    covey.json("approve", shell.run(f"covey send {target} a --timeout 0 --json").json["approval"], "--pair")
    app.page.get_by_role("button", name="Settings").click()
    dialog.get_by_role("tab", name="General").press("ArrowDown")
    dialog.get_by_role("button", name="Revoke: shell-1 may use send on shell-2").click()
    expect(dialog.get_by_role("button", name="Revoke")).to_be_hidden()
    acting = dialog.get_by_role("radiogroup", name="Acting").get_by_role("radio", checked=True)
    dialog.get_by_role("button", name="Use Read only").click()
    expect(acting).to_have_text("off")

    config.write_text("policy.preset = 'defualt'")
    expect(dialog.get_by_role("alert")).to_contain_text("line 1, at policy.preset")
    config.write_text("policy.preset = 'default'")
    edit = dialog.get_by_role("group", name="Edit to config.toml")
    expect(edit.locator("[data-change=added]").first).to_have_text('+policy.preset = "default"')
    expect(edit.get_by_role("button", name="Apply")).to_be_enabled()
    expect_accessible(app, "[role=dialog]")
    expect(acting).to_have_text("off")
    edit.get_by_role("button", name="Apply").click()
    expect(acting).to_have_text("ask")
    dialog.get_by_role("switch", name="Let agents use Covey").click()
    expect(dialog).to_contain_text("Agents cannot use Covey.")

    dialog.get_by_role("tab", name="Activity").click()
    dialog.get_by_role("combobox", name="Caller").select_option("shell-1")
    expect(dialog.get_by_role("listitem")).to_have_text([re.compile("type into shell-2.*allowed")])
    shell.run("covey panes")
    expect(dialog.get_by_role("listitem").first).to_contain_text("The owner has turned Covey off for agents.")
    covey.json("policy", "on")
    shell.run(f"covey read '{MARKUP}'")
    expect(dialog.get_by_role("listitem").first).to_contain_text(MARKUP)
    dialog.get_by_role("button", name="Refused 1").click()
    expect(dialog.get_by_role("listitem")).to_have_count(1)
    expect_accessible(app, "[role=dialog]")
